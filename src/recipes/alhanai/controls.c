#include "recipes/alhanai/controls.h"

#include "jobs/interview/trained/linear.h"
#include "learn/storage.h"

#include <math.h>

enum { INTERVIEWER, GENDER, N_CONTROLS, LEAST_INTERVIEWS_OF_A_WORD = 3 };
static const double WORDS_PENALTY = 0.1, GENDER_PENALTY = 1;

/* Each word once, so that a word's count is of interviews, and a name said in one stays out of the model. */
static char *interviewer_words(const lt_interview *interview)
{
    g_autoptr(lt_vocabulary) seen = lt_vocabulary_new();
    g_autoptr(GString) word = g_string_new(NULL);
    GString *words = g_string_new(NULL);
    for (guint i = 0; i < interview->responses->len; i++)
        for (const char *text = lt_response_at(interview, i)->prompt; text && lt_word_next(&text, word);)
            if (lt_vocabulary_count(seen, lt_vocabulary_add(seen, word->str)) == 1)
                g_string_append_printf(words, "%s ", word->str);
    return g_string_free(words, FALSE);
}

static GStrv list_words(const lt_study *study)
{
    char **texts = g_new0(char *, study->cases->len + 1);
    for (guint i = 0; i < study->cases->len; i++)
        texts[i] = interviewer_words(lt_case_at(study, i)->interview);
    return texts;
}

/* NULL when nobody's is known. */
static lt_matrix *list_genders(const lt_study *study)
{
    g_autoptr(lt_matrix) genders = lt_matrix_new(study->cases->len, 1);
    bool known = false;
    for (guint i = 0; i < study->cases->len; i++)
        known |= !isnan(genders->values[i] = lt_case_at(study, i)->outcome->gender);
    return known ? g_steal_pointer(&genders) : NULL;
}

static lt_learner *fit_one(const lt_study *study, const lt_matrix *features, lt_linear_options options)
{
    lt_examples examples = {.features = features,
                            .targets = study->targets,
                            .n_classes = study->is_binary ? 2 : 0,
                            .weights = study->weights};
    return features ? lt_linear_fit(&examples, options, NULL, NULL) : NULL;
}

lt_controls *lt_controls_fit(const lt_study *study)
{
    lt_controls *controls = g_new0(lt_controls, 1);
    g_auto(GStrv) texts = list_words(study);
    lt_vectorizer_options options = {.tf_idf = true, .min_count = LEAST_INTERVIEWS_OF_A_WORD};
    g_autoptr(lt_matrix) words = NULL;
    controls->words =
        lt_vectorizer_fit((const char *const *)texts, study->cases->len, &options, &words, NULL);
    g_autoptr(lt_matrix) genders = list_genders(study);
    controls->interviewer = fit_one(study, words, (lt_linear_options){WORDS_PENALTY});
    controls->gender = fit_one(study, genders, (lt_linear_options){GENDER_PENALTY, .standardize = true});
    return controls;
}

void lt_controls_free(lt_controls *controls)
{
    g_clear_pointer(&controls->words, lt_vectorizer_free);
    g_clear_pointer(&controls->interviewer, lt_learner_free);
    g_clear_pointer(&controls->gender, lt_learner_free);
    g_free(controls);
}

/* Sets values[n_cases] for one control; NAN where it cannot answer. */
static void predict(const lt_controls *controls, int control, const lt_study *study, float *values)
{
    const lt_learner *learner = control == GENDER ? controls->gender : controls->interviewer;
    g_auto(GStrv) texts = learner && control == INTERVIEWER ? list_words(study) : NULL;
    g_autoptr(lt_matrix) features =
        texts     ? lt_vectorizer_apply(controls->words, (const char *const *)texts, study->cases->len)
        : learner ? list_genders(study)
                  : NULL;
    if (features && lt_matrix_size(features) > 0)
        lt_linear_predict(learner, features, values);
    else
        for (guint i = 0; i < study->cases->len; i++)
            values[i] = NAN;
}

typedef struct {
    const lt_study *study;
    int control;
} trial;

static bool run_fold(void *data, const lt_fold *fold, float *outputs, G_GNUC_UNUSED GError **error)
{
    const trial *t = data;
    g_autoptr(lt_study) train = lt_study_part(t->study, fold->train, fold->n_train),
                        test = lt_study_part(t->study, fold->test, fold->n_test);
    g_autoptr(lt_controls) controls = lt_controls_fit(train);
    predict(controls, t->control, test, outputs);
    return true;
}

/* A control is shown without its classes, and is not paired with a model. */
static void abridge(lt_summary *summary)
{
    g_array_set_size(summary->classes, 0);
    g_clear_pointer(&summary->rows, g_free);
}

void lt_controls_score(const lt_controls *controls, const lt_study *study, const lt_fold_plan *plan,
                       lt_pool *pool, const lt_observer *observer, lt_scores *scores)
{
    static const char *const names[N_CONTROLS] = {"interviewer_only", "gender_only"};
    static const char *const needs[N_CONTROLS] = {"transcripts with the interviewer's words",
                                                  "a `gender` column"};
    for (int control = 0; control < N_CONTROLS; control++) {
        lt_validation validation = {
            .plan = *plan, .method = run_fold, .data = &(trial){study, control}, .n_outputs = 1};
        g_autofree float *values =
            controls ? g_new(float, study->cases->len) : lt_cross_validate(&validation, NULL);
        if (controls)
            predict(controls, control, study, values);
        bool answered = values;
        for (guint i = 0; answered && i < study->cases->len; i++)
            answered = !isnan(values[i]);
        if (answered)
            abridge(
                lt_study_score(study, values, (lt_output_path){names[control]}, plan->seed, pool, scores));
        else
            lt_observer_warn(observer, "there is no %s control: it needs %s, and enough people",
                             names[control], needs[control]);
    }
}

lt_json *lt_controls_save(const lt_controls *controls, lt_tensors *tensors)
{
    lt_json *saved = json_object_new_object();
    if (controls->interviewer) {
        lt_json_set(saved, "words", lt_vectorizer_save(controls->words, tensors, "controls.words"));
        lt_json_set(saved, "interviewer",
                    lt_learner_save(controls->interviewer, tensors, "controls.interviewer"));
    }
    if (controls->gender)
        lt_json_set(saved, "gender", lt_learner_save(controls->gender, tensors, "controls.gender"));
    return saved;
}

lt_controls *lt_controls_load(const lt_json *saved, const lt_tensors *tensors, GError **error)
{
    g_autoptr(lt_controls) c = g_new0(lt_controls, 1);
    const lt_json *interviewer = lt_json_get(saved, "interviewer", json_type_object),
                  *gender = lt_json_get(saved, "gender", json_type_object);
    if (interviewer &&
        !((c->words = lt_vectorizer_load(json_object_object_get(saved, "words"), tensors, "controls.words",
                                         error)) &&
          (c->interviewer = lt_learner_load(interviewer, tensors, "controls.interviewer", error))))
        return NULL;
    if (gender && !(c->gender = lt_learner_load(gender, tensors, "controls.gender", error)))
        return NULL;
    bool agree = (!interviewer || lt_learner_n_features(c->interviewer) ==
                                      lt_vocabulary_size(lt_vectorizer_terms(c->words))) &&
                 (!gender || lt_learner_n_features(c->gender) == 1);
    return agree || lt_stored_damaged(error, "controls") ? g_steal_pointer(&c) : NULL;
}
