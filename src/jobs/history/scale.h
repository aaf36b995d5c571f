/* The items, options and bands of a questionnaire, read from a data file: see scales/ and docs/scales.md. */
#pragma once

#include "base/json.h"

enum { LT_MAX_ITEMS = 64, LT_MAX_ANSWER = 9, LT_OPTION_SIZE = 3 };

typedef struct {
    int value;    /* from 0; -1 for none */
    char variant; /* the letter of an option such as 2b, or 0 */
} lt_answer;

/* A sentence that someone with the item's complaint might write. */
typedef struct {
    const char *text;
    char variant; /* the letter that it stands for, or 0 */
} lt_probe;

typedef struct {
    const char *key, *title;
    const char *options[LT_MAX_ANSWER + 1]; /* what each value means, in the scale's words */
    int most;                               /* the highest value */
    unsigned symptoms;                      /* a bit for each of lt_symptom_names that bears on it */
    double weight;      /* how high it is beside the other items, when it must be inferred; 0: it never is */
    GArray *probes;     /* lt_probe */
    GPtrArray *healthy; /* sentences that say the opposite */
    char variants[LT_MAX_ANSWER + 1]; /* the letters of its options above 0, the usual one first */
} lt_item;

typedef struct {
    const char *name;
    int from; /* its least total */
} lt_band;

/* One way to divide the totals. The first band is from 0. */
typedef struct {
    const char *name;
    lt_band *bands;
    size_t count;
} lt_band_set;

/* Its strings belong to `json`. */
typedef struct {
    lt_json *json; /* whole: items borrowed from other scales are written out */
    const char *name, *title;
    GPtrArray *columns; /* what a table's columns for it may start with: its name, then any others */
    lt_item items[LT_MAX_ITEMS];
    size_t n_items;
    int most;          /* the highest total */
    GArray *band_sets; /* lt_band_set; the first is the usual one */
} lt_scale;

/* `name` is that of a scale that ships with Lowtide, such as "phq9", or a path with a dot or a slash. */
lt_scale *lt_scale_load(const char *name, GError **error);
/* Takes a reference to `json`. The caller prefixes the place to an error. */
lt_scale *lt_scale_from_json(lt_json *json, GError **error);
void lt_scale_free(lt_scale *scale);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_scale, lt_scale_free)

/* A set of bands, borrowed; NULL names the usual one. */
const lt_band_set *lt_scale_bands(const lt_scale *scale, const char *name, GError **error);
const lt_band *lt_band_of(const lt_band_set *set, double total);

/* An item's options as classes: 0, 1a, 1b, 2a... are 0, 1, 2, 3... */
size_t lt_item_n_options(const lt_item *item);
size_t lt_item_option_index(const lt_item *item, lt_answer answer);
lt_answer lt_item_option_at(const lt_item *item, size_t index);

/* Reads an option such as "2" or "2b". The letter may be missing. */
bool lt_answer_parse(const lt_item *item, const char *text, lt_answer *answer);
void lt_answer_format(lt_answer answer, char text[LT_OPTION_SIZE]);
