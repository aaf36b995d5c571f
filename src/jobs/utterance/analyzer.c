#include "jobs/utterance/analyzer.h"

#include "jobs/utterance/attention.h"
#include "jobs/utterance/mentions.h"
#include "jobs/utterance/predictions.h"
#include "record/record.h"

struct lt_analyzer {
    lt_pool *pool;
    lt_detector *detector; /* or NULL */
    GPtrArray *others;     /* lt_inference */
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
        if (!lt_symptom_heads_match(models[i]->heads))
            g_ptr_array_add(analyzer->others, lt_inference_new(models[i], pool));
        else if (!(analyzer->detector = lt_detector_new(models[i], pool, error)))
            return NULL;
        analyzer->english_only |= g_str_equal(lt_json_get_string(models[i]->config, "language", ""), "en");
    }
    return g_steal_pointer(&analyzer);
}

void lt_analyzer_free(lt_analyzer *analyzer)
{
    g_clear_pointer(&analyzer->detector, lt_detector_free);
    g_ptr_array_unref(analyzer->others);
    lt_conversations_free(analyzer->conversations);
    g_free(analyzer);
}

bool lt_analyzer_finds_symptoms(const lt_analyzer *analyzer)
{
    return analyzer->detector != NULL;
}

bool lt_analyzer_check(const lt_analyzer *analyzer, const lt_analyze_options *options, GError **error)
{
    for (size_t i = 0; options->attention && i < analyzer->others->len; i++)
        if (!lt_attention_check(((const lt_inference *)analyzer->others->pdata[i])->predictor, error))
            return false;
    if (analyzer->detector)
        return lt_detector_check(analyzer->detector, &options->detection, error);
    const char *unfit = options->explain                   ? "explain"
                        : options->detection.languages     ? "languages"
                        : options->detection.threshold > 0 ? "threshold"
                                                           : NULL;
    return !unfit || lt_fail_option(error, unfit, "needs a symptom model, such as the default");
}

/* Why a record's words are nobody's that is asked for, or NULL. */
static const char *passed_over(const lt_record *record, const lt_analyze_options *options)
{
    if (lt_record_is_by(record, options->speaker))
        return *record->text || record->heading ? NULL : record->skipped;
    return record->from_assistant ? "assistant" : "another speaker";
}

/* A symptom model also reads what gets no scores, for suicidal language. */
static bool is_read(const lt_analyzer *analyzer, const lt_record *record, const lt_analyze_options *options)
{
    if (passed_over(record, options))
        return record->may_hide_words && analyzer->detector && !options->speaker;
    return !record->skipped || analyzer->detector;
}

/* Why a prepared utterance gets no scores, or NULL. */
static char *skip_reason(const lt_analyzer *analyzer, const lt_record *record, const lt_utterance *utterance,
                         const lt_analyze_options *options)
{
    if (passed_over(record, options))
        return g_strdup(passed_over(record, options));
    if (record->skipped)
        return g_strdup(record->skipped);
    if (utterance->n_sentences == 0)
        return g_strdup(lt_utterance_why_empty(utterance));
    bool minds_language = analyzer->detector || analyzer->english_only;
    return utterance->language && minds_language
               ? g_strdup_printf(LT_UNSUPPORTED_LANGUAGE " (%s)", utterance->language)
               : NULL;
}

static void add_summary(lt_analysis *analysis, lt_conversations *conversations, const lt_record *record,
                        const lt_analyze_options *options)
{
    bool is_turn = analysis->suicide.found || (!record->skipped && !passed_over(record, options));
    if (!record->conversation || !is_turn)
        return;
    lt_verdict verdict = lt_analysis_verdict(analysis);
    lt_conversation_summary summary = lt_conversations_sum_up(conversations, record, &verdict);
    analysis->summary = g_memdup2(&summary, sizeof summary);
}

static lt_analysis *analyze_utterance(const lt_analyzer *analyzer, const lt_analyzer_input *part,
                                      const lt_record *record, const lt_utterance *utterance)
{
    lt_analysis *analysis = lt_analysis_new(record);
    analysis->skipped = skip_reason(analyzer, record, utterance, part->options);
    if (!analyzer->detector)
        return analysis;
    analyzer->detector->thresholds.chosen = (float)part->options->detection.threshold;
    lt_analysis_add_findings(analysis, analyzer->detector, utterance, part->options->explain);
    add_summary(analysis, part->conversations, record, part->options);
    return analysis;
}

/* Other models read each text whole. */
static void add_predictions(lt_inference *inference, lt_analysis *const *analyses,
                            const lt_utterance *utterances, size_t count)
{
    size_t n_texts = 0;
    g_autofree lt_text *texts = g_new(lt_text, count);
    for (size_t i = 0; i < count; i++)
        if (!analyses[i]->skipped)
            texts[n_texts++] = (lt_text){utterances[i].clean->text, utterances[i].clean->size};
    const lt_result *result = lt_inference_run(inference, texts, n_texts, 0);
    for (size_t i = 0; i < count; i++)
        lt_analysis_add_prediction(analyses[i], inference->predictor, &utterances[i],
                                   analyses[i]->skipped ? NULL : result++);
}

static void add_attention(const lt_analyzer *analyzer, lt_analysis *analysis, const lt_utterance *utterance)
{
    bool skipped = analysis->skipped;
    if (analyzer->detector)
        lt_analysis_add_attention(analysis, "symptoms",
                                  skipped ? NULL
                                          : lt_attention_words(analyzer->detector->inference, utterance));
    for (size_t i = 0; i < analyzer->others->len; i++) {
        lt_inference *inference = analyzer->others->pdata[i];
        if (inference->predictor->encoder)
            lt_analysis_add_attention(analysis, inference->predictor->heads->items[0].name,
                                      skipped ? NULL : lt_attention_words(inference, utterance));
    }
}

/* The utterances of every part in a row, ready for the models. `precedings` has room for what they follow. */
static GArray *prepare_utterances(const lt_analyzer *analyzer, const lt_analyzer_input *parts, size_t n_parts,
                                  GArray *precedings)
{
    GArray *utterances = g_array_new(FALSE, FALSE, sizeof(lt_utterance));
    g_array_set_clear_func(utterances, (GDestroyNotify)lt_utterance_clear);
    for (const lt_analyzer_input *part = parts; part < parts + n_parts; part++)
        for (size_t i = 0; i < part->count; i++) {
            const lt_record *record = part->records[i];
            lt_preceding *preceding = &g_array_index(precedings, lt_preceding, utterances->len);
            if (analyzer->detector)
                *preceding = lt_conversations_follow(part->conversations, record);
            lt_utterance utterance = {.record = is_read(analyzer, record, part->options) ? record : NULL,
                                      .preceding = preceding,
                                      .languages = (const char *const *)part->options->detection.languages,
                                      .as_given = !analyzer->detector};
            g_array_append_val(utterances, utterance);
        }
    lt_utterances_prepare((lt_utterance *)utterances->data, utterances->len,
                          analyzer->detector ? &analyzer->detector->abilities : NULL, analyzer->pool);
    return utterances;
}

void lt_analyzer_run_all(lt_analyzer *analyzer, const lt_analyzer_input *parts, size_t n_parts)
{
    g_autoptr(GArray) precedings = g_array_new(FALSE, TRUE, sizeof(lt_preceding));
    g_array_set_clear_func(precedings, (GDestroyNotify)lt_preceding_clear);
    for (size_t i = 0; i < n_parts; i++)
        g_array_set_size(precedings, precedings->len + parts[i].count);
    g_autoptr(GArray) prepared = prepare_utterances(analyzer, parts, n_parts, precedings);
    lt_utterance *utterances = (lt_utterance *)prepared->data;
    if (analyzer->detector)
        lt_detector_run(analyzer->detector, utterances, prepared->len, 0);

    g_autofree lt_analysis **analyses = g_new(lt_analysis *, prepared->len);
    size_t count = 0;
    for (const lt_analyzer_input *part = parts; part < parts + n_parts; part++)
        for (size_t i = 0; i < part->count; i++, count++) {
            analyses[count] = analyze_utterance(analyzer, part, part->records[i], &utterances[count]);
            g_ptr_array_add(part->analyses, analyses[count]);
            if (part->options->attention)
                add_attention(analyzer, analyses[count], &utterances[count]);
        }
    for (size_t i = 0; i < analyzer->others->len; i++)
        add_predictions(analyzer->others->pdata[i], analyses, utterances, count);
}

GPtrArray *lt_analyzer_run(lt_analyzer *analyzer, lt_record *const *records, size_t count,
                           const lt_analyze_options *options)
{
    lt_analyzer_input input = {.records = records,
                               .count = count,
                               .options = options,
                               .conversations = analyzer->conversations,
                               .analyses = lt_analysis_list_new()};
    lt_analyzer_run_all(analyzer, &input, 1);
    return input.analyses;
}

lt_analysis *lt_analyzer_recall(lt_analyzer *analyzer, const lt_record *record,
                                const lt_analyze_options *options, const lt_verdict *verdict)
{
    lt_analysis *analysis = lt_analysis_from_verdict(record, verdict);
    analysis->skipped = g_strdup(passed_over(record, options));
    if (!analyzer->detector || !record->conversation)
        return analysis;
    g_auto(lt_preceding) preceding = lt_conversations_follow(analyzer->conversations, record);
    if (verdict->near_disclosure) { /* a verdict holds no text, so the disclosure is found again */
        lt_utterance utterance = {.record = record,
                                  .preceding = &preceding,
                                  .languages = (const char *const *)options->detection.languages};
        lt_utterances_prepare(&utterance, 1, &analyzer->detector->abilities, NULL);
        lt_detector_run(analyzer->detector, &utterance, 1, 0);
        lt_utterance_clear(&utterance);
    }
    add_summary(analysis, analyzer->conversations, record, options);
    return analysis;
}
