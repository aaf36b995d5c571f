#include "utterance/predictions.h"

enum { DECIMALS = 5 };

static lt_json *by_label(const lt_head *head, const float *values)
{
    lt_json *object = json_object_new_object();
    for (size_t i = 0; i < head->count; i++)
        lt_json_set_number(object, head->labels[i], values[i], DECIMALS);
    return object;
}

static lt_json *labels_above(const lt_head *head, const float *outputs, double least_logit)
{
    lt_json *labels = json_object_new_array();
    for (size_t i = 0; i < head->count; i++)
        if (outputs[head->offset + i] > least_logit)
            json_object_array_add(labels, json_object_new_string(head->labels[i]));
    return labels;
}

/* A word takes the label of its first piece. */
static lt_json *tagged_words(const lt_heads *heads, const lt_head *head, const lt_clean *clean, const lt_result *result)
{
    lt_json *words = json_object_new_array();
    const lt_token *tokens = (const lt_token *)result->tokens->data;
    for (size_t first = 0, end; first < result->tokens->len; first = end) {
        for (end = first + 1; end < result->tokens->len && tokens[end].continues;)
            end++;
        lt_span span = {tokens[first].span.start, tokens[end - 1].span.end}, place = lt_clean_locate(clean, span);
        lt_json *word = lt_json_append_object(words);
        lt_json_set(word, "word", json_object_new_string_len(clean->text + span.start, (int)(span.end - span.start)));
        lt_json_set_string(word, "label", head->labels[lt_head_best(head, result->token_outputs + first * heads->n_token_outputs)]);
        lt_json_set_int(word, "start", (int64_t)place.start);
        lt_json_set_int(word, "end", (int64_t)place.end);
    }
    return words;
}

static void add_classes(lt_json *row, const lt_head *head, const float *outputs)
{
    if (head->kind == LT_ONE_LABEL)
        lt_json_set_string(row, head->name, head->labels[lt_head_best(head, outputs)]);
    else
        lt_json_set(row, head->name, labels_above(head, outputs, 0));
    g_autofree float *probabilities = g_new(float, head->count);
    lt_head_predict(head, probabilities, outputs);
    g_autofree char *scores = g_strconcat(head->name, "_scores", NULL), *logits = g_strconcat(head->name, "_logits", NULL);
    lt_json_set(row, scores, by_label(head, probabilities));
    lt_json_set(row, logits, by_label(head, outputs + head->offset));
}

void lt_row_add_predictions(lt_json *row, const lt_predictor *model, const lt_passage *passage, const lt_result *result)
{
    for (const lt_head *head = model->heads->items; head < model->heads->items + model->heads->count; head++) {
        if (!result)
            lt_json_set(row, head->name, NULL);
        else if (head->kind == LT_TOKEN_LABELS)
            lt_json_set(row, head->name, tagged_words(model->heads, head, passage->clean, result));
        else if (head->kind != LT_REGRESSION)
            add_classes(row, head, result->outputs);
        else if (head->count == 1)
            lt_json_set_number(row, head->name, result->outputs[head->offset], DECIMALS);
        else
            lt_json_set(row, head->name, by_label(head, result->outputs + head->offset));
    }
}
