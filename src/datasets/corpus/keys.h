/* 64-bit keys that stand for texts and names, and a table that holds tens of millions of them. Two of a
 * hundred million keys are equal by chance in one corpus out of 4,000. */
#pragma once

#include "base/span.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Never 0, which stands for no key. Names in different scopes differ. */
uint64_t lt_name_key(const char *name, uint64_t scope);

/* What makes two clean texts duplicates: their words, whatever the case, punctuation and spacing. */
typedef struct {
    uint64_t key;
    size_t n_words;
    bool has_letters;
    bool plainly_english; /* by its function words, so that no language check is needed */
} lt_wording;

/* Without `judges_language` it is faster, and nothing is plainly English. `folded` is scratch. */
lt_wording lt_wording_of(const char *text, size_t size, bool judges_language, GString *folded);

/* Past a million keys it takes at most 11 bytes a key, or 17 with values, even while it grows. */
typedef struct lt_key_table lt_key_table;

lt_key_table *lt_key_table_new(bool with_values);
void lt_key_table_free(lt_key_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_key_table, lt_key_table_free)

bool lt_key_table_has(const lt_key_table *table, uint64_t key);
/* Starts to fetch the memory where a key belongs. A large table is far slower to reach than to search. */
void lt_key_table_prefetch(const lt_key_table *table, uint64_t key);
/* Whether the key is new. */
bool lt_key_table_add(lt_key_table *table, uint64_t key);
/* The value that the key was first given: `value` itself, if the key is new. */
uint32_t lt_key_table_first(lt_key_table *table, uint64_t key, uint32_t value);
