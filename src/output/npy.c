#include "output/npy.h"

#include "base/file.h"

enum { HEADER_SIZE = 128, PREAMBLE_SIZE = 10 };

struct lt_npy {
    lt_draft *draft;
    size_t n_rows, n_columns;
};

/* The header is padded to a fixed size, so that it can be written again once the rows are counted. */
static void write_header(const lt_npy *npy)
{
    FILE *stream = lt_draft_stream(npy->draft);
    g_autofree char *header = g_strdup_printf(
        "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu, %zu), }", npy->n_rows, npy->n_columns);
    fseek(stream, 0, SEEK_SET);
    fprintf(stream, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, HEADER_SIZE - PREAMBLE_SIZE, 0,
            HEADER_SIZE - PREAMBLE_SIZE - 1, header);
}

lt_npy *lt_npy_open(const char *path, size_t n_columns, GError **error)
{
    lt_npy npy = {.draft = lt_draft_open(path, error), .n_columns = n_columns};
    if (!npy.draft)
        return NULL;
    if (ftell(lt_draft_stream(npy.draft)) < 0) {
        lt_draft_free(npy.draft);
        lt_fail(error, LT_ERROR_USAGE, "%s: a matrix needs a file and not a pipe, since its size comes first",
                path);
        return NULL;
    }
    write_header(&npy);
    return g_memdup2(&npy, sizeof npy);
}

bool lt_npy_put(lt_npy *npy, const float *row, GError **error)
{
    fwrite(row, sizeof(float), npy->n_columns, lt_draft_stream(npy->draft));
    npy->n_rows++;
    return lt_draft_is_sound(npy->draft, error);
}

bool lt_npy_commit(lt_npy *npy, GError **error)
{
    write_header(npy);
    return lt_draft_commit(npy->draft, error);
}

void lt_npy_free(lt_npy *npy)
{
    lt_draft_free(npy->draft);
    g_free(npy);
}
