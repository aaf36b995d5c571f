#include "nn/heads.h"

#include <math.h>

static const char *const kind_names[] = {"regression", "one_label", "many_labels", "token_labels"};

lt_head *lt_heads_add(lt_heads *heads, const char *name, lt_head_kind kind, const char *const *labels)
{
    heads->items = g_renew(lt_head, heads->items, heads->count + 1);
    lt_head *head = &heads->items[heads->count++];
    size_t *total = kind == LT_TOKEN_LABELS ? &heads->n_token_outputs : &heads->n_outputs;
    const char *own_name[] = {name, NULL};
    *head = (lt_head){g_strdup(name), kind, g_strdupv((char **)(labels ? labels : own_name)),
                      .offset = *total, .weight = 1};
    head->count = g_strv_length(head->labels);
    *total += head->count;
    return head;
}

void lt_heads_copy(lt_heads *copy, const lt_heads *heads)
{
    *copy = (lt_heads){0};
    for (size_t i = 0; i < heads->count; i++) {
        const lt_head *head = &heads->items[i];
        lt_heads_add(copy, head->name, head->kind, (const char *const *)head->labels)->weight = head->weight;
    }
}

void lt_heads_clear(lt_heads *heads)
{
    for (size_t i = 0; i < heads->count; i++) {
        g_free(heads->items[i].name);
        g_strfreev(heads->items[i].labels);
    }
    g_free(heads->items);
    *heads = (lt_heads){0};
}

bool lt_heads_equal(const lt_heads *first, const lt_heads *second)
{
    g_autoptr(lt_json) one = lt_heads_to_json(first), other = lt_heads_to_json(second);
    return json_object_equal(one, other);
}

const lt_head *lt_heads_find(const lt_heads *heads, const char *name)
{
    for (size_t i = 0; i < heads->count; i++)
        if (g_str_equal(heads->items[i].name, name))
            return &heads->items[i];
    return NULL;
}

int lt_head_label(const lt_head *head, const char *label)
{
    for (size_t i = 0; i < head->count; i++)
        if (g_str_equal(head->labels[i], label))
            return (int)i;
    return -1;
}

lt_json *lt_heads_to_json(const lt_heads *heads)
{
    lt_json *array = json_object_new_array();
    for (size_t i = 0; i < heads->count; i++) {
        lt_json *entry = lt_json_append_object(array);
        lt_json_set_string(entry, "name", heads->items[i].name);
        lt_json_set_string(entry, "kind", kind_names[heads->items[i].kind]);
        lt_json *labels = lt_json_set_array(entry, "labels");
        for (char **label = heads->items[i].labels; *label; label++)
            json_object_array_add(labels, json_object_new_string(*label));
    }
    return array;
}

bool lt_heads_from_json(lt_heads *heads, const lt_json *array, GError **error)
{
    for (size_t i = 0; i < lt_json_length(array); i++) {
        const lt_json *entry = json_object_array_get_idx(array, i),
                      *listed = lt_json_get(entry, "labels", json_type_array);
        const char *name = lt_json_get_string(entry, "name", NULL);
        size_t kind = 0, count = lt_json_length(listed);
        while (kind < G_N_ELEMENTS(kind_names) &&
               !g_str_equal(kind_names[kind], lt_json_get_string(entry, "kind", "")))
            kind++;
        g_autofree const char **labels = g_new0(const char *, count + 1);
        bool named = name && count > 0;
        for (size_t label = 0; label < count; label++) {
            labels[label] = json_object_get_string(json_object_array_get_idx(listed, label));
            named &= labels[label] != NULL;
        }
        if (!named || kind == G_N_ELEMENTS(kind_names))
            return lt_fail(error, LT_ERROR_MODEL, "head %zu lacks a name, a known kind or labels", i + 1);
        lt_heads_add(heads, name, kind, labels);
    }
    return true;
}

size_t lt_head_best(const lt_head *head, const float *outputs)
{
    size_t best = 0;
    for (size_t i = 1; i < head->count; i++)
        if (outputs[head->offset + i] > outputs[head->offset + best])
            best = i;
    return best;
}

static double log_sum_exp(const lt_head *head, const float *outputs)
{
    double most = outputs[head->offset + lt_head_best(head, outputs)], total = 0;
    for (size_t i = 0; i < head->count; i++)
        total += exp(outputs[head->offset + i] - most);
    return most + log(total);
}

static bool picks_one(const lt_head *head)
{
    return head->kind == LT_ONE_LABEL || head->kind == LT_TOKEN_LABELS;
}

static double predict_one(const lt_head *head, double output, double log_total)
{
    return picks_one(head)                ? exp(output - log_total)
           : head->kind == LT_MANY_LABELS ? 1 / (1 + exp(-output))
                                          : output;
}

void lt_head_predict(const lt_head *head, float *out, const float *outputs)
{
    double log_total = picks_one(head) ? log_sum_exp(head, outputs) : 0;
    for (size_t i = 0; i < head->count; i++)
        out[i] = (float)predict_one(head, outputs[head->offset + i], log_total);
}

float lt_head_certainty(const lt_head *head, const float *outputs)
{
    return (float)predict_one(head, outputs[head->offset + lt_head_best(head, outputs)],
                              log_sum_exp(head, outputs));
}

float lt_head_doubt(const lt_head *head, const float *outputs)
{
    if (picks_one(head))
        return (float)(1 - predict_one(head, outputs[head->offset], log_sum_exp(head, outputs)));
    return (float)predict_one(head, outputs[head->offset + lt_head_best(head, outputs)], 0);
}

bool lt_heads_find_anything(const lt_heads *heads, const float *outputs)
{
    for (const lt_head *head = heads->items; head < heads->items + heads->count; head++)
        if (head->kind == LT_ONE_LABEL && lt_head_doubt(head, outputs) > LT_SLIGHT_DOUBT)
            return true;
    return false;
}

bool lt_heads_within(const lt_heads *heads, const float *outputs, const float *limits)
{
    for (size_t i = 0; i < heads->count; i++)
        if (!isnan(limits[i]) && lt_head_doubt(&heads->items[i], outputs) > limits[i])
            return false;
    return true;
}

static double head_loss(const lt_head *head, const float *outputs, const float *targets, float *gradient,
                        float scale)
{
    double log_total = picks_one(head) ? log_sum_exp(head, outputs) : 0, loss = 0;
    double share = head->weight / (picks_one(head) ? 1.0 : (double)head->count);
    for (size_t i = head->offset; i < head->offset + head->count; i++) {
        double output = outputs[i], target = targets[i], slope = 0;
        if (!isnan(target)) {
            slope = predict_one(head, output, log_total) - target;
            if (picks_one(head)) {
                loss += target * (log_total - output);
            } else if (head->kind == LT_MANY_LABELS) {
                loss += MAX(output, 0) - output * target + log1p(exp(-fabs(output)));
            } else {
                loss += slope * slope;
                slope *= 2;
            }
        }
        if (gradient)
            gradient[i] = (float)(slope * share * scale);
    }
    return loss * share;
}

double lt_heads_loss(const lt_heads *heads, bool of_token, const float *outputs, const float *targets,
                     float *gradient, float scale)
{
    double loss = 0;
    for (size_t i = 0; i < heads->count; i++)
        if ((heads->items[i].kind == LT_TOKEN_LABELS) == of_token)
            loss += head_loss(&heads->items[i], outputs, targets, gradient, scale);
    return loss;
}

size_t lt_heads_count_token_heads(const lt_heads *heads)
{
    size_t count = 0;
    for (size_t i = 0; i < heads->count; i++)
        count += heads->items[i].kind == LT_TOKEN_LABELS;
    return count;
}
