#include "recipes/alhanai/fitting.h"

enum { DOC2VEC_WINDOW = 3, DOC2VEC_MIN_COUNT = 3 };

static bool fit_doc2vec(lt_response_view *view, const lt_fitting *fitting, GError **error)
{
    view->with_questions = lt_setting_flag(fitting->settings, "with-questions");
    g_autoptr(lt_documents) documents = lt_documents_new();
    for (guint i = 0; i < fitting->study->cases->len; i++) {
        const lt_interview *interview = lt_case_at(fitting->study, i)->interview;
        for (guint k = 0; interview->has_words && k < interview->responses->len; k++) {
            g_autofree char *text = lt_response_view_document(view, lt_response_at(interview, k));
            lt_documents_add(documents, text);
        }
    }
    lt_word2vec_options options = {.dim = lt_setting_count(fitting->settings, "dimensions"),
                                   .window = DOC2VEC_WINDOW,
                                   .min_count = DOC2VEC_MIN_COUNT,
                                   .n_epochs = lt_setting_count(fitting->settings, "doc2vec-epochs"),
                                   .seed = fitting->seed,
                                   .observer = fitting->observer};
    view->doc2vec = lt_doc2vec_fit(documents, &options, fitting->pool, error);
    return view->doc2vec;
}

static size_t count_responses(const lt_study *study)
{
    size_t count = 0;
    for (guint i = 0; i < study->cases->len; i++)
        count += lt_case_at(study, i)->interview->responses->len;
    return count;
}

/* Sets `rows` to those of every response of the study, in order. */
static lt_response_view *fit_view(lt_response_view_kind kind, const lt_fitting *fitting, lt_matrix **rows,
                                  GError **error)
{
    g_autoptr(lt_response_view) view = g_new0(lt_response_view, 1);
    view->kind = kind;
    for (guint i = 0; kind == LT_VIEW_EVIDENCE && i < fitting->study->cases->len; i++)
        view->embedding_size =
            MAX(view->embedding_size, lt_case_at(fitting->study, i)->interview->embedding_size);
    if (kind == LT_VIEW_WORDS && !fit_doc2vec(view, fitting, error))
        return NULL;
    view->width = lt_response_view_n_features(view);
    view->columns = g_new(int32_t, view->width);
    for (size_t j = 0; j < view->width; j++)
        view->columns[j] = (int32_t)j;
    g_autoptr(lt_matrix) features = lt_matrix_new(count_responses(fitting->study), view->width);
    for (size_t i = 0, row = 0; i < fitting->study->cases->len; i++) {
        lt_response_view_describe(view, lt_case_at(fitting->study, i), features->values + row * view->width,
                                  fitting->pool);
        row += lt_case_at(fitting->study, i)->interview->responses->len;
    }
    view->scaler = lt_scaler_fit(features);
    g_autoptr(lt_matrix) all = kind == LT_VIEW_VOICE ? lt_response_view_standardize(view, features) : NULL;
    if (all && !lt_response_view_select(view, all, fitting, error))
        return NULL;
    *rows = lt_response_view_standardize(view, features);
    return g_steal_pointer(&view);
}

lt_response_labels lt_response_labels_of(const lt_study *study, lt_response_view_kind kind)
{
    size_t count = count_responses(study), row = 0;
    lt_response_labels labels = {
        .targets = g_new(float, count), .weights = g_new(float, count), .people = g_new(size_t, count)};
    for (guint i = 0; i < study->cases->len; i++) {
        const lt_interview *interview = lt_case_at(study, i)->interview;
        float share = (float)count / (float)study->cases->len / (float)interview->responses->len;
        for (guint k = 0; k < interview->responses->len; k++, row++) {
            labels.targets[row] = study->targets[i];
            labels.weights[row] = lt_response_view_sees(kind, interview) ? study->weights[i] * share : 0;
            labels.people[row] = study->people[i];
        }
    }
    return labels;
}

void lt_response_labels_clear(lt_response_labels *labels)
{
    g_free(labels->targets);
    g_free(labels->weights);
    g_free(labels->people);
}

static lt_method_fit *fit_of(const lt_interview_method *method)
{
    if (method == &lt_sequence_method)
        return lt_sequence_fit;
    if (method == &lt_pooled_method)
        return lt_pooled_fit;
    return method == &lt_weighted_method ? lt_weighted_fit : lt_context_free_fit;
}

lt_interview_model *lt_interview_model_fit(const lt_interview_design *design, const lt_fitting *fitting,
                                           GError **error)
{
    g_autoptr(lt_interview_model) model = g_new(lt_interview_model, 1);
    *model = (lt_interview_model){design, fitting->study->is_binary};
    g_auto(lt_model_inputs) inputs = {0};
    for (size_t i = 0; i < design->n_branches; i++)
        if (!(model->branches[i].view = fit_view(design->views[i], fitting, &inputs.rows[i], error)))
            return NULL;
    return fit_of(design->method)(model, &inputs, fitting, error) ? g_steal_pointer(&model) : NULL;
}
