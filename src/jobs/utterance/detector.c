#include "jobs/utterance/detector.h"

#include "base/array.h"
#include "base/values.h"

enum { SENTENCES_PER_RUN = 2048 };
enum { N_FIRST_ROUNDS = 2 }; /* in which each sentence is read once */
/* For how many of the writer's sentences a disclosure stays in their context. */
enum { REACH_IN_TEXT = 6, REACH_IN_CONVERSATION = 60 };
/* A suicidal score from which a sentence is remembered as a disclosure. A false one would colour all that
 * follows. */
static const float SURE_DISCLOSURE = 0.7F;

/* A sentence for the model to read. */
typedef struct {
    const lt_utterance *utterance;
    lt_sentence *sentence;
    char *context;
    lt_findings findings;
    float *embedding;
    size_t first_alike; /* the index of the first reading of the same text and context */
} reading;

static char **languages_of(const lt_predictor *model)
{
    const lt_json *listed = lt_json_get(model->config, "languages", json_type_array);
    g_autoptr(GStrvBuilder) codes = g_strv_builder_new();
    for (size_t i = 0; i < lt_json_length(listed); i++)
        if (json_object_is_type(json_object_array_get_idx(listed, i), json_type_string))
            g_strv_builder_add(codes, json_object_get_string(json_object_array_get_idx(listed, i)));
    if (!listed)
        g_strv_builder_add(codes, "en");
    return g_strv_builder_end(codes);
}

static bool student_defers_on_suicide(const lt_predictor *model)
{
    const lt_network *student = model->encoder ? model->encoder->network->student : NULL;
    for (size_t i = 0; student && i <= student->n_exits; i++) {
        const float *limits = lt_network_classifier(student, i)->limits;
        if (limits && (isnan(limits[LT_SUICIDAL]) || limits[LT_SUICIDAL] >= LT_HINT_OF_SUICIDE))
            return false;
    }
    return true;
}

lt_detector *lt_detector_new(const lt_predictor *model, lt_pool *pool, GError **error)
{
    if (!lt_symptom_heads_match(model->heads)) {
        lt_fail(error, LT_ERROR_MODEL,
                "%s: not a symptom model, such as the default or what `lowtide train symptoms` writes",
                model->name);
        return NULL;
    }
    if (!student_defers_on_suicide(model)) {
        lt_fail(error, LT_ERROR_MODEL, "%s/lowtide.json: the student's `suicidal` needs a limit below %g",
                model->name, LT_HINT_OF_SUICIDE);
        return NULL;
    }
    lt_detector detector = {
        .model = model,
        .thresholds = lt_thresholds_read(model->config),
        .abilities = {languages_of(model), lt_symptom_heads_have_kinds(model->heads)},
        .inference = lt_inference_new(model, pool),
    };
    return g_memdup2(&detector, sizeof detector);
}

void lt_detector_free(lt_detector *detector)
{
    g_strfreev(detector->abilities.languages);
    lt_inference_free(detector->inference);
    g_free(detector);
}

bool lt_detector_check(const lt_detector *detector, const lt_detector_choices *choices, GError **error)
{
    g_auto(GStrv) declared = choices->languages ? languages_of(detector->model) : NULL;
    for (char **code = choices->languages; code && *code; code++)
        if (lt_option_choice("languages", *code, (const char *const *)declared, error) < 0)
            return false;
    return true;
}

bool lt_detector_choose(lt_detector *detector, const lt_detector_choices *choices, GError **error)
{
    if (!lt_detector_check(detector, choices, error))
        return false;
    g_strfreev(detector->abilities.languages);
    detector->abilities.languages =
        choices->languages ? g_strdupv(choices->languages) : languages_of(detector->model);
    detector->thresholds.chosen = (float)choices->threshold;
    return true;
}

GHashTable *lt_known_findings_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static float *copy_embedding(const lt_detector *detector, const float *embedding)
{
    return embedding ? g_memdup2(embedding, lt_predictor_embedding_size(detector->model) * sizeof(float))
                     : NULL;
}

static void clear_reading(void *data)
{
    reading *one = data;
    g_free(one->context);
    g_free(one->embedding);
}

/* Takes the context. */
static void add_reading(GArray *readings, const lt_utterance *utterance, lt_sentence *sentence, char *context)
{
    g_array_append_vals(readings,
                        &(reading){.utterance = utterance, .sentence = sentence, .context = context}, 1);
}

static void accept_reading(reading *one)
{
    lt_sentence *sentence = one->sentence;
    g_free(sentence->context);
    g_free(sentence->embedding);
    sentence->context = g_steal_pointer(&one->context);
    sentence->embedding = g_steal_pointer(&one->embedding);
    sentence->findings = one->findings;
}

static lt_text text_of(const reading *one)
{
    return lt_sentence_text(one->utterance, &(lt_sentence){.span = one->sentence->span,
                                                           .size_read = one->sentence->size_read,
                                                           .context = one->context});
}

static char *key_of(const reading *one, lt_wants wants)
{
    lt_text text = text_of(one);
    GString *key = g_string_new_len(text.context, (gssize)text.context_size);
    g_string_append_c(key, wants & LT_WITHOUT_STUDENT ? '\x1F' : '\x1E');
    return g_string_free(g_string_append_len(key, text.text, (gssize)text.size), FALSE);
}

/* The readings that are neither known nor repeated. */
static GPtrArray *find_new(const lt_detector *detector, GArray *readings, lt_wants wants)
{
    GPtrArray *unread = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < readings->len; i++) {
        reading *one = &g_array_index(readings, reading, i);
        g_autofree char *key = key_of(one, wants);
        const lt_findings *known = detector->known && !(wants & LT_WANT_EMBEDDING)
                                       ? g_hash_table_lookup(detector->known, key)
                                       : NULL;
        const reading *first = g_hash_table_lookup(seen, key);
        one->first_alike = first ? first->first_alike : i;
        if (known) {
            one->findings = *known;
        } else if (!first) {
            g_hash_table_insert(seen, g_steal_pointer(&key), one);
            g_ptr_array_add(unread, one);
        }
    }
    return unread;
}

static void run_model(lt_detector *detector, reading **readings, size_t count, lt_wants wants)
{
    g_autofree lt_text *texts = g_new(lt_text, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = text_of(readings[i]);
    const lt_result *results = lt_inference_run(detector->inference, texts, count, wants);
    for (size_t i = 0; i < count; i++) {
        reading *one = readings[i];
        lt_findings_read(&one->findings, detector->model->heads, results[i].outputs);
        one->findings.by_student = results[i].by_student;
        one->embedding = copy_embedding(detector, results[i].embedding);
        if (detector->known)
            g_hash_table_insert(detector->known, key_of(one, wants),
                                g_memdup2(&one->findings, sizeof one->findings));
    }
}

static void read_all(lt_detector *detector, GArray *readings, lt_wants wants)
{
    g_autoptr(GPtrArray) unread = find_new(detector, readings, wants);
    for (size_t first = 0; first < unread->len; first += SENTENCES_PER_RUN)
        run_model(detector, (reading **)unread->pdata + first, MIN(SENTENCES_PER_RUN, unread->len - first),
                  wants);
    LT_FOR_EACH (reading, one, readings) {
        const reading *first = &g_array_index(readings, reading, one->first_alike);
        if (first == one)
            continue;
        one->findings = first->findings;
        one->embedding = copy_embedding(detector, first->embedding);
    }
}

static void plan_first_readings(lt_utterance *utterance, bool of_answers, GArray *readings)
{
    for (lt_sentence *sentence = utterance->sentences;
         sentence < utterance->sentences + utterance->n_sentences; sentence++)
        if (lt_context_holds_question(sentence->context) == of_answers)
            add_reading(readings, utterance, sentence, g_strdup(sentence->context));
}

static void plan_statements(G_GNUC_UNUSED const lt_detector *detector, lt_utterance *utterance,
                            GArray *readings)
{
    plan_first_readings(utterance, false, readings);
}

static void plan_answers(G_GNUC_UNUSED const lt_detector *detector, lt_utterance *utterance, GArray *readings)
{
    plan_first_readings(utterance, true, readings);
}

static bool hints_at_suicide(const lt_detector *detector, const lt_sentence *sentence)
{
    return lt_findings_suicidal_score(&sentence->findings, &detector->thresholds) >= LT_HINT_OF_SUICIDE;
}

static bool discloses(const lt_detector *detector, const lt_sentence *sentence)
{
    return lt_findings_kinds(&sentence->findings, &detector->thresholds) &&
           lt_findings_suicidal_score(&sentence->findings, &detector->thresholds) >= SURE_DISCLOSURE;
}

/* The context for a second reading; NULL if that would bring nothing new. */
static char *wider_context(const lt_detector *detector, const lt_utterance *utterance, size_t index,
                           const char *disclosure)
{
    const lt_sentence *sentence = &utterance->sentences[index], *before = index ? sentence - 1 : NULL;
    bool is_hinted = before && (hints_at_suicide(detector, sentence) || hints_at_suicide(detector, before));
    if (!disclosure && !is_hinted)
        return NULL;
    GString *context = g_string_new(sentence->context);
    if (before && !sentence->context)
        lt_context_add_own(context, utterance->clean->text + before->span.start, before->size_read);
    if (disclosure)
        lt_context_add_disclosure(context, disclosure);
    bool is_new = sentence->findings.by_student || g_strcmp0(context->str, sentence->context) != 0;
    return g_string_free(context, !is_new);
}

static void plan_second_readings(const lt_detector *detector, lt_utterance *utterance, GArray *readings)
{
    lt_disclosure *lasting = utterance->preceding ? utterance->preceding->disclosure : NULL;
    g_autoptr(lt_disclosure) disclosure = lasting ? g_rc_box_acquire(lasting) : lt_disclosure_new();
    for (size_t i = 0; i < utterance->n_sentences; i++) {
        lt_sentence *sentence = &utterance->sentences[i];
        char *wider = wider_context(detector, utterance, i, disclosure->reach ? disclosure->context : NULL);
        utterance->near_disclosure |= disclosure->reach > 0;
        disclosure->reach -= disclosure->reach > 0;
        if (discloses(detector, sentence)) {
            g_free(disclosure->context);
            disclosure->context = lt_context_of_disclosure(
                sentence->context, utterance->clean->text + sentence->span.start, sentence->size_read);
            disclosure->reach = lasting ? REACH_IN_CONVERSATION : REACH_IN_TEXT;
            utterance->near_disclosure = true;
        }
        if (wider)
            add_reading(readings, utterance, sentence, wider);
    }
}

/* Context may clear a sentence, but not one that is urgent by itself. */
static bool keeps_urgency(const lt_detector *detector, const reading *one)
{
    return !lt_findings_urgent(&one->sentence->findings, &detector->thresholds) ||
           lt_findings_urgent(&one->findings, &detector->thresholds);
}

/* A conversation may leave a plain disclosure in doubt. The bare words then decide. */
static void plan_bare_readings(const lt_detector *detector, lt_utterance *utterance, GArray *readings)
{
    if (!utterance->preceding || !utterance->preceding->context)
        return;
    for (size_t i = 0; i < utterance->n_sentences; i++) {
        lt_sentence *sentence = &utterance->sentences[i];
        if (sentence->context && hints_at_suicide(detector, sentence) &&
            !lt_findings_suicidal_language(&sentence->findings, &detector->thresholds))
            add_reading(readings, utterance, sentence, NULL);
    }
}

static bool is_sure_disclosure(const lt_detector *detector, const reading *one)
{
    return lt_findings_suicidal_score(&one->findings, &detector->thresholds) >= SURE_DISCLOSURE;
}

/* Which sentences to read with which context, and which readings then count: without `counts`, all. */
typedef struct {
    void (*plan)(const lt_detector *detector, lt_utterance *utterance, GArray *readings);
    bool (*counts)(const lt_detector *detector, const reading *one);
    lt_wants wants;
} reading_round;

/* A student reads neither an answer, since a bare "yes" can be a disclosure, nor anything near a hint of
 * suicide. */
static const reading_round rounds[] = {
    {plan_statements, NULL, 0},
    {plan_answers, NULL, LT_WITHOUT_STUDENT},
    {plan_second_readings, keeps_urgency, LT_WITHOUT_STUDENT},
    {plan_bare_readings, is_sure_disclosure, LT_WITHOUT_STUDENT},
};

static void run_round(lt_detector *detector, const reading_round *round, lt_utterance *utterances,
                      size_t count, lt_wants wants)
{
    g_autoptr(GArray) readings = lt_array_new(sizeof(reading), clear_reading);
    for (lt_utterance *utterance = utterances; utterance < utterances + count; utterance++) {
        round->plan(detector, utterance, readings);
        if (utterance->quoted)
            round->plan(detector, utterance->quoted, readings);
    }
    read_all(detector, readings, wants | round->wants);
    LT_FOR_EACH (reading, one, readings)
        if (!round->counts || round->counts(detector, one))
            accept_reading(one);
}

static void disown_long_quotations(lt_utterance *utterance)
{
    for (size_t i = 0; utterance && i < utterance->n_sentences; i++)
        if (utterance->sentences[i].in_long_quotation)
            lt_findings_disown(&utterance->sentences[i].findings);
}

void lt_detector_run(lt_detector *detector, lt_utterance *utterances, size_t count, lt_wants wants)
{
    /* What is read again, and so every score, must not depend on a user's threshold. */
    lt_detector as_trained = *detector;
    as_trained.thresholds.chosen = 0;
    size_t n_rounds = detector->abilities.reads_conversations ? G_N_ELEMENTS(rounds) : N_FIRST_ROUNDS;
    for (size_t i = 0; i < n_rounds; i++)
        run_round(&as_trained, &rounds[i], utterances, count, wants);
    for (size_t i = 0; i < count; i++) {
        disown_long_quotations(&utterances[i]);
        disown_long_quotations(utterances[i].quoted);
        lt_utterance_drop_others_talk(&utterances[i], &detector->thresholds);
    }
}
