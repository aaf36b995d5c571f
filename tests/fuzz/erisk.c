/* eRisk's file for one person. */
#include "tests/fuzz/readers.h"

FUZZ(erisk)
{
    fuzz_read_records("in.xml", NULL, data, size);
}
