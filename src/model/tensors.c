/* The safetensors format: a little-endian 64-bit size, a JSON header of that size, then the data. */
#include "model/tensors.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"

#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
enum { PREFIX_SIZE = 8, DATA_ALIGNMENT = 64, MAX_HEADER_SIZE = 100000000, PIECE_SIZE = 4 << 20 };

struct lt_tensors {
    char *path;
    GBytes *file;
    GPtrArray *tensors;
    GPtrArray *owned; /* names and copied values */
    GHashTable *by_name;
};

static const struct {
    const char *name;
    size_t size;
} dtypes[] = {
    [LT_F32] = {"F32", 4}, [LT_F16] = {"F16", 2}, [LT_BF16] = {"BF16", 2}, [LT_F64] = {"F64", 8},
    [LT_I64] = {"I64", 8}, [LT_I32] = {"I32", 4}, [LT_I8] = {"I8", 1},     [LT_U8] = {"U8", 1},
};

typedef union {
    float value;
    uint32_t bits;
} float_bits;

static float from_f16(uint16_t half)
{
    /* Scaling moves the exponent's bias from 15 to 127, and is right for subnormals too. */
    float_bits result = {.bits = (half & 0x7FFFU) << 13};
    result.value = (half & 0x7C00U) == 0x7C00U ? INFINITY : result.value * 0x1p112F;
    result.bits |= (half & 0x8000U) << 16;
    return result.value;
}

/* Drops the low bits, rounding to nearest and ties to even. */
static uint32_t round_off(uint32_t bits, int n_dropped)
{
    return (bits + (1U << (n_dropped - 1)) - 1 + (bits >> n_dropped & 1)) >> n_dropped;
}

static uint16_t to_f16(float value)
{
    uint32_t sign = signbit(value) ? 0x8000 : 0;
    float_bits magnitude = {fabsf(value)};
    if (!(magnitude.value < 0x1p16F))
        return sign | (isnan(value) ? 0x7E00 : 0x7C00);
    if (magnitude.value < 0x1p-14F)
        return sign | (uint32_t)rintf(magnitude.value * 0x1p24F);
    return sign | round_off(magnitude.bits - (112U << 23), 13);
}

static uint16_t to_bf16(float value)
{
    return isnan(value) ? 0x7FC0 : round_off((float_bits){value}.bits, 16);
}

size_t lt_dtype_size(lt_dtype dtype)
{
    return dtypes[dtype].size;
}

static size_t size_of(const lt_tensor *tensor)
{
    return tensor->count * lt_dtype_size(tensor->dtype);
}

lt_tensors *lt_tensors_new(void)
{
    lt_tensors *tensors = g_new0(lt_tensors, 1);
    tensors->tensors = g_ptr_array_new_with_free_func(g_free);
    tensors->owned = g_ptr_array_new_with_free_func(g_free);
    tensors->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return tensors;
}

void lt_tensors_free(lt_tensors *tensors)
{
    if (!tensors)
        return;
    g_hash_table_unref(tensors->by_name);
    g_ptr_array_unref(tensors->owned);
    g_ptr_array_unref(tensors->tensors);
    g_bytes_unref(tensors->file);
    g_free(tensors->path);
    g_free(tensors);
}

static void insert(lt_tensors *tensors, const char *name, lt_tensor tensor)
{
    char *own_name = g_strdup(name);
    tensor.name = own_name;
    lt_tensor *entry = g_memdup2(&tensor, sizeof tensor);
    g_ptr_array_add(tensors->owned, own_name);
    g_ptr_array_add(tensors->tensors, entry);
    bool is_new = g_hash_table_insert(tensors->by_name, own_name, entry);
    g_assert(is_new);
}

static bool read_size(const lt_json *array, size_t index, size_t *size)
{
    lt_json *element = json_object_array_get_idx(array, index);
    *size = (size_t)json_object_get_int64(element);
    return json_object_is_type(element, json_type_int) && json_object_get_int64(element) >= 0;
}

static bool read_shape(const lt_json *shape, lt_tensor *tensor)
{
    tensor->rank = lt_json_length(shape);
    tensor->count = 1;
    for (size_t axis = 0; axis < tensor->rank; axis++)
        if (!read_size(shape, axis, &tensor->shape[axis]) ||
            !g_size_checked_mul(&tensor->count, tensor->count, tensor->shape[axis]))
            return false;
    return tensor->count <= SIZE_MAX / sizeof(double);
}

static bool read_entry(lt_tensors *tensors, const char *name, const lt_json *entry, const char *data,
                       size_t data_size, GError **error)
{
    const char *dtype = lt_json_get_string(entry, "dtype", NULL);
    lt_json *shape = lt_json_get(entry, "shape", json_type_array);
    lt_json *offsets = lt_json_get(entry, "data_offsets", json_type_array);
    size_t start, end;
    if (!dtype || !shape || lt_json_length(offsets) != 2 || !read_size(offsets, 0, &start) ||
        !read_size(offsets, 1, &end) || start > end)
        return lt_fail(error, LT_ERROR_MODEL, "its header describes a tensor wrongly");
    if (end > data_size)
        return lt_fail(error, LT_ERROR_MODEL, "it is cut off");
    lt_tensor tensor = {.data = data + start};
    while (tensor.dtype < G_N_ELEMENTS(dtypes) && !g_str_equal(dtypes[tensor.dtype].name, dtype))
        tensor.dtype++;
    /* A checkpoint may carry masks and other buffers that no model here reads. */
    if (tensor.dtype == G_N_ELEMENTS(dtypes) || lt_json_length(shape) > LT_MAX_RANK)
        return true;
    if (!read_shape(shape, &tensor) || size_of(&tensor) != end - start)
        return lt_fail(error, LT_ERROR_MODEL, "a tensor's shape does not match its size");
    insert(tensors, name, tensor);
    return true;
}

static bool read_header(lt_tensors *tensors, GError **error)
{
    size_t size;
    const char *bytes = g_bytes_get_data(tensors->file, &size);
    if (size <= PREFIX_SIZE)
        return lt_fail(error, LT_ERROR_MODEL, size ? "it is cut off" : "it is empty");
    if (memcmp(bytes, "version ", PREFIX_SIZE) == 0)
        return lt_fail(error, LT_ERROR_MODEL, "it is a Git LFS pointer, which `git lfs pull` replaces");
    uint64_t header_size;
    memcpy(&header_size, bytes, PREFIX_SIZE);
    if (header_size > MAX_HEADER_SIZE || bytes[PREFIX_SIZE] != '{')
        return lt_fail(error, LT_ERROR_MODEL, "it is not a safetensors file");
    if (header_size > size - PREFIX_SIZE)
        return lt_fail(error, LT_ERROR_MODEL, "it is cut off");
    g_autoptr(lt_json) header = lt_json_parse(bytes + PREFIX_SIZE, header_size, NULL);
    if (!header)
        return lt_fail(error, LT_ERROR_MODEL, "its header is not valid JSON");
    size_t data_start = PREFIX_SIZE + header_size;
    json_object_object_foreach (header, name, entry) {
        if (!g_str_equal(name, "__metadata__") &&
            !read_entry(tensors, name, entry, bytes + data_start, size - data_start, error))
            return false;
    }
    return true;
}

lt_tensors *lt_tensors_open(const char *path, GError **error)
{
    g_autoptr(lt_tensors) tensors = lt_tensors_new();
    tensors->path = g_strdup(path);
    tensors->file = lt_file_map(path, error);
    if (!tensors->file)
        return NULL;
    g_autoptr(GError) cause = NULL;
    if (read_header(tensors, &cause))
        return g_steal_pointer(&tensors);
    lt_fail(error, LT_ERROR_MODEL, "%s: the weights are damaged: %s; delete the file and get the model again",
            path, cause->message);
    return NULL;
}

void lt_tensors_add(lt_tensors *tensors, const char *name, lt_dtype dtype, size_t rows, size_t columns,
                    const void *data)
{
    insert(tensors, name,
           rows ? (lt_tensor){NULL, dtype, 2, {rows, columns}, rows * columns, data}
                : (lt_tensor){NULL, dtype, 1, {columns}, columns, data});
}

void lt_tensors_add_floats(lt_tensors *tensors, const char *name, lt_dtype dtype, size_t rows, size_t columns,
                           const float *values)
{
    g_assert(dtype == LT_F32 || dtype == LT_F16 || dtype == LT_BF16);
    size_t count = MAX(rows, 1) * columns;
    void *copy = dtype == LT_F32 ? g_memdup2(values, count * sizeof(float)) : g_new(uint16_t, count);
    for (size_t i = 0; dtype != LT_F32 && i < count; i++)
        ((uint16_t *)copy)[i] = dtype == LT_F16 ? to_f16(values[i]) : to_bf16(values[i]);
    g_ptr_array_add(tensors->owned, copy);
    lt_tensors_add(tensors, name, dtype, rows, columns, copy);
}

static void set_sizes(lt_json *entry, const char *key, const size_t *sizes, size_t count)
{
    lt_json *array = lt_json_set_array(entry, key);
    for (size_t i = 0; i < count; i++)
        json_object_array_add(array, json_object_new_int64((int64_t)sizes[i]));
}

static lt_json *describe(const lt_tensors *tensors)
{
    lt_json *header = json_object_new_object();
    /* transformers refuses a file that names no framework. */
    lt_json_set_string(lt_json_set_object(header, "__metadata__"), "format", "pt");
    for (size_t i = 0, offset = 0; i < lt_tensors_count(tensors); i++) {
        const lt_tensor *tensor = lt_tensors_at(tensors, i);
        lt_json *entry = lt_json_set_object(header, tensor->name);
        lt_json_set_string(entry, "dtype", dtypes[tensor->dtype].name);
        set_sizes(entry, "shape", tensor->shape, tensor->rank);
        set_sizes(entry, "data_offsets", (size_t[]){offset, offset + size_of(tensor)}, 2);
        offset += size_of(tensor);
    }
    return header;
}

/* The disk starts on each piece while the next is copied, which shortens the wait for it at the end. */
static void write_data(FILE *stream, const char *data, size_t size)
{
    for (size_t done = 0; done < size; done += PIECE_SIZE) {
        size_t piece = MIN(PIECE_SIZE, size - done);
        fwrite(data + done, 1, piece, stream);
        if (piece > PIECE_SIZE / 4)
            sync_file_range(fileno(stream), 0, ftello(stream) / PIECE_SIZE * PIECE_SIZE,
                            SYNC_FILE_RANGE_WRITE);
    }
}

bool lt_tensors_save(const lt_tensors *tensors, const char *path, GError **error)
{
    g_autoptr(lt_draft) draft = lt_draft_open(path, error);
    if (!draft)
        return false;
    g_autoptr(lt_json) header = describe(tensors);
    const char *text = lt_json_text(header);
    uint64_t header_size = lt_round_up(PREFIX_SIZE + strlen(text), DATA_ALIGNMENT) - PREFIX_SIZE;
    FILE *stream = lt_draft_stream(draft);
    fwrite(&header_size, PREFIX_SIZE, 1, stream);
    fprintf(stream, "%-*s", (int)header_size, text);
    for (size_t i = 0; i < lt_tensors_count(tensors); i++)
        write_data(stream, lt_tensors_at(tensors, i)->data, size_of(lt_tensors_at(tensors, i)));
    return lt_draft_commit(draft, error);
}

size_t lt_tensors_count(const lt_tensors *tensors)
{
    return tensors->tensors->len;
}

const lt_tensor *lt_tensors_at(const lt_tensors *tensors, size_t index)
{
    g_assert(index < lt_tensors_count(tensors));
    return tensors->tensors->pdata[index];
}

const lt_tensor *lt_tensors_find(const lt_tensors *tensors, const char *name)
{
    return g_hash_table_lookup(tensors->by_name, name);
}

static const char *source_of(const lt_tensors *tensors)
{
    return tensors->path ? tensors->path : "the weights";
}

const lt_tensor *lt_tensors_require(const lt_tensors *tensors, const char *name, lt_dtype dtype, size_t count,
                                    GError **error)
{
    const lt_tensor *tensor = lt_tensors_find(tensors, name);
    if (!tensor)
        lt_fail(error, LT_ERROR_MODEL, "%s: the tensor %s is missing", source_of(tensors), name);
    else if (tensor->dtype != dtype || tensor->count != count)
        lt_fail(error, LT_ERROR_MODEL, "%s: the tensor %s has %zu %s values, where the model needs %zu %s",
                source_of(tensors), name, tensor->count, dtypes[tensor->dtype].name, count,
                dtypes[dtype].name);
    else
        return tensor;
    return NULL;
}

static float read_narrow_or_wide(const lt_tensor *tensor, size_t index)
{
    if (tensor->dtype == LT_F64) {
        double wide;
        memcpy(&wide, (const char *)tensor->data + index * sizeof wide, sizeof wide);
        return (float)wide;
    }
    uint16_t half;
    memcpy(&half, (const char *)tensor->data + index * sizeof half, sizeof half);
    return tensor->dtype == LT_F16 ? from_f16(half) : (float_bits){.bits = (uint32_t)half << 16}.value;
}

/* In blocks of a fixed size, which the compiler turns into vector code. */
static bool are_finite(const float *values, size_t count)
{
    enum { BLOCK = 64 };
    unsigned n_others = 0;
    for (; count >= BLOCK; values += BLOCK, count -= BLOCK)
        for (size_t i = 0; i < BLOCK; i++)
            n_others += !(fabsf(values[i]) <= FLT_MAX);
    for (size_t i = 0; i < count; i++)
        n_others += !isfinite(values[i]);
    return n_others == 0;
}

bool lt_tensors_read_floats(const lt_tensors *tensors, const char *name, float *out, size_t count,
                            GError **error)
{
    return lt_tensors_read_part(tensors, name, out, count, (lt_span){0, count}, error);
}

bool lt_tensors_read_part(const lt_tensors *tensors, const char *name, float *out, size_t count, lt_span part,
                          GError **error)
{
    size_t size = part.end - part.start;
    const lt_tensor *tensor = lt_tensors_find(tensors, name);
    lt_dtype dtype = tensor && tensor->dtype <= LT_F64 ? tensor->dtype : LT_F32;
    if (!lt_tensors_require(tensors, name, dtype, count, error))
        return false;
    if (dtype == LT_F32 && size > 0)
        memcpy(out, (const char *)tensor->data + part.start * sizeof(float), size * sizeof(float));
    for (size_t i = 0; dtype != LT_F32 && i < size; i++)
        out[i] = read_narrow_or_wide(tensor, part.start + i);
    return are_finite(out, size) ||
           lt_fail(error, LT_ERROR_MODEL, "%s: the tensor %s is damaged: it holds NaN or infinity",
                   source_of(tensors), name);
}

void lt_tensors_release_pages(const lt_tensors *tensors)
{
    if (tensors->file)
        madvise((void *)g_bytes_get_data(tensors->file, NULL), g_bytes_get_size(tensors->file),
                MADV_DONTNEED);
}
