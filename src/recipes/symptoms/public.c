#include "recipes/symptoms/public.h"

#include "base/random.h"
#include "io/stream.h"
#include "jobs/utterance/context.h"
#include "text/clean.h"
#include "text/sentences.h"

enum { KEY_LENGTH = 12, LEAST_UNLABELLED_BYTES = 8, MOST_UNLABELLED_WORDS = 48 };

typedef struct {
    bool labelled;
    char text[];
} public_text;

GHashTable *lt_public_texts_load(char *const *paths, const lt_observer *observer, GError **error)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (; *paths; paths++) {
        g_autoptr(GPtrArray) records =
            lt_records_load(*paths, &(lt_read_options){.keep_fields = true, .observer = observer}, error);
        if (!records)
            return NULL;
        for (size_t i = 0; i < records->len; i++) {
            const char *text = g_strstrip(((lt_record *)records->pdata[i])->text);
            char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
            key[KEY_LENGTH] = '\0';
            public_text *entry = g_malloc0(sizeof *entry + strlen(text) + 1);
            memcpy(entry->text, text, strlen(text) + 1);
            g_hash_table_insert(texts, key, entry);
        }
    }
    return g_steal_pointer(&texts);
}

const char *lt_public_text_find(GHashTable *public_texts, const lt_record *record, lt_span *sentence,
                                GError **error)
{
    public_text *entry =
        public_texts ? g_hash_table_lookup(public_texts, lt_record_field(record, "sha256")) : NULL;
    double start, end;
    if (!lt_record_number(record, "start", &start, error) || !lt_record_number(record, "end", &end, error))
        return NULL;
    if (!entry || !(start >= 0 && start < end && end <= (double)g_utf8_strlen(entry->text, -1))) {
        lt_fail_at(error, record->file, record->line,
                   "the row points to a text that is in none of the --public files");
        return NULL;
    }
    entry->labelled = true;
    *sentence = (lt_span){g_utf8_offset_to_pointer(entry->text, (long)start) - entry->text,
                          g_utf8_offset_to_pointer(entry->text, (long)end) - entry->text};
    return entry->text;
}

typedef struct {
    const char *text;
    lt_span span;
    lt_span before; /* the sentence before it; empty for a text's first */
} public_sentence;

static GArray *unlabelled_sentences(GHashTable *public_texts, GHashTable *among)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(among), (GCompareFunc)g_strcmp0);
    GArray *sentences = g_array_new(FALSE, FALSE, sizeof(public_sentence));
    for (GList *key = keys; key; key = key->next) {
        const public_text *known = g_hash_table_lookup(public_texts, key->data),
                          *entry = g_hash_table_lookup(among, key->data);
        if (known && known->labelled)
            continue;
        g_autoptr(GArray) spans = lt_sentences_split(entry->text, strlen(entry->text), MOST_UNLABELLED_WORDS);
        public_sentence sentence = {entry->text};
        for (size_t i = 0; i < spans->len; i++, sentence.before = sentence.span) {
            sentence.span = g_array_index(spans, lt_span, i);
            if (sentence.span.end - sentence.span.start >= LEAST_UNLABELLED_BYTES)
                g_array_append_val(sentences, sentence);
        }
    }
    return sentences;
}

static char *copy_span(const char *text, lt_span span)
{
    return g_strndup(text + span.start, span.end - span.start);
}

void lt_public_texts_add_unlabelled(GHashTable *public_texts, GHashTable *among, lt_dataset *dataset,
                                    size_t count, uint64_t seed)
{
    g_autoptr(GArray) sentences = unlabelled_sentences(public_texts, among);
    lt_random random = lt_random_new(seed, 0);
    g_autofree size_t *order = lt_random_permutation(&random, sentences->len);
    for (size_t i = 0; i < MIN(count, sentences->len); i++) {
        const public_sentence *sentence = &g_array_index(sentences, public_sentence, order[i]);
        g_autofree char *text = copy_span(sentence->text, sentence->span),
                        *before = copy_span(sentence->text, sentence->before);
        lt_example *example = lt_dataset_add(dataset, text);
        if (i % 2 && *before) {
            g_autoptr(lt_clean) clean = lt_clean_new(before, NULL, 0);
            GString *context = g_string_new(NULL);
            lt_context_add_own(context, clean->text, clean->size);
            example->context = g_string_free(context, FALSE);
            example->context_optional = true;
        }
    }
}
