/* A short text is read whole, as a classifier reads it. A longer one, and any for a symptom model, goes
 * sentence by sentence: attention grows with the square of the length. */
#include "jobs/utterance/attention.h"

#include "base/array.h"
#include "learn/order.h"

#include <math.h>

enum { MOST_WHOLE_BYTES = 300, LEAST_WORDS = 3 };

/* One pass over a part of an utterance. */
typedef struct {
    const lt_model *model;
    const lt_clean *clean;
    lt_span span;
    const char *text; /* from the part's start, like the spans of its tokens */
    const lt_result *result;
    const lt_token *tokens;
    size_t n_tokens; /* those that attention is known for */
} pass;

bool lt_attention_check(const lt_predictor *model, GError **error)
{
    return model->encoder || lt_fail(error, LT_ERROR_USAGE,
                                     "%s is no transformer, so it has no attention to show", model->name);
}

static size_t count_parts(const lt_inference *inference, const lt_utterance *utterance)
{
    bool whole =
        utterance->clean->size <= MOST_WHOLE_BYTES && !lt_symptom_heads_match(inference->predictor->heads);
    return whole ? MIN(utterance->n_sentences, 1) : utterance->n_sentences;
}

static pass read_part(lt_inference *inference, const lt_utterance *utterance, size_t index)
{
    pass r = {inference->predictor->encoder, utterance->clean, utterance->sentences[index].span};
    if (count_parts(inference, utterance) == 1)
        r.span.end = utterance->sentences[utterance->n_sentences - 1].span.end;
    r.text = utterance->clean->text + r.span.start;
    r.result =
        lt_inference_run(inference, &(lt_text){r.text, r.span.end - r.span.start}, 1, LT_WANT_ATTENTION);
    r.tokens = (const lt_token *)r.result->tokens->data;
    r.n_tokens = r.result->attention_length - 2;
    return r;
}

/* The paper's equation 3: the last layer's heads added up, and then its columns. */
static float *received_shares(const pass *r)
{
    const lt_encoder_shape *shape = &r->model->network->encoder.shape;
    size_t length = r->result->attention_length, n_rows = shape->n_heads * length;
    const float *last = r->result->attention + (shape->n_layers - 1) * n_rows * length;
    float *shares = g_new0(float, r->n_tokens + 1);
    for (size_t row = 0; row < n_rows; row++)
        for (size_t token = 0; token < r->n_tokens; token++)
            shares[token] += last[row * length + token + 1] / (float)n_rows;
    return shares;
}

/* Byte-level BPE counts the space before a word as part of it. */
static lt_span trimmed(const pass *r, size_t first, size_t last)
{
    lt_span span = {r->tokens[first].span.start, r->tokens[last].span.end};
    while (span.start < span.end && g_ascii_isspace(r->text[span.start]))
        span.start++;
    return span;
}

static bool is_excluded(const pass *r, size_t token)
{
    lt_span span = trimmed(r, token, token);
    return span.start == span.end || (span.end == span.start + 1 && strchr(".,", r->text[span.start]));
}

/* "let ##har ##gic" is one word, and so is "don ' t". A Unigram tokenizer's words run on into their
 * punctuation, which is parted from them here. */
static bool continues_word(const pass *r, size_t token)
{
    const char *at = r->text + r->tokens[token].span.start;
    bool touches = r->tokens[token - 1].span.end == r->tokens[token].span.start;
    bool at_punctuation = at > r->text && g_ascii_ispunct(at[0]) != g_ascii_ispunct(at[-1]);
    return (r->tokens[token].continues && !at_punctuation) ||
           (touches && at[0] == '\'' && g_ascii_isalnum(at[-1]) && g_ascii_isalpha(at[1])) ||
           (touches && at[-1] == '\'' && at - r->text > 1 && g_ascii_isalnum(at[-2]) &&
            g_ascii_isalpha(at[0]));
}

static bool *choose_tokens(const pass *r, const float *shares)
{
    size_t n_words = 0, n_left = r->n_tokens / 2;
    for (size_t i = 0; i < r->span.end - r->span.start; i++)
        n_words += !g_ascii_isspace(r->text[i]) && (i == 0 || g_ascii_isspace(r->text[i - 1]));
    bool *chosen = g_new0(bool, r->n_tokens + 1);
    g_autofree uint32_t *order = lt_order(shares, r->n_tokens);
    for (size_t i = r->n_tokens; n_words >= LEAST_WORDS && i > 0 && n_left > 0; i--) {
        chosen[order[i - 1]] = !is_excluded(r, order[i - 1]);
        n_left -= chosen[order[i - 1]];
    }
    return chosen;
}

static void add_words(GArray *words, const pass *r)
{
    g_autofree float *shares = received_shares(r);
    g_autofree bool *chosen = choose_tokens(r, shares);
    for (size_t first = 0, end = 0; first < r->n_tokens; first = end) {
        double weight = 0;
        bool wanted = false;
        do {
            weight += shares[end];
            wanted |= chosen[end++];
        } while (end < r->n_tokens && continues_word(r, end));
        if (!wanted)
            continue;
        lt_span span = trimmed(r, first, end - 1);
        lt_word_list_add(words, r->clean, (lt_span){r->span.start + span.start, r->span.start + span.end})
            ->weight = weight;
    }
}

static int compare_words(const void *a, const void *b)
{
    const lt_word *first = a, *second = b;
    double gap = second->weight - first->weight;
    gap = gap != 0 ? gap : (double)first->span.start - (double)second->span.start;
    return (gap > 0) - (gap < 0);
}

GArray *lt_attention_words(lt_inference *inference, const lt_utterance *utterance)
{
    GArray *words = lt_word_list_new();
    for (size_t i = 0; i < count_parts(inference, utterance); i++) {
        pass r = read_part(inference, utterance, i);
        add_words(words, &r);
    }
    g_array_sort(words, compare_words);
    return words;
}

static char **list_pieces(const pass *r)
{
    const lt_tokenizer *tokenizer = r->model->tokenizer;
    char **pieces = g_new0(char *, r->n_tokens + 3);
    pieces[0] = g_strdup(lt_tokenizer_piece(tokenizer, lt_tokenizer_open_id(tokenizer)));
    for (size_t i = 0; i < r->n_tokens; i++) {
        lt_span span = trimmed(r, i, i);
        pieces[i + 1] = g_strdup_printf("%s%.*s", r->tokens[i].continues ? "##" : "",
                                        (int)(span.end - span.start), r->text + span.start);
    }
    pieces[r->n_tokens + 1] = g_strdup(lt_tokenizer_piece(tokenizer, lt_tokenizer_close_id(tokenizer)));
    return pieces;
}

static char *encode_weights(const float *weights, size_t count)
{
    g_autofree guchar *bytes = g_malloc(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (guchar)lrintf(255 * sqrtf(CLAMP(weights[i], 0, 1)));
    return g_base64_encode(bytes, count);
}

static void clear_view(void *data)
{
    lt_attention_view *view = data;
    g_free(view->text);
    g_array_unref(view->words);
    g_strfreev(view->pieces);
    g_free(view->weights);
}

GArray *lt_attention_views_new(void)
{
    return lt_array_new(sizeof(lt_attention_view), clear_view);
}

bool lt_attention_add_views(GArray *views, lt_inference *inference, const lt_utterance *utterance,
                            size_t *room_bytes)
{
    for (size_t i = 0; i < count_parts(inference, utterance); i++) {
        pass r = read_part(inference, utterance, i);
        const lt_encoder_shape *shape = &r.model->network->encoder.shape;
        size_t length = r.result->attention_length;
        lt_attention_view view = {
            .text = g_strndup(r.text, r.span.end - r.span.start),
            .words = lt_word_list_new(),
            .pieces = list_pieces(&r),
            .n_layers = shape->n_layers,
            .n_heads = shape->n_heads,
            .weights =
                encode_weights(r.result->attention, shape->n_layers * shape->n_heads * length * length),
        };
        add_words(view.words, &r);
        g_array_sort(view.words, compare_words);
        g_array_append_val(views, view);
        if (strlen(view.weights) > *room_bytes)
            return false;
        *room_bytes -= strlen(view.weights);
    }
    return true;
}
