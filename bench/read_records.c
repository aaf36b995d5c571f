/* read-records FILE: reads every record with its date, and prints their count. */
#include "input/reader.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(lt_reader) reader =
        lt_reader_open(argc > 1 ? argv[1] : "-", &(lt_read_options){.read_dates = true}, &error);
    size_t count = 0;
    for (lt_record *record; reader && (record = lt_reader_next(reader, &error)); count++)
        lt_record_free(record);
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    printf("%zu\n", count);
    return 0;
}
