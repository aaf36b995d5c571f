/* What a design needs to know of its texts: which are short, and which are too alike to be shown together. */
#pragma once

#include "datasets/bws/design.h"

typedef struct {
    GArray *words; /* uint32_t: distinct, in rising order */
    uint32_t text; /* the same for equal texts */
    bool is_short;
} lt_bws_profile;

typedef struct {
    const lt_bws_rules *rules;
    lt_bws_profile *profiles;
    uint32_t *by_length;     /* the items, shortest first */
    size_t n_items, n_short; /* the short half is rounded to fill whole questions */
    size_t n_copies;         /* items that repeat the text of an earlier one */
} lt_bws_likeness;

lt_bws_likeness lt_bws_likeness_of(const lt_bws_study *study, const lt_bws_rules *rules);
void lt_bws_likeness_clear(lt_bws_likeness *likeness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_bws_likeness, lt_bws_likeness_clear)

size_t lt_bws_shared_limit(const lt_bws_likeness *likeness, uint32_t a, uint32_t b);
/* The same text, or more shared words than the limit. */
bool lt_bws_too_alike(const lt_bws_likeness *likeness, uint32_t a, uint32_t b);
