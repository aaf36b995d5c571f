/* json-c with its traps closed: trailing junk is refused, and NaN is written as null. */
#pragma once

#include "base/error.h"
#include "base/flag.h"

#include <json.h>

typedef json_object lt_json;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_json, json_object_put)

/* Parses exactly one value, which must not be a bare null. The caller prefixes the place to an error. */
lt_json *lt_json_parse(const char *text, size_t size, GError **error);
lt_json *lt_json_load(const char *path, GError **error);

/* json_tokener_parse_ex for one whole value. An integer past 64 bits, which is some id, keeps its digits. */
lt_json *lt_json_feed(json_tokener *tokener, const char *text, size_t size);

/* Compact or indented text, owned by `json`. */
const char *lt_json_text(lt_json *json);
const char *lt_json_pretty(lt_json *json);

/* Append compact text: of any value, of a string, and of the next key of an object that is open in `out`. */
void lt_json_append(GString *out, lt_json *json);
void lt_json_append_string(GString *out, const char *text, size_t size);
void lt_json_append_key(GString *out, const char *key);
/* How many of the first bytes stand in a JSON string as they are. */
size_t lt_json_plain_size(const char *text, size_t size);
/* From now on the value is written as `text`, which it takes. */
void lt_json_set_text(lt_json *json, char *text);

/* Members of an object. Each gives NULL or the fallback when `object` is no object, or the member is missing
 * or of another type. */
lt_json *lt_json_get(const lt_json *object, const char *key, json_type type);
const char *lt_json_get_string(const lt_json *object, const char *key, const char *fallback);
double lt_json_get_number(const lt_json *object, const char *key, double fallback);
int64_t lt_json_get_int(const lt_json *object, const char *key, int64_t fallback);
bool lt_json_get_bool(const lt_json *object, const char *key, bool fallback);

/* The length of an array; 0 for anything else. */
size_t lt_json_length(const lt_json *array);

/* A number that is written with at most 9 decimals, without trailing zeros; null for NaN and infinities.
 * Until it is written it keeps its whole value, so that settings stay exact and nothing is rounded twice. */
lt_json *lt_json_new_number(double value, int decimals);

/* An array of finite numbers that is only to be written: it holds their text, and no elements. */
lt_json *lt_json_new_floats(const float *values, size_t count, int decimals);

/* An array of copies of these strings. */
lt_json *lt_json_new_texts(const GPtrArray *texts);
/* An array of those names whose bits are set. `names` ends with NULL. */
lt_json *lt_json_new_names(const char *const *names, unsigned bits);

/* Setters. The object takes `value`; a NULL string becomes null. */
void lt_json_set(lt_json *object, const char *key, lt_json *value);
void lt_json_set_string(lt_json *object, const char *key, const char *value);
void lt_json_set_number(lt_json *object, const char *key, double value, int decimals);
void lt_json_set_int(lt_json *object, const char *key, int64_t value);
void lt_json_set_bool(lt_json *object, const char *key, bool value);
void lt_json_set_flag(lt_json *object, const char *key, lt_flag value);
/* Add an empty member and return it, borrowed. */
lt_json *lt_json_set_object(lt_json *object, const char *key);
lt_json *lt_json_set_array(lt_json *object, const char *key);
/* Appends a copy of a string to an array. */
void lt_json_append_text(lt_json *array, const char *text);
/* Appends an empty object to an array and returns it, borrowed. */
lt_json *lt_json_append_object(lt_json *array);

enum { LT_NUMBER_SIZE = G_ASCII_DTOSTR_BUF_SIZE };
/* Writes a finite number as lt_json_new_number does, whatever the locale. Returns its length. */
size_t lt_number_format(char text[LT_NUMBER_SIZE], double value, int decimals);
