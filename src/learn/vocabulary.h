/* Words as the bag-of-words models see them, and a numbered set of them. */
#pragma once

#include "base/json.h"

/* Puts the next word of valid UTF-8 at *text into `word`, and moves *text past it; false at the end. A word
 * is a run of letters and digits, with apostrophes and underscores inside it, in lower case and NFKC. */
bool lt_word_next(const char **text, GString *word);

typedef struct lt_vocabulary lt_vocabulary;

lt_vocabulary *lt_vocabulary_new(void);
void lt_vocabulary_free(lt_vocabulary *vocabulary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_vocabulary, lt_vocabulary_free)

/* Counts the word once more, and gives its number. */
size_t lt_vocabulary_add(lt_vocabulary *vocabulary, const char *word);
/* -1 when it is not there. */
gssize lt_vocabulary_find(const lt_vocabulary *vocabulary, const char *word);
/* The numbers (uint32_t) of a text's known words. `all_known` may be NULL. */
GArray *lt_vocabulary_find_all(const lt_vocabulary *vocabulary, const char *text, bool *all_known);
size_t lt_vocabulary_size(const lt_vocabulary *vocabulary);
const char *lt_vocabulary_word(const lt_vocabulary *vocabulary, size_t index);
size_t lt_vocabulary_count(const lt_vocabulary *vocabulary, size_t index);
/* The words counted `min_count` times or more, commonest first; at most `max_size` unless that is 0. */
lt_vocabulary *lt_vocabulary_prune(const lt_vocabulary *vocabulary, size_t min_count, size_t max_size);

lt_json *lt_vocabulary_save(const lt_vocabulary *vocabulary);
lt_vocabulary *lt_vocabulary_load(const lt_json *saved, GError **error);
