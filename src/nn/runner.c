/* Texts are tokenised, then grouped into packs whose activations stay in a core's cache. With enough packs
 * each thread takes its own; with few, the threads share each layer's columns. Where the network has a
 * student, that reads all texts first, and those that are left are packed anew. */
#include "nn/runner.h"

#include "nn/student.h"

enum { PACK_ACTIVATIONS = 160 << 10, TEXTS_PER_TASK = 16, PACKS_PER_PAUSE = 16 };
enum { PACK_GROWTH_FOR_EXITS = 3 }; /* so that enough tokens remain for the upper layers */

/* Tokens [start, end) of a text. */
typedef struct {
    size_t text, start, end;
} window;

/* Some of the texts, and the network that reads them. */
typedef struct {
    const lt_network *network;
    const GArray *texts; /* their indices */
    lt_wants wants;
} stage;

struct lt_runner {
    const lt_model *model;
    lt_pool *pool;
    GPtrArray *passes; /* one for each worker */
    GArray *results;
    GPtrArray *contexts; /* the tokens of each text's context */
    const lt_text *texts;
    lt_wants wants;
    stage stage;       /* that is running */
    GArray *packs;     /* lt_span of its texts */
    size_t first_pack; /* of the loop that is running */
    bool on_caller;    /* that loop runs on the caller's thread alone */
};

static void clear_result(void *data)
{
    lt_result *result = data;
    g_array_unref(result->tokens);
    g_free(result->outputs);
    g_free(result->token_outputs);
    g_free(result->embedding);
    g_free(result->states);
    g_free(result->attention);
}

static void free_context(void *tokens)
{
    if (tokens)
        g_array_unref(tokens);
}

lt_runner *lt_runner_new(const lt_model *model, lt_pool *pool)
{
    lt_runner *runner = g_new(lt_runner, 1);
    *runner = (lt_runner){.model = model,
                          .pool = pool,
                          .passes = g_ptr_array_new_with_free_func((GDestroyNotify)lt_pass_free),
                          .results = g_array_new(FALSE, TRUE, sizeof(lt_result)),
                          .contexts = g_ptr_array_new_with_free_func(free_context),
                          .packs = g_array_new(FALSE, FALSE, sizeof(lt_span))};
    g_array_set_clear_func(runner->results, clear_result);
    for (size_t i = 0; i < lt_pool_size(pool); i++)
        g_ptr_array_add(runner->passes, lt_pass_new(model->network));
    return runner;
}

void lt_runner_free(lt_runner *runner)
{
    g_ptr_array_unref(runner->passes);
    g_array_unref(runner->results);
    g_ptr_array_unref(runner->contexts);
    g_array_unref(runner->packs);
    g_free(runner);
}

void lt_normalize(float *vector, size_t size)
{
    float length = sqrtf(lt_kernels_get()->sum_squares(vector, size));
    for (size_t i = 0; length > 0 && i < size; i++)
        vector[i] /= length;
}

static lt_result *result_at(const lt_runner *runner, size_t index)
{
    return &g_array_index(runner->results, lt_result, index);
}

static size_t text_at(const lt_runner *runner, size_t place)
{
    return g_array_index(runner->stage.texts, size_t, place);
}

static void prepare_texts(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    const lt_runner *runner = data;
    const lt_network *network = runner->model->network;
    size_t hidden = network->encoder.shape.hidden;
    for (size_t i = task * TEXTS_PER_TASK; i < MIN((task + 1) * TEXTS_PER_TASK, runner->results->len); i++) {
        const lt_text *text = &runner->texts[i];
        GArray *tokens = lt_model_tokenize(runner->model, text->text, text->size);
        *result_at(runner, i) = (lt_result){
            .tokens = tokens,
            .outputs = g_new0(float, network->heads.n_outputs),
            .token_outputs = g_new0(float, tokens->len * network->heads.n_token_outputs),
            .embedding = runner->wants & LT_WANT_EMBEDDING ? g_new0(float, hidden) : NULL,
            .states = runner->wants & LT_WANT_STATES ? g_new(float, tokens->len *hidden) : NULL,
        };
        if (text->context)
            runner->contexts->pdata[i] = lt_model_tokenize(runner->model, text->context, text->context_size);
    }
}

static void collect_window(const lt_runner *runner, const lt_pass *pass, size_t index, const window *w)
{
    const lt_network *network = runner->stage.network;
    const lt_encoder_shape *shape = &network->encoder.shape;
    const lt_sequence *sequence = lt_batch_at(&pass->batch, index);
    lt_result *result = result_at(runner, w->text);
    size_t count = w->end - w->start, n_outputs = network->heads.n_outputs,
           per_token = network->heads.n_token_outputs;
    float share = count ? (float)count / (float)result->tokens->len : 1;
    if (result->outputs)
        lt_kernels_get()->add_scaled(result->outputs, pass->outputs + index * n_outputs, share, n_outputs);
    if (result->token_outputs)
        memcpy(result->token_outputs + w->start * per_token,
               pass->token_outputs + (sequence->start + 1) * per_token, count * per_token * sizeof(float));
    if (result->states)
        memcpy(result->states + w->start * shape->hidden,
               pass->states + (sequence->start + 1) * shape->hidden, count * shape->hidden * sizeof(float));
    if (runner->stage.wants & LT_WANT_EMBEDDING)
        lt_kernels_get()->add_scaled(result->embedding, pass->embeddings + index * shape->hidden, share,
                                     shape->hidden);
    if (runner->stage.wants & LT_WANT_EMBEDDING && w->end == result->tokens->len)
        lt_normalize(result->embedding, shape->hidden);
    if (runner->stage.wants & LT_WANT_ATTENTION && w->start == 0) {
        result->attention_length = sequence->length;
        result->attention =
            g_new(float, shape->n_layers * shape->n_heads * sequence->length * sequence->length);
        lt_encoder_copy_attention(&network->encoder, pass->tape, index, result->attention);
    }
}

static void run_windows(const lt_runner *runner, lt_pass *pass, GArray *windows)
{
    lt_network_forward(runner->stage.network, pass, runner->stage.wants);
    for (size_t i = 0; i < windows->len; i++)
        collect_window(runner, pass, i, &g_array_index(windows, window, i));
    lt_batch_reset(&pass->batch);
    g_array_set_size(windows, 0);
}

/* Abandoned work leaves outputs of 0. States and attention would be missing, so those are always finished. */
static bool is_abandoned(const lt_runner *runner)
{
    return !lt_pool_go_on(runner->pool) && !(runner->stage.wants & (LT_WANT_STATES | LT_WANT_ATTENTION));
}

static void run_pack(void *data, size_t pack, size_t worker)
{
    const lt_runner *runner = data;
    lt_pass *pass = runner->passes->pdata[worker];
    lt_span places = g_array_index(runner->packs, lt_span, runner->first_pack + pack);
    size_t max_length = runner->model->network->encoder.shape.max_length;
    g_autoptr(GArray) windows = g_array_new(FALSE, FALSE, sizeof(window));
    for (size_t place = places.start; place < places.end; place++) {
        size_t text = text_at(runner, place);
        const GArray *tokens = result_at(runner, text)->tokens;
        size_t n_windows = lt_model_count_windows(runner->model, tokens->len);
        for (size_t i = 0; i < n_windows; i++) {
            if (i > 0)
                run_windows(runner, pass, windows);
            if (i % PACKS_PER_PAUSE == 1 && runner->on_caller && is_abandoned(runner))
                return;
            window w = {
                .text = text, .start = i * tokens->len / n_windows, .end = (i + 1) * tokens->len / n_windows};
            g_array_append_val(windows, w);
            lt_batch_add(&pass->batch, runner->model->tokenizer, &g_array_index(tokens, lt_token, w.start),
                         w.end - w.start, runner->contexts->pdata[text], max_length);
        }
    }
    run_windows(runner, pass, windows);
}

static size_t length_of(const lt_runner *runner, size_t place)
{
    size_t text = text_at(runner, place);
    const GArray *context = runner->contexts->pdata[text];
    return result_at(runner, text)->tokens->len + 2 + (context ? context->len : 0);
}

/* Packs are alike in size, and as many for each thread, so that none waits at the end of a short run. */
static void group_into_packs(lt_runner *runner)
{
    const lt_network *network = runner->stage.network;
    size_t enough = MAX(96, PACK_ACTIVATIONS / network->encoder.shape.inner);
    if (network->n_exits)
        enough *= PACK_GROWTH_FOR_EXITS;
    size_t n_texts = runner->stage.texts->len, n_threads = lt_pool_size(runner->pool), total = 0;
    for (size_t place = 0; place < n_texts; place++)
        total += length_of(runner, place);
    size_t n_packs = lt_divide_up(total, enough);
    n_packs -= n_packs > n_threads ? n_packs % n_threads : 0;
    g_array_set_size(runner->packs, 0);
    for (size_t pack = 1, start = 0, end = 0, done = 0; pack <= n_packs; pack++, start = end) {
        while (end < n_texts && done + length_of(runner, end) / 2 <= pack * total / n_packs)
            done += length_of(runner, end++);
        if (end > start)
            g_array_append_vals(runner->packs, &(lt_span){start, end}, 1);
    }
}

static void run_stage(lt_runner *runner, stage next)
{
    runner->stage = next;
    group_into_packs(runner);
    size_t n_packs = runner->packs->len, n_threads = lt_pool_size(runner->pool);
    size_t step = lt_pool_pauses(runner->pool) ? n_threads * PACKS_PER_PAUSE : n_packs;
    bool shared = n_packs < n_threads;
    runner->on_caller = shared || n_threads == 1;
    ((lt_pass *)runner->passes->pdata[0])->compute.pool = shared ? runner->pool : NULL;
    for (size_t first = 0; first < n_packs && !is_abandoned(runner); first += step) {
        runner->first_pack = first;
        lt_pool_for(shared ? NULL : runner->pool, MIN(step, n_packs - first), run_pack, runner);
    }
}

/* Only the whole network gives embeddings, states and attention. */
static bool may_ask_student(const lt_network *student, lt_wants wants)
{
    bool needs_whole = wants & LT_WITHOUT_STUDENT || (wants && !(wants & LT_ALLOW_EXITS));
    return student && student->classifier.limits && !needs_whole;
}

/* Leaves in `texts` those that still need the whole network. */
static void ask_student(lt_runner *runner, const lt_network *student, GArray *texts)
{
    run_stage(runner, (stage){student, texts});
    g_array_set_size(texts, 0);
    for (size_t text = 0; text < runner->results->len; text++) {
        lt_result *result = result_at(runner, text);
        bool needs_embedding = runner->wants && lt_heads_find_anything(&student->heads, result->outputs);
        result->by_student = !needs_embedding && lt_student_is_sure(student, result->outputs);
        if (!result->by_student) {
            memset(result->outputs, 0, student->heads.n_outputs * sizeof(float));
            g_array_append_val(texts, text);
        }
    }
}

const lt_result *lt_runner_run(lt_runner *runner, const lt_text *texts, size_t count, lt_wants wants)
{
    runner->texts = texts;
    runner->wants = wants & ~LT_WITHOUT_STUDENT;
    g_array_set_size(runner->results, 0);
    g_array_set_size(runner->results, count);
    g_ptr_array_set_size(runner->contexts, 0);
    g_ptr_array_set_size(runner->contexts, (int)count);
    lt_pool_for(runner->pool, lt_divide_up(count, TEXTS_PER_TASK), prepare_texts, runner);
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t text = 0; text < count; text++)
        g_array_append_val(waiting, text);
    const lt_network *network = runner->model->network;
    if (may_ask_student(network->student, wants))
        ask_student(runner, network->student, waiting);
    run_stage(runner, (stage){.network = network, .texts = waiting, .wants = runner->wants});
    return (const lt_result *)runner->results->data;
}
