/* Questions grouped by meaning, and how well the answers to each group tell the outcome.
 * The commonest wording leads a group, and draws in those that mean nearly the same. Unlike k-means, that
 * needs no count of groups, and leaves a scripted interview's questions as they are. */
#include "recipes/alhanai/fitting.h"

#include "jobs/interview/trained/linear.h"
#include "train/metrics.h"

#include <math.h>

enum { MAX_GROUPS = 2000, LEAST_ANSWERS = 4 };
/* A correlation over this many answers counts half. */
static const double DOUBTED_ANSWERS = 10;

typedef struct {
    const float *meaning;
    GArray *responses; /* size_t */
} wording;

static void free_wording(void *data)
{
    g_array_unref(((wording *)data)->responses);
    g_free(data);
}

static int commonest_first(const void *a, const void *b)
{
    return (int)(*(wording *const *)b)->responses->len - (int)(*(wording *const *)a)->responses->len;
}

static GPtrArray *list_wordings(const lt_study *study)
{
    GPtrArray *wordings = g_ptr_array_new_with_free_func(free_wording);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (size_t i = 0, row = 0; i < study->cases->len; i++)
        for (guint k = 0; k < lt_case_at(study, i)->interview->responses->len; k++, row++) {
            const float *meaning = lt_case_at(study, i)->questions[k];
            wording *found = g_hash_table_lookup(known, meaning);
            if (meaning && !found) {
                found = g_memdup2(&(wording){meaning, g_array_new(FALSE, FALSE, sizeof(size_t))},
                                  sizeof(wording));
                g_hash_table_insert(known, (float *)meaning, found);
                g_ptr_array_add(wordings, found);
            }
            if (found)
                g_array_append_val(found->responses, row);
        }
    g_ptr_array_sort(wordings, commonest_first);
    return wordings;
}

static float weigh_group(const GArray *responses, const float *values, const lt_response_labels *labels)
{
    size_t count = responses->len;
    g_autofree float *picked = g_new(float, 3 * count);
    for (size_t i = 0; i < count; i++) {
        size_t row = g_array_index(responses, size_t, i);
        picked[i] = values[row];
        picked[count + i] = labels->targets[row];
        picked[2 * count + i] = labels->weights[row];
    }
    double correlation = lt_correlation(picked, picked + count, picked + 2 * count, count) * (double)count /
                         ((double)count + DOUBTED_ANSWERS);
    return correlation > 0 ? (float)(correlation * correlation) : 0;
}

lt_matrix *lt_questions_fit(const lt_fitting *fitting, double least_similarity, const float *values,
                            const lt_response_labels *labels, GError **error)
{
    g_autoptr(GPtrArray) wordings = list_wordings(fitting->study), members = g_ptr_array_new();
    size_t width = fitting->question_size + 1;
    g_autoptr(lt_matrix) groups = lt_matrix_new(MIN(wordings->len, MAX_GROUPS), width);
    groups->n_rows = 0;
    for (guint i = 0; i < wordings->len; i++) {
        const wording *next = wordings->pdata[i];
        size_t group = lt_question_group(groups, least_similarity, next->meaning);
        if (group < groups->n_rows) {
            g_array_append_vals(members->pdata[group], next->responses->data, next->responses->len);
        } else if (group < MAX_GROUPS) {
            memcpy(groups->values + groups->n_rows++ * width + 1, next->meaning, (width - 1) * sizeof(float));
            g_ptr_array_add(members, next->responses);
        }
    }
    g_autofree size_t *kept = g_new(size_t, groups->n_rows + 1);
    size_t n_kept = 0;
    for (size_t i = 0; i < groups->n_rows; i++) {
        groups->values[i * width] = weigh_group(members->pdata[i], values, labels);
        if (((GArray *)members->pdata[i])->len >= LEAST_ANSWERS)
            kept[n_kept++] = i;
    }
    if (n_kept > 0)
        return lt_matrix_select(groups, kept, n_kept);
    lt_fail(
        error, LT_ERROR_INPUT,
        "the weighted model needs the interviewer's questions, and %s; train the context-free model instead",
        wordings->len ? "none recurs, even in other words" : "these transcripts have none");
    return NULL;
}
