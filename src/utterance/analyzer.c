#include "utterance/analyzer.h"

#include "utterance/attention.h"
#include "utterance/conversations.h"
#include "utterance/predictions.h"

struct lt_analyzer {
    lt_pool *pool;
    lt_finder *finder; /* or NULL */
    GPtrArray *others; /* lt_inference */
    bool english_only;
    lt_conversations *conversations;
};

static bool claim_names(GHashTable *taken, const lt_predictor *model, GError **error)
{
    if (model->heads->count == 0)
        return lt_fail(error, LT_ERROR_MODEL,
                       "%s has no head to score with; `lowtide embed` and `lowtide train --base` can use it",
                       model->name);
    for (size_t i = 0; i < model->heads->count; i++)
        if (!g_hash_table_add(taken, model->heads->items[i].name))
            return lt_fail(error, LT_ERROR_USAGE, "%s: its output `%s` would take the place of another",
                           model->name, model->heads->items[i].name);
    if ((lt_symptom_heads_match(model->heads) || lt_predictor_names_symptoms(model)) &&
        !g_hash_table_add(taken, "labels"))
        return lt_fail(error, LT_ERROR_USAGE, "%s: its output `labels` would take the place of another",
                       model->name);
    return true;
}

lt_analyzer *lt_analyzer_new(const lt_predictor *const *models, size_t n_models, lt_pool *pool,
                             GError **error)
{
    g_autoptr(lt_analyzer) analyzer = g_new(lt_analyzer, 1);
    *analyzer = (lt_analyzer){pool, NULL, g_ptr_array_new_with_free_func((GDestroyNotify)lt_inference_free),
                              false, lt_conversations_new()};
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < n_models; i++) {
        if (!claim_names(taken, models[i], error))
            return NULL;
        if (lt_symptom_heads_match(models[i]->heads))
            analyzer->finder = lt_finder_new(models[i], pool, NULL);
        else
            g_ptr_array_add(analyzer->others, lt_inference_new(models[i], pool));
        analyzer->english_only |= g_str_equal(lt_json_get_string(models[i]->config, "language", ""), "en");
    }
    return g_steal_pointer(&analyzer);
}

void lt_analyzer_free(lt_analyzer *analyzer)
{
    g_clear_pointer(&analyzer->finder, lt_finder_free);
    g_ptr_array_unref(analyzer->others);
    lt_conversations_free(analyzer->conversations);
    g_free(analyzer);
}

bool lt_analyzer_finds_symptoms(const lt_analyzer *analyzer)
{
    return analyzer->finder != NULL;
}

void lt_analyzer_forget(lt_analyzer *analyzer)
{
    lt_conversations_free(analyzer->conversations);
    analyzer->conversations = lt_conversations_new();
}

void lt_row_add_record(lt_json *row, const lt_record *record)
{
    if (record->id)
        lt_json_set(row, "id", json_object_get(record->id));
    const char *const members[][2] = {{"person", record->person},
                                      {"conversation", record->conversation},
                                      {"speaker", record->speaker},
                                      {"text", record->text}};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        if (members[i][1])
            lt_json_set_string(row, members[i][0], members[i][1]);
}

bool lt_record_is_by(const lt_record *record, const char *speaker)
{
    const char *name = record->speaker ? record->speaker : record->person;
    if (record->from_assistant || !speaker || !name)
        return !record->from_assistant && !speaker;
    g_autofree char *found = g_utf8_casefold(name, -1), *wanted = g_utf8_casefold(speaker, -1);
    return g_str_equal(found, wanted);
}

/* Why a record's words are not read at all, or NULL. */
static const char *passed_over(const lt_record *record, const lt_analyze_options *options)
{
    if (!lt_record_is_by(record, options->speaker))
        return record->from_assistant ? "assistant" : "another speaker";
    return record->skipped;
}

/* Why a prepared passage gets no scores, or NULL. */
static char *skip_reason(const lt_analyzer *analyzer, const lt_record *record, const lt_passage *passage,
                         const lt_analyze_options *options)
{
    if (!passage->record)
        return g_strdup(passed_over(record, options));
    if (passage->n_sentences == 0)
        return g_strdup(lt_record_why_empty(record));
    return passage->language && analyzer->english_only
               ? g_strdup_printf("not English (%s)", passage->language)
               : NULL;
}

static void add_symptoms(lt_analyzer *analyzer, lt_json *row, const lt_passage *passage, bool skipped,
                         bool explain)
{
    lt_verdict verdict = skipped ? lt_row_add_no_findings(row, analyzer->finder, passage)
                                 : lt_row_add_findings(row, analyzer->finder, passage, explain);
    if (passage->record && passage->record->conversation)
        lt_json_set(row, "summary",
                    lt_conversations_sum_up(analyzer->conversations, passage->record, &verdict));
}

/* Other models read each text whole. */
static void add_predictions(lt_inference *inference, lt_json *rows, const lt_passage *passages,
                            char *const *skipped)
{
    size_t count = lt_json_length(rows), n_texts = 0;
    g_autofree lt_text *texts = g_new(lt_text, count);
    for (size_t i = 0; i < count; i++)
        if (!skipped[i])
            texts[n_texts++] = (lt_text){passages[i].clean->text, passages[i].clean->size};
    const lt_result *result = lt_inference_run(inference, texts, n_texts, 0);
    for (size_t i = 0; i < count; i++)
        lt_row_add_predictions(json_object_array_get_idx(rows, i), inference->predictor, &passages[i],
                               skipped[i] ? NULL : result++);
}

static void add_attention(const lt_analyzer *analyzer, lt_json *row, const lt_passage *passage, bool skipped)
{
    lt_json *by_model = lt_json_set_object(row, "attention");
    if (analyzer->finder)
        lt_json_set(by_model, "symptoms",
                    skipped ? NULL : lt_attention_words(analyzer->finder->inference, passage));
    for (size_t i = 0; i < analyzer->others->len; i++) {
        lt_inference *inference = analyzer->others->pdata[i];
        if (inference->predictor->encoder)
            lt_json_set(by_model, inference->predictor->heads->items[0].name,
                        skipped ? NULL : lt_attention_words(inference, passage));
    }
}

lt_json *lt_analyzer_run(lt_analyzer *analyzer, lt_record *const *records, size_t count,
                         const lt_analyze_options *options)
{
    g_autofree lt_passage *passages = g_new0(lt_passage, count);
    g_autoptr(GPtrArray) turns = g_ptr_array_new_with_free_func(g_free),
                         skipped = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(turns, analyzer->finder ? lt_conversations_follow(analyzer->conversations, records[i])
                                                : NULL);
        passages[i] = (lt_passage){passed_over(records[i], options) ? NULL : records[i], turns->pdata[i]};
    }
    lt_passages_prepare(passages, count, analyzer->pool);
    if (analyzer->finder)
        lt_finder_run(analyzer->finder, passages, count, 0);

    lt_json *rows = json_object_new_array_ext((int)count + 1);
    for (size_t i = 0; i < count; i++) {
        lt_json *row = lt_json_append_object(rows);
        lt_row_add_record(row, records[i]);
        g_ptr_array_add(skipped, skip_reason(analyzer, records[i], &passages[i], options));
        if (skipped->pdata[i])
            lt_json_set_string(row, "skipped", skipped->pdata[i]);
        if (analyzer->finder)
            add_symptoms(analyzer, row, &passages[i], skipped->pdata[i], options->explain);
    }
    for (size_t i = 0; i < analyzer->others->len; i++)
        add_predictions(analyzer->others->pdata[i], rows, passages, (char **)skipped->pdata);
    for (size_t i = 0; options->attention && i < count; i++)
        add_attention(analyzer, json_object_array_get_idx(rows, i), &passages[i], skipped->pdata[i]);
    for (size_t i = 0; i < count; i++)
        lt_passage_clear(&passages[i]);
    lt_conversations_prune(analyzer->conversations);
    return rows;
}
