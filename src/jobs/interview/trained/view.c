#include "jobs/interview/trained/view.h"

#include "learn/storage.h"

#include <math.h>

enum { N_STATISTICS = LT_VOICE_N_PAPER * LT_VOICE_N_STATISTICS };
/* In deviations. The kurtosis of a short response can lie hundreds out. */
static const float FARTHEST = 5;
/* An embedding weighs as much as this many other features, or its hundreds would drown them. */
static const float EMBEDDING_WORTH = 16;

void lt_case_free(lt_case *one)
{
    g_clear_pointer(&one->interview, lt_interview_free);
    g_clear_pointer(&one->symptoms, lt_matrix_free);
    g_free(one->questions);
    g_free(one);
}

void lt_response_view_free(lt_response_view *view)
{
    g_clear_pointer(&view->doc2vec, lt_doc2vec_free);
    g_clear_pointer(&view->scaler, lt_scaler_free);
    g_free(view->columns);
    g_free(view);
}

bool lt_response_view_sees(lt_response_view_kind kind, const lt_interview *interview)
{
    return kind == LT_VIEW_VOICE ? interview->voices != NULL
                                 : kind == LT_VIEW_EVIDENCE || interview->has_words;
}

size_t lt_response_view_n_features(const lt_response_view *view)
{
    return view->kind == LT_VIEW_VOICE   ? N_STATISTICS
           : view->kind == LT_VIEW_WORDS ? lt_doc2vec_dim(view->doc2vec)
                                         : lt_evidence_width() + view->embedding_size;
}

char *lt_response_view_document(const lt_response_view *view, const lt_response *response)
{
    return g_strjoin("\n", view->with_questions && response->prompt ? response->prompt : "", response->text,
                     NULL);
}

static void embed(const lt_response_view *view, const lt_interview *interview, float *out, lt_pool *pool)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < interview->responses->len; i++)
        g_ptr_array_add(texts, lt_response_view_document(view, lt_response_at(interview, i)));
    g_autoptr(lt_matrix) vectors =
        lt_doc2vec_infer(view->doc2vec, (const char *const *)texts->pdata, texts->len, pool);
    memcpy(out, vectors->values, lt_matrix_size(vectors) * sizeof(float));
}

static void describe_evidence(const lt_response_view *view, const lt_case *one, size_t response, float *row)
{
    lt_evidence_row(one, response, row);
    size_t size = view->embedding_size;
    for (size_t i = 0; i < size; i++)
        row[lt_evidence_width() + i] =
            one->interview->embedding_size == size ? one->interview->embeddings[response * size + i] : NAN;
}

void lt_response_view_describe(const lt_response_view *view, const lt_case *one, float *out, lt_pool *pool)
{
    size_t width = lt_response_view_n_features(view), count = one->interview->responses->len;
    if (!lt_response_view_sees(view->kind, one->interview))
        for (size_t i = 0; i < count * width; i++)
            out[i] = NAN;
    else if (view->kind == LT_VIEW_WORDS)
        embed(view, one->interview, out, pool);
    else
        for (size_t i = 0; i < count; i++, out += width)
            if (view->kind == LT_VIEW_VOICE)
                memcpy(out, one->interview->voices[i].statistics, width * sizeof(float));
            else
                describe_evidence(view, one, i, out);
}

static bool is_embedding(const lt_response_view *view, size_t column)
{
    return column >= view->width - view->embedding_size;
}

static float weight_of(const lt_response_view *view, size_t column)
{
    return is_embedding(view, column) ? sqrtf(EMBEDDING_WORTH / (float)view->embedding_size) : 1;
}

lt_matrix *lt_response_view_standardize(const lt_response_view *view, const lt_matrix *features)
{
    g_autoptr(lt_matrix) scaled = lt_scaler_apply(view->scaler, features);
    lt_matrix *rows = lt_matrix_new(features->n_rows, view->width);
    for (size_t i = 0; i < rows->n_rows; i++)
        for (size_t j = 0; j < view->width; j++) {
            size_t from = i * features->n_columns + view->columns[j];
            bool as_it_is = view->kind == LT_VIEW_EVIDENCE && j < LT_N_WORD_EVIDENCE;
            rows->values[i * view->width + j] =
                as_it_is ? features->values[from]
                         : CLAMP(scaled->values[from], -FARTHEST, FARTHEST) * weight_of(view, j);
        }
    return rows;
}

lt_matrix *lt_response_view_apply(const lt_response_view *view, const lt_case *one, lt_pool *pool)
{
    g_autoptr(lt_matrix) features =
        lt_matrix_new(one->interview->responses->len, lt_response_view_n_features(view));
    lt_response_view_describe(view, one, features->values, pool);
    return lt_response_view_standardize(view, features);
}

const char *lt_response_view_family(const lt_response_view *view, size_t column)
{
    if (is_embedding(view, column))
        return "embedding";
    if (view->kind != LT_VIEW_VOICE)
        return view->kind == LT_VIEW_WORDS ? "words" : lt_evidence_family(column);
    return lt_voice_family_names[lt_voice_feature_at(view->columns[column] / LT_VOICE_N_STATISTICS)->family];
}

lt_json *lt_response_view_save(const lt_response_view *view, lt_tensors *tensors, const char *prefix)
{
    g_autofree char *scaler = g_strconcat(prefix, ".scaler", NULL),
                    *doc2vec = g_strconcat(prefix, ".doc2vec", NULL);
    lt_json *saved = json_object_new_object();
    lt_json_set_int(saved, "width", (int64_t)view->width);
    lt_stored_add(tensors, prefix, "columns", LT_I32, view->width, view->columns);
    lt_json_set(saved, "scaler", lt_scaler_save(view->scaler, tensors, scaler));
    if (view->doc2vec) {
        lt_json_set_bool(saved, "with_questions", view->with_questions);
        lt_json_set(saved, "doc2vec", lt_doc2vec_save(view->doc2vec, tensors, doc2vec));
    }
    return saved;
}

lt_response_view *lt_response_view_load(lt_response_view_kind kind, const lt_json *saved,
                                        const lt_tensors *tensors, const char *prefix, GError **error)
{
    g_autofree char *scaler = g_strconcat(prefix, ".scaler", NULL),
                    *doc2vec = g_strconcat(prefix, ".doc2vec", NULL);
    g_autoptr(lt_response_view) view = g_new0(lt_response_view, 1);
    *view = (lt_response_view){kind, lt_json_get_bool(saved, "with_questions", false)};
    if (!lt_stored_size(saved, "width", &view->width, error) ||
        !(view->columns = lt_stored_copy(tensors, prefix, "columns", LT_I32, view->width, error)) ||
        !(view->scaler = lt_scaler_load(json_object_object_get(saved, "scaler"), tensors, scaler, error)) ||
        (kind == LT_VIEW_WORDS && !(view->doc2vec = lt_doc2vec_load(json_object_object_get(saved, "doc2vec"),
                                                                    tensors, doc2vec, error))))
        return NULL;
    if (kind == LT_VIEW_EVIDENCE && view->width > lt_evidence_width())
        view->embedding_size = view->width - lt_evidence_width();
    size_t n_features = lt_response_view_n_features(view);
    bool sound = lt_scaler_n_features(view->scaler) == n_features && view->width > 0 &&
                 (kind == LT_VIEW_VOICE || view->width == n_features);
    for (size_t j = 0; j < view->width; j++)
        sound &=
            kind == LT_VIEW_VOICE ? (size_t)view->columns[j] < n_features : (size_t)view->columns[j] == j;
    return sound || lt_stored_damaged(error, "features") ? g_steal_pointer(&view) : NULL;
}
