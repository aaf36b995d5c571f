/* Public texts that the corpus labels without holding them. */
#pragma once

#include "formats/reader.h"
#include "train/dataset.h"

/* The texts of these files, by the first twelve digits of their SHA-256. */
GHashTable *lt_public_texts_load(char *const *paths, const lt_observer *observer, GError **error);

/* The text that a row's `sha256` names, and the bytes of its `start` and `end`. `public_texts` may be NULL.
 */
const char *lt_public_text_find(GHashTable *public_texts, const lt_record *record, lt_span *sentence,
                                GError **error);

/* Adds up to `count` sentences of the texts in `among`, without labels; half may be read after the sentence
 * before them. Public texts that a labelled set points into are passed over, so no validation sentence is
 * added. */
void lt_public_texts_add_unlabelled(GHashTable *public_texts, GHashTable *among, lt_dataset *dataset,
                                    size_t count, uint64_t seed);
