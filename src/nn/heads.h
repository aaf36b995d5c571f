/* What a network predicts: named groups of outputs, each with its loss. Any kind of network can use them. */
#pragma once

#include "base/json.h"

typedef enum { LT_REGRESSION, LT_ONE_LABEL, LT_MANY_LABELS, LT_TOKEN_LABELS } lt_head_kind;

typedef struct {
    char *name;
    lt_head_kind kind;
    char **labels; /* one for each output; ends with NULL */
    size_t count;
    size_t offset; /* among the outputs of a text or, for token labels, of a token */
    float weight;  /* of its loss */
} lt_head;

typedef struct {
    lt_head *items;
    size_t count;
    size_t n_outputs, n_token_outputs;
} lt_heads;

/* Start from a zeroed lt_heads. The result lasts until the next call. A regression head without `labels` has
 * one output, named as the head. */
lt_head *lt_heads_add(lt_heads *heads, const char *name, lt_head_kind kind, const char *const *labels);
void lt_heads_copy(lt_heads *copy, const lt_heads *heads);
void lt_heads_clear(lt_heads *heads);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_heads, lt_heads_clear)

bool lt_heads_equal(const lt_heads *first, const lt_heads *second);
const lt_head *lt_heads_find(const lt_heads *heads, const char *name);
size_t lt_heads_count_token_heads(const lt_heads *heads);
/* The label's index in the head, or -1. */
int lt_head_label(const lt_head *head, const char *label);

lt_json *lt_heads_to_json(const lt_heads *heads);
bool lt_heads_from_json(lt_heads *heads, const lt_json *array, GError **error);

/* The head's values or probabilities [count], from all the outputs of a text or token. */
void lt_head_predict(const lt_head *head, float *out, const float *outputs);
/* The index of its largest output. */
size_t lt_head_best(const lt_head *head, const float *outputs);

/* The probability of the likeliest label, of a head that picks one. */
float lt_head_certainty(const lt_head *head, const float *outputs);
/* How far a head is from finding nothing: the probability of any label but the first, or the largest value.
 */
float lt_head_doubt(const lt_head *head, const float *outputs);
/* Whether a head that picks one label has a doubt above LT_SLIGHT_DOUBT. */
#define LT_SLIGHT_DOUBT 0.1F
bool lt_heads_find_anything(const lt_heads *heads, const float *outputs);
/* Whether each head's doubt is at most its limit; NAN sets none. */
bool lt_heads_within(const lt_heads *heads, const float *outputs, const float *limits);

/* The weighted loss of one text, or of one token: squared error, cross-entropy, or binary cross-entropy, each
 * averaged over a head's outputs. Targets lie as the outputs do; they may be soft, and NAN is a missing one.
 * `gradient` (may be NULL) is set to that of `scale` x the loss. */
double lt_heads_loss(const lt_heads *heads, bool of_token, const float *outputs, const float *targets,
                     float *gradient, float scale);
