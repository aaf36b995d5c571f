/* How well a syntax model agrees with a treebank. */
#include "syntax/stages.h"

#include <math.h>

enum { UPOS, XPOS, LEMMAS, UAS, LAS, N_MEASURES };

typedef struct {
    size_t n_words, n_split, n_split_right, n_right[N_MEASURES];
} tally;

static void count_splitting(tally *self, const lt_syntax *syntax, const lt_parse *truth)
{
    g_autofree bool *ends = NULL;
    g_autofree char *text = lt_join_words(truth, &ends);
    g_autoptr(lt_parse) split = lt_syntax_split(syntax, text, strlen(text));
    self->n_split += split->n_words;
    /* Walks both lists of words by their place in the text, not counting the spaces. */
    for (size_t i = 0, k = 0, true_at = 0, found_at = 0; i < truth->n_words && k < split->n_words;) {
        const char *wanted = truth->words[i].form, *found = split->words[k].form;
        self->n_split_right += true_at == found_at && g_str_equal(wanted, found);
        if (true_at <= found_at) {
            for (i++; *wanted; wanted = g_utf8_next_char(wanted))
                true_at += !g_unichar_isspace(g_utf8_get_char(wanted));
        } else {
            found_at += g_utf8_strlen(found, -1);
            k++;
        }
    }
}

static void count_annotation(tally *self, const lt_syntax *syntax, const lt_parse *truth)
{
    g_autoptr(lt_parse) parse = lt_parse_new();
    for (size_t i = 0; i < truth->n_words; i++)
        lt_parse_add(parse, truth->words[i].form, -1);
    lt_syntax_annotate(syntax, parse, LT_ANNOTATE_TREE);
    self->n_words += truth->n_words;
    for (size_t i = 0; i < truth->n_words; i++) {
        const lt_parse_word *wanted = &truth->words[i], *found = &parse->words[i];
        g_autofree char *relation = g_strndup(wanted->relation, strcspn(wanted->relation, ":"));
        self->n_right[UPOS] += g_str_equal(found->upos, wanted->upos);
        self->n_right[XPOS] += g_str_equal(found->xpos, wanted->xpos);
        self->n_right[LEMMAS] += g_str_equal(found->lemma, wanted->lemma);
        self->n_right[UAS] += found->head == wanted->head;
        self->n_right[LAS] += found->head == wanted->head && lt_parse_word_is(found, relation);
    }
}

static double percentage(size_t part, size_t whole)
{
    return 100 * (double)part / (double)whole;
}

lt_syntax_scores lt_syntax_score(const lt_syntax *syntax, const GPtrArray *trees, lt_view view)
{
    tally t = {0};
    for (size_t i = 0; i < trees->len; i++) {
        g_autoptr(lt_parse) truth = lt_parse_view(trees->pdata[i], view);
        if (view != LT_VIEW_PLAIN)
            count_splitting(&t, syntax, truth);
        count_annotation(&t, syntax, truth);
    }
    double splitting_f1 = percentage(2 * t.n_split_right, t.n_split + t.n_words);
    return (lt_syntax_scores){.n_words = t.n_words,
                              .splitting_f1 = view == LT_VIEW_PLAIN ? NAN : splitting_f1,
                              .upos = percentage(t.n_right[UPOS], t.n_words),
                              .xpos = percentage(t.n_right[XPOS], t.n_words),
                              .lemmas = percentage(t.n_right[LEMMAS], t.n_words),
                              .uas = percentage(t.n_right[UAS], t.n_words),
                              .las = percentage(t.n_right[LAS], t.n_words)};
}
