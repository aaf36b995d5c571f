/* Teaches whose words a quotation holds, by putting labelled sentences into frames such as `She wrote "{}"`.
 */
#pragma once

#include "input/reader.h"
#include "train/dataset.h"

/* Adds `count` framed copies of the dataset's own rows. The table has `text`, with `{}` for the sentence, and
 * `whose`: `own`, `other` or `nobody`. */
bool lt_symptom_corpus_add_framed(lt_dataset *dataset, const char *path, size_t count, uint64_t seed,
                                  const lt_observer *observer, GError **error);
