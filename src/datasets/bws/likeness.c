#include "datasets/bws/likeness.h"

#include "learn/order.h"
#include "text/clean.h"
#include "text/sentences.h"

static uint32_t number_of(lt_numbering *names, const char *text, size_t size)
{
    g_autofree char *name = g_strndup(text, size);
    return lt_numbering_add(names, name);
}

static int compare_numbers(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static GArray *distinct_words(lt_numbering *vocabulary, const lt_clean *clean)
{
    g_autoptr(GArray) spans = lt_words_split(clean->text, clean->size);
    GArray *words = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), spans->len);
    for (size_t i = 0; i < spans->len; i++) {
        lt_span span = g_array_index(spans, lt_span, i);
        uint32_t word = number_of(vocabulary, clean->text + span.start, span.end - span.start);
        g_array_append_val(words, word);
    }
    g_array_sort(words, compare_numbers);
    uint32_t *sorted = (uint32_t *)(void *)words->data, n_distinct = 0;
    for (size_t i = 0; i < words->len; i++)
        if (n_distinct == 0 || sorted[i] != sorted[n_distinct - 1])
            sorted[n_distinct++] = sorted[i];
    return g_array_set_size(words, n_distinct);
}

lt_bws_likeness lt_bws_likeness_of(const lt_bws_study *study, const lt_bws_rules *rules)
{
    size_t n_items = study->items->len;
    g_auto(lt_numbering) vocabulary = lt_numbering_new(), texts = lt_numbering_new();
    g_autofree float *lengths = g_new(float, n_items);
    lt_bws_profile *profiles = g_new(lt_bws_profile, n_items);
    for (size_t i = 0; i < n_items; i++) {
        const char *given = lt_bws_item_at(study, i)->text;
        g_autofree char *text = g_utf8_normalize(given ? given : "", -1, G_NORMALIZE_NFC);
        g_autoptr(lt_clean) clean = lt_clean_new(text, NULL, 0);
        lt_text_lower(clean->text);
        profiles[i] =
            (lt_bws_profile){distinct_words(&vocabulary, clean), number_of(&texts, clean->text, clean->size)};
        lengths[i] = (float)g_utf8_strlen(text, -1);
    }
    size_t n_short = (n_items + LT_BWS_TUPLE - 1) / 2 / LT_BWS_TUPLE * LT_BWS_TUPLE;
    uint32_t *by_length = lt_order(lengths, n_items);
    for (size_t i = 0; i < n_short; i++)
        profiles[by_length[i]].is_short = true;
    return (lt_bws_likeness){.rules = rules,
                             .profiles = profiles,
                             .by_length = by_length,
                             .n_items = n_items,
                             .n_short = n_short,
                             .n_copies = n_items - texts.names->len};
}

void lt_bws_likeness_clear(lt_bws_likeness *likeness)
{
    for (size_t i = 0; i < likeness->n_items; i++)
        g_array_unref(likeness->profiles[i].words);
    g_free(likeness->profiles);
    g_free(likeness->by_length);
}

size_t lt_bws_shared_limit(const lt_bws_likeness *likeness, uint32_t a, uint32_t b)
{
    bool both_short = likeness->profiles[a].is_short && likeness->profiles[b].is_short;
    return both_short ? likeness->rules->max_shared_short : likeness->rules->max_shared_long;
}

bool lt_bws_too_alike(const lt_bws_likeness *likeness, uint32_t a, uint32_t b)
{
    if (likeness->profiles[a].text == likeness->profiles[b].text)
        return true;
    const GArray *first = likeness->profiles[a].words, *second = likeness->profiles[b].words;
    size_t limit = lt_bws_shared_limit(likeness, a, b), n_shared = 0;
    if (MIN(first->len, second->len) <= limit)
        return false;
    for (size_t i = 0, j = 0; i < first->len && j < second->len && n_shared <= limit;) {
        uint32_t left = g_array_index(first, uint32_t, i), right = g_array_index(second, uint32_t, j);
        n_shared += left == right;
        i += left <= right;
        j += right <= left;
    }
    return n_shared > limit;
}
