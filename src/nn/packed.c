#include "nn/packed.h"

#include "base/file.h"
#include "base/paths.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <xxhash.h>

/* Raise the version with any change to the packed form or to how it is made. */
enum { PACKING_VERSION = 3, MAX_CACHED_MODELS = 8 };
/* A multilingual table of words is too large to read at every start. So a file that was found whole gets this
 * as its time of change, and its words are checked only when a write or a copy has given it another. */
static const time_t CHECKED_AT = 1000000000;

/* The name follows from all that the weights depend on. */
static char *cache_file(const lt_packed *form)
{
    g_autofree char *real = realpath(form->weights_path, NULL);
    GStatBuf status = {0};
    g_stat(form->weights_path, &status);
    g_autofree char *identity =
        g_strdup_printf("%d %s %jd %jd.%ld %s", PACKING_VERSION, real ? real : "", (intmax_t)status.st_size,
                        (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec, form->description);
    g_autofree char *name =
        g_strdup_printf("packed/%016jx.safetensors", (uintmax_t)XXH3_64bits(identity, strlen(identity)));
    return lt_cache_path(name);
}

void lt_packed_clear(lt_packed *form)
{
    g_free(form->weights_path);
    g_free(form->description);
}

/* One piece of the packed form, and the network's pointer to it. */
typedef struct {
    const char *name;
    size_t size;
    const void **place;
    lt_parameter *parameter; /* where it stays in fp32 */
} piece;

static GArray *list_pieces(const lt_packed *form)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(piece));
    g_autoptr(GHashTable) replaced = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < form->linears->len; i++) {
        lt_linear *layer = form->linears->pdata[i];
        g_array_append_vals(
            pieces, &(piece){layer->name, lt_linear_i8_size(layer->n_in, layer->n_out), &layer->packed}, 1);
        g_hash_table_add(replaced, layer->weight);
        g_hash_table_add(replaced, layer->bias);
    }
    for (size_t i = 0; i < form->parameters->len; i++) {
        lt_parameter *p = form->parameters->pdata[i];
        if (p != form->words && !g_hash_table_contains(replaced, p))
            g_array_append_vals(
                pieces, &(piece){p->name, lt_parameter_size(p) * sizeof(float), (const void **)&p->values, p},
                1);
    }
    size_t words_size = lt_parameter_size(form->words) * sizeof(uint16_t);
    return g_array_append_vals(pieces, &(piece){"words", words_size, (const void **)form->words_bf16}, 1);
}

/* Its time of access also marks it as recently used. */
static void mark_checked(const char *path)
{
    utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_sec = CHECKED_AT}}, 0);
}

static bool is_checked(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 && status.st_mtime == CHECKED_AT;
}

bool lt_packed_map(const lt_packed *form)
{
    g_autofree char *path = cache_file(form);
    g_autoptr(lt_tensors) tensors = lt_tensors_open(path, NULL);
    const lt_tensor *stored =
        tensors ? lt_tensors_require(tensors, "checksum", LT_U8, 2 * sizeof(uint64_t), NULL) : NULL;
    if (!stored)
        return false;
    g_autoptr(GArray) pieces = list_pieces(form);
    piece *first = (piece *)pieces->data, *end = first + pieces->len;
    uint64_t checksums[2] = {0}; /* of all else, and of the words, which come last */
    size_t n_checksums = is_checked(path) ? 1 : 2;
    for (piece *p = first; p < end; p++) {
        const lt_tensor *tensor = lt_tensors_require(tensors, p->name, LT_U8, p->size, NULL);
        if (!tensor)
            return false;
        size_t which = p + 1 == end;
        if (which < n_checksums)
            checksums[which] = XXH3_64bits_withSeed(tensor->data, p->size, checksums[which]);
    }
    if (memcmp(checksums, stored->data, n_checksums * sizeof *checksums) != 0)
        return false;
    for (piece *p = first; p < end; p++) {
        if (p->parameter) {
            lt_parameter_drop_values(p->parameter);
            p->parameter->borrowed = true;
        }
        *p->place = lt_tensors_find(tensors, p->name)->data;
    }
    *form->mapped = g_steal_pointer(&tensors);
    mark_checked(path);
    return true;
}

static void *add_buffer(const lt_packed *form, size_t size)
{
    if (!*form->buffers)
        *form->buffers = g_ptr_array_new_with_free_func(g_free);
    void *buffer = lt_alloc_aligned(size);
    g_ptr_array_add(*form->buffers, buffer);
    return buffer;
}

bool lt_packed_read_words(const lt_packed *form, const lt_tensors *tensors, const char *name, GError **error)
{
    enum { PART_SIZE = 1 << 20 };
    size_t count = lt_parameter_size(form->words);
    g_autofree uint32_t *bits = g_new(uint32_t, PART_SIZE);
    uint16_t *narrow = NULL;
    for (size_t start = 0; start < count; start += PART_SIZE) {
        size_t size = MIN(PART_SIZE, count - start);
        if (!lt_tensors_read_part(tensors, name, (float *)bits, count, (lt_span){start, start + size}, error))
            return false;
        narrow = narrow
                     ? narrow
                     : add_buffer(form, count * sizeof *narrow); /* now that `count` is known to be right */
        for (size_t i = 0; i < size; i++)
            narrow[start + i] = (uint16_t)((bits[i] + 0x8000) >> 16);
        lt_tensors_release_pages(tensors);
    }
    *form->words_bf16 = narrow;
    return true;
}

static int newest_first(const void *a, const void *b)
{
    GStatBuf first = {0}, second = {0};
    g_stat(*(char *const *)a, &first);
    g_stat(*(char *const *)b, &second);
    return (first.st_atime < second.st_atime) - (first.st_atime > second.st_atime);
}

static void forget_oldest(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (strstr(name, ".safetensors"))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, newest_first);
    for (size_t i = MAX_CACHED_MODELS; i < paths->len; i++)
        g_unlink(paths->pdata[i]);
}

static bool fill_cache(const lt_packed *form, GError **error)
{
    g_autofree char *path = cache_file(form), *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return lt_fail_errno(error, folder);
    g_autoptr(GArray) pieces = list_pieces(form);
    g_autoptr(lt_tensors) tensors = lt_tensors_new();
    uint64_t checksums[2] = {0};
    for (piece *p = (piece *)pieces->data; p < (piece *)pieces->data + pieces->len; p++) {
        lt_tensors_add(tensors, p->name, LT_U8, 0, p->size, *p->place);
        size_t which = p + 1 == (piece *)pieces->data + pieces->len;
        checksums[which] = XXH3_64bits_withSeed(*p->place, p->size, checksums[which]);
    }
    lt_tensors_add(tensors, "checksum", LT_U8, 0, sizeof checksums, checksums);
    if (!lt_tensors_save(tensors, path, error))
        return false;
    mark_checked(path);
    forget_oldest(folder);
    return true;
}

static void raise_peaks(const lt_linear *layer, const float *x, size_t n_rows)
{
    float *peaks = layer->watched;
    for (size_t row = 0; row < n_rows; row++)
        for (size_t in = 0; in < layer->n_in; in++)
            peaks[in] = MAX(peaks[in], fabsf(x[row * layer->n_in + in]));
}

void lt_packed_pack(const lt_packed *form, void (*calibrate)(void *model), void *model,
                    const lt_observer *observer)
{
    lt_linear **first = (lt_linear **)form->linears->pdata, **end = first + form->linears->len;
    for (lt_linear **layer = first; layer < end; layer++) {
        (*layer)->watch = raise_peaks;
        (*layer)->watched = g_new0(float, (*layer)->n_in);
    }
    calibrate(model);
    for (lt_linear **next = first; next < end; next++) {
        lt_linear *layer = *next;
        void *packed = add_buffer(form, lt_linear_i8_size(layer->n_in, layer->n_out));
        lt_linear_i8_pack(packed, layer->weight->values, layer->bias->values, layer->watched, layer->n_in,
                          layer->n_out);
        layer->packed = packed;
        layer->watch = NULL;
        g_clear_pointer(&layer->watched, g_free);
        lt_parameter_drop_values(layer->weight);
        lt_parameter_drop_values(layer->bias);
    }
    g_autoptr(GError) error = NULL;
    if (!fill_cache(form, &error))
        lt_observer_warn(observer,
                         "%s; each start will pack the model again (LOWTIDE_CACHE names another folder)",
                         error->message);
}
