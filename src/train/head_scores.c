#include "train/head_scores.h"

#include "learn/order.h"

#include <math.h>

enum { CHUNK = 1024 };

void lt_answers_clear(lt_answers *answers)
{
    g_free(answers->values);
    g_free(answers->choices);
    g_free(answers->word_values);
}

static size_t count_words(const lt_dataset *dataset)
{
    size_t count = 0;
    for (size_t i = 0; i < dataset->examples->len; i++)
        count += lt_dataset_at(dataset, i)->n_words;
    return count;
}

static void take_answer(const lt_heads *heads, const lt_heads *model_heads, const lt_example *example,
                        const lt_result *result, lt_answers into)
{
    for (const lt_head *head = heads->items; head < heads->items + heads->count; head++) {
        const lt_head *own = lt_heads_find(model_heads, head->name);
        if (head->kind != LT_TOKEN_LABELS) {
            lt_head_predict(own, into.values + head->offset, result->outputs);
            continue;
        }
        for (size_t word = 0, token = 0; word < example->n_words; word++) {
            token = lt_token_of_word(result->tokens, example->words[word], token);
            if (token < result->tokens->len)
                lt_head_predict(own, into.word_values + word * heads->n_token_outputs + head->offset,
                                result->token_outputs + token * model_heads->n_token_outputs);
        }
    }
}

lt_answers lt_dataset_answer(const lt_dataset *dataset, const lt_predictor *model, lt_pool *pool,
                             const lt_observer *observer)
{
    const lt_heads *heads = &dataset->heads;
    size_t total = dataset->examples->len;
    lt_answers answers = {g_new0(float, total * heads->n_outputs + 1), NULL,
                          g_new0(float, count_words(dataset) * heads->n_token_outputs + 1)};
    lt_answers next = answers;
    g_autoptr(lt_inference) inference = lt_inference_new(model, pool);
    g_autofree lt_text *texts = g_new(lt_text, CHUNK);
    for (size_t first = 0; first < total; first += CHUNK) {
        size_t count = MIN(CHUNK, total - first);
        for (size_t i = 0; i < count; i++)
            texts[i] = (lt_text){lt_dataset_at(dataset, first + i)->text,
                                 strlen(lt_dataset_at(dataset, first + i)->text)};
        const lt_result *results = lt_inference_run(inference, texts, count, 0);
        for (size_t i = 0; i < count; i++) {
            const lt_example *example = lt_dataset_at(dataset, first + i);
            take_answer(heads, model->heads, example, &results[i], next);
            next.values += heads->n_outputs;
            next.word_values += example->n_words * heads->n_token_outputs;
        }
        lt_observer_progress(observer, "scoring", (double)(first + count), (double)total, NULL);
    }
    return answers;
}

/* The rows, or words, that have both a label and an answer. */
typedef struct {
    GArray *truth, *outputs, *decisions, *groups, *keys;
    uint64_t n_labelled;
} tally;

typedef struct {
    const lt_dataset *dataset;
    const lt_answers *answers;
    lt_resampling examples;
    lt_output_path path; /* of the output in hand */
    lt_scores *scores;
} scoring;

static tally new_tally(void)
{
    return (tally){.truth = lt_array_new(sizeof(float), NULL),
                   .outputs = lt_array_new(sizeof(float), NULL),
                   .decisions = lt_array_new(sizeof(float), NULL),
                   .groups = lt_array_new(sizeof(size_t), NULL),
                   .keys = lt_array_new(sizeof(uint64_t), NULL)};
}

static void clear_tally(tally *t)
{
    GArray *arrays[] = {t->truth, t->outputs, t->decisions, t->groups, t->keys};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tally, clear_tally)

static void count_in(tally *t, float truth, const float *outputs, size_t width, float decision, size_t group)
{
    t->n_labelled += !isnan(truth);
    if (isnan(truth) || isnan(outputs[0]))
        return;
    g_array_append_vals(t->keys, &(uint64_t){t->n_labelled - 1}, 1);
    g_array_append_val(t->truth, truth);
    g_array_append_vals(t->outputs, outputs, width);
    g_array_append_val(t->decisions, decision);
    g_array_append_val(t->groups, group);
}

static void sum_up(const scoring *s, const tally *t, const lt_head *head)
{
    lt_resampling rows = s->examples;
    rows.n_rows = t->truth->len;
    rows.groups = (size_t *)t->groups->data;
    lt_summary *summary = lt_scores_add(s->scores, s->path, &rows);
    for (size_t i = 0; i < rows.n_rows; i++)
        summary->rows[i].key = g_array_index(t->keys, uint64_t, i);
    lt_predictions predictions = {.n_rows = rows.n_rows,
                                  .n_classes = head->kind == LT_REGRESSION ? 0 : head->count,
                                  .truth = (float *)t->truth->data,
                                  .outputs = (float *)t->outputs->data,
                                  .decisions = (float *)t->decisions->data};
    if (rows.n_rows > 0)
        lt_summarize(summary, &predictions, (const char *const *)head->labels);
}

/* `output` is one of a regression head's, or the first of a one-label head's. */
static void score_rows(const scoring *s, const lt_head *head, size_t output)
{
    g_auto(tally) t = new_tally();
    size_t width = head->kind == LT_REGRESSION ? 1 : head->count;
    for (size_t row = 0; row < s->dataset->examples->len; row++) {
        size_t at = row * s->dataset->heads.n_outputs + output;
        const float *target = lt_dataset_at(s->dataset, row)->targets + output,
                    *values = s->answers->values + at;
        float truth =
            head->kind == LT_REGRESSION || isnan(*target) ? *target : (float)lt_likeliest(target, width);
        count_in(&t, truth, values, width,
                 (float)lt_likeliest(s->answers->choices ? s->answers->choices + at : values, width),
                 s->examples.groups[row]);
    }
    sum_up(s, &t, head);
}

static void score_words(const scoring *s, const lt_head *head, size_t place)
{
    const lt_heads *heads = &s->dataset->heads;
    size_t n_token_heads = lt_heads_count_token_heads(heads);
    g_auto(tally) t = new_tally();
    const float *values = s->answers->word_values + head->offset;
    for (size_t row = 0; row < s->dataset->examples->len; row++) {
        const lt_example *example = lt_dataset_at(s->dataset, row);
        for (size_t word = 0; word < example->n_words; word++, values += heads->n_token_outputs) {
            int tag = example->tags[word * n_token_heads + place];
            count_in(&t, tag < 0 ? NAN : (float)tag, values, head->count,
                     (float)lt_likeliest(values, head->count), s->examples.groups[row]);
        }
    }
    sum_up(s, &t, head);
}

static void score_labels(const scoring *s, const lt_head *head)
{
    size_t n_rows = s->dataset->examples->len, size = n_rows * head->count;
    g_autofree float *truth = g_new(float, size), *scores = g_new(float, size), *choices = g_new(float, size);
    for (size_t i = 0; i < size; i++) {
        size_t row = i / head->count, output = head->offset + i % head->count,
               at = row * s->dataset->heads.n_outputs + output;
        truth[i] = lt_dataset_at(s->dataset, row)->targets[output];
        scores[i] = s->answers->values[at];
        choices[i] = s->answers->choices ? s->answers->choices[at] : scores[i];
    }
    lt_label_predictions predictions = {
        .n_rows = n_rows, .n_labels = head->count, .truth = truth, .scores = scores, .choices = choices};
    lt_summarize_labels(lt_scores_add(s->scores, s->path, &s->examples), &predictions,
                        (const char *const *)head->labels);
}

void lt_dataset_score(const lt_dataset *dataset, const lt_answers *answers, const char *set, uint64_t seed,
                      lt_pool *pool, lt_scores *scores)
{
    size_t count = dataset->examples->len;
    g_autofree const char **people = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        people[i] = lt_dataset_at(dataset, i)->person;
    g_autofree size_t *groups = lt_groups_from_names(people, count);
    scoring s = {.dataset = dataset,
                 .answers = answers,
                 .examples = {.n_rows = count, .groups = groups, .seed = seed, .pool = pool},
                 .scores = scores};
    for (size_t i = 0, place = 0; i < dataset->heads.count; i++) {
        const lt_head *head = &dataset->heads.items[i];
        s.path = (lt_output_path){.set = set, .output = head->name};
        if (head->kind == LT_TOKEN_LABELS)
            score_words(&s, head, place++);
        else if (head->kind == LT_MANY_LABELS)
            score_labels(&s, head);
        else if (head->kind == LT_ONE_LABEL)
            score_rows(&s, head, head->offset);
        for (size_t output = 0; head->kind == LT_REGRESSION && output < head->count; output++) {
            s.path.part = head->count > 1 ? head->labels[output] : NULL;
            score_rows(&s, head, head->offset + output);
        }
    }
}
