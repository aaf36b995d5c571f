#include "jobs/utterance/explain.h"

#include "text/sentences.h"

enum { MAX_WORDS = 5 };
static const double LEAST_SHARE_OF_STRONGEST = 0.25;

struct lt_explanation {
    const lt_utterance *utterance;
    const lt_sentence *sentence;
    GArray *words;        /* lt_span within the sentence */
    lt_findings *without; /* each word in turn, and then none */
};

lt_explanation *lt_explanation_new(lt_detector *detector, const lt_utterance *utterance,
                                   const lt_sentence *sentence)
{
    lt_text whole = lt_sentence_text(utterance, sentence);
    GArray *words = lt_words_split(whole.text, whole.size);
    g_autoptr(GPtrArray) shortened = g_ptr_array_new_with_free_func(g_free);
    g_autofree lt_text *texts = g_new(lt_text, words->len + 1);
    texts[words->len] = whole;
    for (size_t i = 0; i < words->len; i++) {
        lt_span word = g_array_index(words, lt_span, i);
        char *text = g_strdup_printf("%.*s %.*s", (int)word.start, whole.text, (int)(whole.size - word.end),
                                     whole.text + word.end);
        g_ptr_array_add(shortened, text);
        texts[i] = (lt_text){text, strlen(text), whole.context, whole.context_size};
    }
    /* One network reads them all, or the gap between it and its student would pass for a word's effect. */
    const lt_result *results =
        lt_inference_run(detector->inference, texts, words->len + 1, LT_WITHOUT_STUDENT);
    lt_findings *without = g_new(lt_findings, words->len + 1);
    for (size_t i = 0; i <= words->len; i++) {
        lt_findings_read(&without[i], detector->model->heads, results[i].outputs);
        if (sentence->in_long_quotation)
            lt_findings_disown(&without[i]);
    }
    return g_memdup2(&(lt_explanation){utterance, sentence, words, without}, sizeof(lt_explanation));
}

void lt_explanation_free(lt_explanation *explanation)
{
    g_array_unref(explanation->words);
    g_free(explanation->without);
    g_free(explanation);
}

static double log_odds(const lt_findings *findings, size_t symptom, lt_stance stance)
{
    double probability = findings->stances[symptom][stance];
    return log((probability + 1e-6) / (1 - probability + 1e-6));
}

static void add_word(const lt_explanation *explanation, GArray *list, size_t index, double effect)
{
    lt_span word = g_array_index(explanation->words, lt_span, index);
    size_t offset = explanation->sentence->span.start;
    lt_word_list_add(list, explanation->utterance->clean, (lt_span){offset + word.start, offset + word.end})
        ->weight = effect;
}

static int by_place(const void *a, const void *b)
{
    return (int)((const lt_word *)a)->span.start - (int)((const lt_word *)b)->span.start;
}

GArray *lt_explanation_words(const lt_explanation *explanation, size_t symptom, lt_stance stance)
{
    size_t count = explanation->words->len;
    g_autofree double *effects = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        effects[i] = log_odds(&explanation->without[count], symptom, stance) -
                     log_odds(&explanation->without[i], symptom, stance);
    GArray *list = lt_word_list_new();
    for (double least = 0; count > 0 && list->len < MAX_WORDS;) {
        size_t strongest = 0;
        for (size_t i = 1; i < count; i++)
            if (effects[i] > effects[strongest])
                strongest = i;
        if (effects[strongest] <= least)
            break;
        least = MAX(least, LEAST_SHARE_OF_STRONGEST * effects[strongest]);
        add_word(explanation, list, strongest, effects[strongest]);
        effects[strongest] = 0;
    }
    g_array_sort(list, by_place);
    return list;
}
