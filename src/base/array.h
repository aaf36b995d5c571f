/* Shorthand for GLib's arrays of structs. */
#pragma once

#include <glib.h>

/* `clear` releases what an element holds, and may be NULL. */
static inline GArray *lt_array_new(size_t element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, TRUE, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

/* Appends a copy of the element, and gives it until the array next grows. */
static inline void *lt_array_add(GArray *array, const void *element)
{
    g_array_append_vals(array, element, 1);
    return array->data + (size_t)(array->len - 1) * g_array_get_element_size(array);
}

/* A loop in which `item` points to each element in turn. A NULL array has none. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type and a name cannot stand in brackets
#define LT_FOR_EACH(type, item, array)                                        \
    for (type *item = (array) && (array)->len ? (type *)(array)->data : NULL; \
         item && item < (type *)(array)->data + (array)->len; item++)
// NOLINTEND(bugprone-macro-parentheses)
