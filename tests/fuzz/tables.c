/* CSV, TSV and JSON, with Reddit's rows, the chats that come as JSON, and dates. */
#include "tests/fuzz/readers.h"

FUZZ(tables)
{
    static const char *const names[] = {"in.csv", "in.tsv", "in.jsonl", "posts.csv"};
    size_t choice = size % 11;
    fuzz_read_records(choice < G_N_ELEMENTS(names) ? names[choice] : "in", NULL, data, size);
}
