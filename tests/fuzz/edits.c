#include "tests/fuzz/edits.h"

#include <float.h>
#include <math.h>

enum { MAX_TENSOR_COUNT = 1 << 16, MAX_STRING_SIZE = 16, MAX_NODES = 5000 };

static const int64_t INTEGERS[] = {0,        1,        2,         3,         -1,        -2,
                                   17,       64,       255,       256,       1 << 14,   1 << 24,
                                   1L << 32, 1L << 62, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
static const double NUMBERS[] = {0, 0.5, 1, -1, 1e-45, 1e9, 1e19, -1e19, FLT_MAX, -FLT_MAX, INFINITY, NAN};

#define PICK(bytes, choices) (choices)[fuzz_take(bytes, 1) % G_N_ELEMENTS(choices)]

uint64_t fuzz_take(fuzz_bytes *bytes, size_t n_bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < n_bytes && bytes->size > 0; i++, bytes->size--)
        value |= (uint64_t)*bytes->data++ << 8 * i;
    return value;
}

/* The place of a value: a key in an object, or an index in an array. */
typedef struct {
    lt_json *parent, *value;
    const char *key;
    size_t index;
} node;

static void list_nodes(lt_json *parent, GArray *nodes)
{
    guint first = nodes->len;
    for (size_t i = 0; i < lt_json_length(parent); i++)
        g_array_append_vals(nodes, &(node){parent, json_object_array_get_idx(parent, i), NULL, i}, 1);
    if (json_object_is_type(parent, json_type_object)) {
        json_object_object_foreach (parent, key, value)
            g_array_append_vals(nodes, &(node){parent, value, key}, 1);
    }
    for (guint i = first, end = nodes->len; i < end; i++)
        list_nodes(g_array_index(nodes, node, i).value, nodes);
}

static node pick_node(const GArray *nodes, fuzz_bytes *bytes)
{
    return g_array_index(nodes, node, fuzz_take(bytes, 2) % nodes->len);
}

static void replace(node place, lt_json *value)
{
    if (place.key)
        lt_json_set(place.parent, place.key, value);
    else
        json_object_array_put_idx(place.parent, place.index, value);
}

static lt_json *copy_of(lt_json *value)
{
    lt_json *copy = NULL;
    json_object_deep_copy(value, &copy, NULL);
    return copy;
}

/* The old text with a stretch of it replaced, which keeps most of a vocabulary. */
static lt_json *splice(lt_json *old, fuzz_bytes *bytes)
{
    g_autoptr(GString) text = g_string_new(old ? json_object_get_string(old) : "");
    size_t start = fuzz_take(bytes, 1) % (text->len + 1), n_removed = fuzz_take(bytes, 1);
    g_string_erase(text, (gssize)start, (gssize)MIN(n_removed, text->len - start));
    for (size_t n_left = fuzz_take(bytes, 1) % MAX_STRING_SIZE; n_left > 0; n_left--)
        g_string_insert_c(text, (gssize)start++, (char)fuzz_take(bytes, 1));
    return json_object_new_string_len(text->str, (int)text->len);
}

/* A size often stands in several places, which must agree. */
static void change_everywhere(const GArray *nodes, int64_t from, int64_t to)
{
    for (guint i = 0; i < nodes->len; i++) {
        lt_json *value = g_array_index(nodes, node, i).value;
        if (json_object_is_type(value, json_type_int) && json_object_get_int64(value) == from)
            json_object_set_int64(value, to);
    }
}

void fuzz_edit_json(lt_json *root, fuzz_bytes *bytes)
{
    enum { SMALL, EXTREME, FRACTION, EVERYWHERE, FLIP, SPLICE, COPY, REPEAT, REMOVE, N_EDITS };
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(node));
    list_nodes(root, nodes);
    if (nodes->len == 0 || nodes->len > MAX_NODES)
        return;
    node place = pick_node(nodes, bytes);
    uint64_t edit = fuzz_take(bytes, 1) % N_EDITS;
    if (edit == SMALL)
        replace(place, json_object_new_int64((int64_t)fuzz_take(bytes, 1)));
    else if (edit == EXTREME)
        replace(place, json_object_new_int64(PICK(bytes, INTEGERS)));
    else if (edit == FRACTION)
        replace(place, json_object_new_double(PICK(bytes, NUMBERS)));
    else if (edit == EVERYWHERE)
        change_everywhere(nodes, json_object_get_int64(place.value), (int64_t)fuzz_take(bytes, 1));
    else if (edit == FLIP)
        replace(place, json_object_new_boolean(!json_object_get_boolean(place.value)));
    else if (edit == SPLICE)
        replace(place, splice(place.value, bytes));
    else if (edit == COPY)
        replace(place, copy_of(pick_node(nodes, bytes).value));
    else if (edit == REPEAT && !place.key)
        json_object_array_add(place.parent, copy_of(place.value));
    else if (place.key)
        json_object_object_del(place.parent, place.key);
    else
        json_object_array_del_idx(place.parent, place.index, 1);
}

typedef struct {
    char *name;
    lt_dtype dtype;
    size_t count;
    uint8_t *data;
} tensor;

static void clear_tensor(void *data)
{
    g_free(((tensor *)data)->name);
    g_free(((tensor *)data)->data);
}

fuzz_tensors *fuzz_tensors_read(const char *path)
{
    g_autoptr(lt_tensors) file = lt_tensors_open(path, NULL);
    fuzz_tensors *tensors = g_array_new(FALSE, FALSE, sizeof(tensor));
    g_array_set_clear_func(tensors, clear_tensor);
    for (size_t i = 0; i < lt_tensors_count(file); i++) {
        const lt_tensor *t = lt_tensors_at(file, i);
        tensor copy = {g_strdup(t->name), t->dtype, t->count,
                       g_memdup2(t->data, t->count * lt_dtype_size(t->dtype))};
        g_array_append_val(tensors, copy);
    }
    return tensors;
}

lt_tensors *fuzz_tensors_view(const fuzz_tensors *tensors)
{
    lt_tensors *view = lt_tensors_new();
    for (guint i = 0; i < tensors->len; i++) {
        const tensor *t = &g_array_index(tensors, tensor, i);
        lt_tensors_add(view, t->name, t->dtype, 0, t->count, t->data);
    }
    return view;
}

/* The old bytes are repeated to fill it. */
static void reshape(tensor *t, lt_dtype dtype, size_t count)
{
    size_t old_size = t->count * lt_dtype_size(t->dtype), size = count * lt_dtype_size(dtype);
    g_autofree uint8_t *old = t->data;
    *t = (tensor){t->name, dtype, count, g_malloc0(size)};
    for (size_t at = 0; old_size > 0 && at < size; at += old_size)
        memcpy(t->data + at, old, MIN(old_size, size - at));
}

static void set_values(tensor *t, size_t first, size_t end, fuzz_bytes *bytes)
{
    bool is_small = fuzz_take(bytes, 1) % 2;
    int64_t integer = is_small ? (int8_t)fuzz_take(bytes, 1) : PICK(bytes, INTEGERS);
    float number = is_small ? (float)integer : (float)PICK(bytes, NUMBERS);
    size_t size = lt_dtype_size(t->dtype);
    /* A bfloat16 is the upper half of a float. */
    const void *value = t->dtype < LT_F64 ? (const char *)(&number + 1) - size : (const void *)&integer;
    for (size_t i = first; i < MIN(end, t->count); i++)
        memcpy(t->data + i * size, value, size);
}

void fuzz_edit_tensor(fuzz_tensors *tensors, fuzz_bytes *bytes)
{
    enum { ONE, ALL, RESIZE, RETYPE, REMOVE, N_EDITS };
    if (tensors->len == 0)
        return;
    guint index = fuzz_take(bytes, 1) % tensors->len;
    tensor *t = &g_array_index(tensors, tensor, index);
    uint64_t edit = fuzz_take(bytes, 1) % N_EDITS, place = fuzz_take(bytes, 2) % (t->count + 2);
    if (edit == ONE)
        set_values(t, place, place + 1, bytes);
    else if (edit == ALL)
        set_values(t, 0, t->count, bytes);
    else if (edit == RESIZE)
        reshape(t, t->dtype, place);
    else if (edit == RETYPE)
        reshape(t, place % (LT_U8 + 1), t->count);
    else
        g_array_remove_index(tensors, index);
}

bool fuzz_tensors_fit(fuzz_tensors *tensors, const GError *error)
{
    static const char needs[] = "where the model needs ";
    const char *wanted = strstr(error->message, needs);
    size_t count = wanted ? g_ascii_strtoull(wanted + strlen(needs), NULL, 10) : SIZE_MAX;
    for (guint i = 0; count <= MAX_TENSOR_COUNT && i < tensors->len; i++) {
        tensor *t = &g_array_index(tensors, tensor, i);
        g_autofree char *named = g_strdup_printf("the tensor %s has ", t->name);
        if (t->count != count && strstr(error->message, named)) {
            reshape(t, t->dtype, count);
            return true;
        }
    }
    return false;
}
