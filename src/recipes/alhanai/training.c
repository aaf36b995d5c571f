/* From a corpus to a model folder. The scores come from folds of people, and each fold fits everything anew:
 * the embedding, the scaling, the selection and the questions' weights. */
#include "recipes/alhanai/recipes.h"

#include "base/random.h"
#include "jobs/interview/transcriber.h"
#include "learn/order.h"
#include "learn/storage.h"
#include "recipes/alhanai/controls.h"
#include "recipes/alhanai/corpus.h"
#include "recipes/alhanai/fitting.h"

#include "train/verdict.h"

#include <math.h>

enum { LEAST_PEOPLE = 10, LEAST_IN_A_CLASS = 4 };

static bool choose_needs(const lt_train_request *request, const lt_collection *collection,
                         lt_interview_needs *needs, GError **error)
{
    size_t counts[LT_N_PARTS] = {0};
    lt_speech_options speech = lt_corpus_speech_options(request->settings);
    for (guint i = 0; i < collection->interviews->len; i++) {
        for (lt_part part = 0; part < LT_N_PARTS; part++)
            counts[part] += lt_interview_file(collection->interviews->pdata[i], part) != NULL;
        counts[LT_PART_TRANSCRIPT] +=
            lt_interview_needs_transcribing(collection->interviews->pdata[i], &speech);
    }
    needs->hears_whole = g_strcmp0(speech.model, LT_NO_SPEECH_MODEL) == 0;
    const lt_interview_design *design = needs->design = lt_interview_design_find(request->recipe->name);
    bool is_ours = lt_design_has_view(design, LT_VIEW_EVIDENCE),
         needs_voice = lt_design_has_view(design, LT_VIEW_VOICE);
    if (is_ours && lt_setting_flag(request->settings, "embedding"))
        needs->embedding_model = speech.model && !needs->hears_whole ? speech.model : LT_WHISPER_DEFAULT;
    needs->needs_words =
        is_ours ? 2 * counts[LT_PART_TRANSCRIPT] >= collection->interviews->len : !needs_voice;
    const char *sound = is_ours || needs_voice ? lt_setting_text(request->settings, "sound") : "none";
    if (!lt_sound_source_parse(sound, &needs->sound, error))
        return false;
    /* The paper's features are those of the files. Ours need the audio for pauses and rates. */
    size_t n_audio = counts[LT_PART_AUDIO], n_files = counts[LT_PART_COVAREP];
    if (needs->sound == LT_SOUND_ANY)
        needs->sound = n_audio + n_files == 0         ? LT_SOUND_NONE
                       : n_files + !is_ours > n_audio ? LT_SOUND_FILES
                                                      : LT_SOUND_AUDIO;
    size_t n_sounds = needs->sound == LT_SOUND_AUDIO ? n_audio : needs->sound == LT_SOUND_FILES ? n_files : 0;
    if (needs_voice && n_sounds == 0)
        return lt_fail(error, LT_ERROR_INPUT, "%s needs sound, and no interview has %s",
                       request->recipe->name,
                       needs->sound == LT_SOUND_AUDIO   ? "audio"
                       : needs->sound == LT_SOUND_FILES ? "a COVAREP file"
                                                        : "any that --sound allows");
    needs->sound = n_sounds > 0 ? needs->sound : LT_SOUND_NONE;
    if (needs->embedding_model && needs->sound != LT_SOUND_AUDIO)
        return lt_fail(error, LT_ERROR_INPUT, "--embedding needs the interviews' audio");
    bool needs_transcripts = lt_design_has_view(design, LT_VIEW_WORDS) || design->method->weigh;
    return !needs_transcripts || counts[LT_PART_TRANSCRIPT] > 0 ||
           lt_fail(error, LT_ERROR_INPUT, "%s needs transcripts, and no interview has one",
                   request->recipe->name);
}

static lt_outcomes *load_outcomes(const lt_train_request *request, const lt_collection *collection,
                                  GError **error)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func((GDestroyNotify)lt_file_ref_free);
    g_auto(GStrv) paths = lt_setting_list(request->settings, "labels");
    for (char **path = paths; *path; path++)
        g_ptr_array_add(named, lt_file_ref_new(*path, NULL));
    const GPtrArray *tables = named->len ? named : collection->label_tables;
    if (tables->len == 0) {
        lt_fail(error, LT_ERROR_USAGE, "--truth must name a table with each interview's outcome");
        return NULL;
    }
    if (named->len == 0 && tables->len > 1)
        lt_observer_warn(request->observer,
                         "learning from all %u tables of labels; to keep a split apart, name the training "
                         "one with --truth",
                         tables->len);
    return lt_outcomes_load(tables, lt_setting_text(request->settings, "outcome"),
                            lt_setting_text(request->settings, "positive"), &request->read, error);
}

/* Gives the study again with each interview's outcome taken from another. */
static lt_study *shuffle_outcomes(lt_study *study, uint64_t seed)
{
    lt_random random = lt_random_new(seed, 0);
    g_autofree size_t *order = lt_random_permutation(&random, study->cases->len);
    for (guint i = 0; i < study->cases->len; i++)
        ((lt_outcome *)lt_case_at(study, i)->outcome)->target = study->targets[order[i]];
    lt_study *shuffled = lt_study_new(g_ptr_array_ref(study->cases), study->is_binary);
    lt_study_free(study);
    return shuffled;
}

static bool describe_data(const lt_study *study, size_t n_folds, lt_json *record, GError **error)
{
    size_t count = study->cases->len, n_people = lt_groups_count(study->people, count), n_responses = 0,
           n_positive = 0, n_unlike = 0;
    for (size_t i = 0; i < count; i++) {
        n_responses += lt_case_at(study, i)->interview->responses->len;
        n_positive += study->targets[i] > 0;
        n_unlike += study->targets[i] != study->targets[0];
    }
    if (n_people < MAX(LEAST_PEOPLE, n_folds))
        return lt_fail(error, LT_ERROR_INPUT,
                       "there are %zu people, and training needs %d, and one for each of the --folds",
                       n_people, LEAST_PEOPLE);
    if (MIN(n_unlike, study->is_binary ? count - n_unlike : n_unlike) < LEAST_IN_A_CLASS)
        return lt_fail(error, LT_ERROR_INPUT,
                       "nearly everyone has the same outcome; training needs %d or more who differ",
                       LEAST_IN_A_CLASS);
    lt_json *data = lt_json_set_object(record, "data");
    lt_json_set_int(data, "interviews", (int64_t)count);
    lt_json_set_int(data, "people", (int64_t)n_people);
    lt_json_set_int(data, "responses", (int64_t)n_responses);
    if (study->is_binary)
        lt_json_set_int(data, "positive", (int64_t)n_positive);
    return true;
}

typedef struct {
    const lt_interview_design *design;
    lt_fitting fitting;
} trial;

static bool run_fold(void *data, const lt_fold *fold, float *outputs, GError **error)
{
    const trial *t = data;
    g_autoptr(lt_study) part = lt_study_part(t->fitting.study, fold->train, fold->n_train);
    lt_fitting fitting = t->fitting;
    fitting.study = part;
    fitting.observer = NULL;
    g_autoptr(lt_interview_model) model = lt_interview_model_fit(t->design, &fitting, error);
    for (size_t i = 0; model && i < fold->n_test; i++)
        outputs[i] =
            lt_interview_model_predict(model, lt_case_at(t->fitting.study, fold->test[i]), fitting.pool);
    return model;
}

/* What is added to a score for its 80% interval: the errors on held-out people at each end. */
static void add_margins(const lt_study *study, const float *values, lt_json *record)
{
    size_t count = study->cases->len, outer = (count + 1) / 10 - 1;
    g_autofree float *errors = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        errors[i] = study->targets[i] - values[i];
    g_autofree uint32_t *order = lt_order(errors, count);
    lt_json_set_number(record, "margin_below", fminf(errors[order[outer]], 0), 3);
    lt_json_set_number(record, "margin_above", fmaxf(errors[order[count - 1 - outer]], 0), 3);
}

static bool cross_validate(trial *t, size_t n_folds, lt_scores *scores, lt_json *record, GError **error)
{
    const lt_fitting *f = &t->fitting;
    lt_validation validation = {.plan = lt_study_plan(f->study, n_folds, f->seed),
                                .method = run_fold,
                                .data = t,
                                .n_outputs = 1,
                                .observer = f->observer};
    g_autofree float *values = lt_cross_validate(&validation, error);
    if (!values)
        return false;
    lt_study_score(f->study, values, LT_CROSS_VALIDATION, f->seed, f->pool, scores);
    lt_controls_score(NULL, f->study, &validation.plan, f->pool, f->observer, scores);
    lt_scores_store(scores, record);
    if (!f->study->is_binary)
        add_margins(f->study, values, record);
    return true;
}

static bool save(const lt_train_request *request, const trial *t, const char *symptom_model, lt_json *record,
                 GError **error)
{
    const lt_study *study = t->fitting.study;
    g_autoptr(lt_interview_model) model = lt_interview_model_fit(t->design, &t->fitting, error);
    if (!model)
        return false;
    g_autoptr(lt_controls) controls = lt_controls_fit(study);
    g_autofree guint64 *fingerprints = g_new(guint64, study->cases->len);
    g_autofree float *outputs = g_new(float, study->cases->len);
    float lowest = INFINITY;
    for (guint i = 0; i < study->cases->len; i++) {
        outputs[i] = lt_interview_model_predict(model, lt_case_at(study, i), request->pool);
        fingerprints[i] = lt_interview_fingerprint(lt_case_at(study, i)->interview);
        lowest = fminf(lowest, study->targets[i]);
    }
    lt_warn_if_constant(
        request, record,
        &(lt_predictions){.n_rows = study->cases->len, .truth = study->targets, .outputs = outputs});
    lt_json_set_bool(record, "never_negative", lowest >= 0);
    g_autoptr(lt_tensors) tensors = lt_tensors_new();
    lt_stored_add(tensors, "data", "fingerprints", LT_I64, study->cases->len, fingerprints);
    lt_json_set(record, "model", lt_interview_model_save(model, tensors));
    lt_json_set(record, "controls", lt_controls_save(controls, tensors));
    /* A model that is passed on should not tell of its maker's folders and people. */
    const char *private[] = {"labels", "speaker", "interviewer", "transcripts"};
    for (size_t i = 0; i < G_N_ELEMENTS(private); i++)
        json_object_object_del(request->settings, private[i]);
    return lt_folder_save_dependent(request->output, LT_INTERVIEW_KIND, record, tensors, symptom_model,
                                    error);
}

bool lt_interview_train(const lt_train_request *request, lt_json *record, GError **error)
{
    size_t n_folds = lt_setting_count(request->settings, "folds");
    if (n_folds == 1)
        return lt_fail(error, LT_ERROR_USAGE, "--folds takes 0, or 2 or more");
    lt_corpus_request corpus = {.settings = request->settings,
                                .read = request->read,
                                .pool = request->pool,
                                .observer = request->observer};
    g_autoptr(lt_collection) collection =
        lt_collection_find((const char *const *)request->data, &request->read, error);
    if (!collection || !choose_needs(request, collection, &corpus.needs, error))
        return false;
    g_autoptr(lt_outcomes) outcomes = load_outcomes(request, collection, error);
    g_autoptr(lt_interview_encoder) encoder = NULL;
    bool reads = lt_design_needs_encoder(corpus.needs.design) &&
                 (corpus.needs.needs_words || corpus.needs.design->method->weigh);
    if (!outcomes ||
        (reads && !(encoder = lt_interview_encoder_open(lt_setting_text(request->settings, "encoder"),
                                                        LT_INT8, request->pool, request->observer, error))))
        return false;
    corpus.collection = collection;
    corpus.outcomes = outcomes;
    corpus.encoder = encoder;
    g_autoptr(lt_study) study = lt_study_load(&corpus, error);
    if (!study || !describe_data(study, n_folds, record, error))
        return false;
    if (lt_setting_flag(request->settings, "shuffle-labels"))
        study = shuffle_outcomes(study, request->seed);
    lt_json_set_string(record, "sound", lt_sound_names[corpus.needs.sound]);
    lt_json_set_int(record, LT_VOICE_VERSION_KEY, LT_VOICE_VERSION);
    lt_json_set_bool(record, "needs_words", corpus.needs.needs_words);
    lt_json_set_bool(record, "hears_whole", corpus.needs.hears_whole);
    lt_json_set_string(record, "embedding_model", corpus.needs.embedding_model);
    lt_json_set_string(record, "encoder_checksum", encoder ? lt_predictor_checksum(encoder->model) : NULL);
    trial t = {corpus.needs.design,
               {.study = study,
                .settings = request->settings,
                .seed = request->seed,
                .question_size = encoder ? lt_predictor_embedding_size(encoder->model) : 0,
                .pool = request->pool,
                .observer = request->observer,
                .minds_order = corpus.needs.design->method == &lt_sequence_method}};
    lt_scores_store(request->scores, record); /* without folds there are none */
    return (n_folds == 0 || cross_validate(&t, n_folds, request->scores, record, error)) &&
           save(request, &t, encoder ? encoder->model->name : NULL, record, error);
}
