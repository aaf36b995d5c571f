/* Words, parts of speech, lemmas and dependencies of English sentences, with capitals or without. A model is
 * read-only, so any number of threads can use it.
 *
 *     g_autoptr(lt_parse) parse = lt_syntax_split(syntax, text, size);
 *     lt_syntax_annotate(syntax, parse, LT_ANNOTATE_TREE);
 */
#pragma once

#include "base/json.h"
#include "base/observer.h"
#include "base/pool.h"
#include "syntax/parse.h"

#define LT_SYNTAX_KIND "syntax"

typedef struct lt_syntax lt_syntax;

/* NULL is the model that ships with Lowtide. */
lt_syntax *lt_syntax_open(const char *path, GError **error);
/* Adds the model's description to `config`, and writes its folder. */
bool lt_syntax_save(const lt_syntax *syntax, const char *path, lt_json *config, GError **error);
void lt_syntax_free(lt_syntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_syntax, lt_syntax_free)

/* The words of valid UTF-8, usually from lt_clean_new. */
lt_parse *lt_syntax_split(const lt_syntax *syntax, const char *text, size_t size);

typedef enum { LT_ANNOTATE_TAGS, LT_ANNOTATE_TREE } lt_annotation;

/* Gives each word its tags and lemma, and for a tree its head and relation. Names borrow from the model. */
void lt_syntax_annotate(const lt_syntax *syntax, lt_parse *parse, lt_annotation annotation);

typedef struct {
    size_t n_epochs;
    int margin;
    double dropout;
    uint64_t seed;
} lt_syntax_options;

/* `trees` holds at least one lt_parse. */
lt_syntax *lt_syntax_train(const GPtrArray *trees, const lt_syntax_options *options, lt_pool *pool,
                           const lt_observer *observer);

/* Percentages, as in the CoNLL 2018 task: every word counts, and subtypes of relations do not. */
typedef struct {
    size_t n_words;
    double splitting_f1;                 /* of splitting the text into words; NAN in the plain view */
    double upos, xpos, lemmas, uas, las; /* given the true words: accuracies, and the attachment scores */
} lt_syntax_scores;

lt_syntax_scores lt_syntax_score(const lt_syntax *syntax, const GPtrArray *trees, lt_view view);
