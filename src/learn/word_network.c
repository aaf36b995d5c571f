/* Threads that share the weights without locks never give the same result twice. Here one thread takes all
 * the steps, in order, while another plans the next lot: thinning, windows and negatives. Knowing its steps
 * ahead, the first can prefetch their rows. */
#include "learn/word_network.h"

#include "base/memory.h"

enum {
    N_TARGETS = 6,
    PIECE_WORDS = 1000,
    STEPS_PER_PLAN = 16384,
    MAX_VECTORS = LT_WORD2VEC_MAX_DIM / LT_LANES
};
static const double first_word_rate = 0.05, first_document_rate = 0.025;
static const double last_rate = 1e-4, common_share = 1e-3, negative_power = 0.75;

/* Vose's method. `stay` starts as each word's chance times the number of words. */
static void build_aliases(lt_word_odds *odds, size_t n_words)
{
    g_autofree uint32_t *waiting =
        g_new(uint32_t, n_words); /* light words from the front, heavy from the back */
    size_t n_light = 0, first_heavy = n_words;
    for (size_t word = 0; word < n_words; word++)
        waiting[odds[word].stay < 1 ? n_light++ : --first_heavy] = odds[word].alias = word;
    while (n_light > 0 && first_heavy < n_words) {
        uint32_t light = waiting[--n_light], heavy = waiting[first_heavy];
        odds[light].alias = heavy;
        odds[heavy].stay -= 1 - odds[light].stay;
        if (odds[heavy].stay < 1)
            waiting[n_light++] = waiting[first_heavy++];
    }
}

lt_word_network *lt_word_network_new(const lt_word2vec_options *options, const float *counts, size_t n_words)
{
    lt_word_network *network = g_new(lt_word_network, 1);
    *network = (lt_word_network){
        .options = *options, .n_words = n_words, .n_vectors = lt_divide_up(options->dim, LT_LANES)};
    network->inputs = (lt_lanes *)lt_floats_new(2 * n_words * network->n_vectors * LT_LANES);
    network->outputs = network->inputs + n_words * network->n_vectors;
    network->counts = g_memdup2(counts, n_words * sizeof(float));
    network->odds = g_new(lt_word_odds, n_words);
    double total = 0, powered_total = 0;
    for (size_t word = 0; word < n_words; word++) {
        total += counts[word];
        powered_total += pow(counts[word], negative_power);
    }
    for (size_t word = 0; word < n_words; word++) {
        double rarity = common_share * total / counts[word];
        network->odds[word] = (lt_word_odds){sqrt(rarity) + rarity,
                                             pow(counts[word], negative_power) / powered_total * n_words};
    }
    build_aliases(network->odds, n_words);
    return network;
}

void lt_word_network_free(lt_word_network *network)
{
    if (!network)
        return;
    g_free(network->inputs);
    g_free(network->counts);
    g_free(network->odds);
    g_free(network);
}

/* The inputs are words[first, end) of the plan, without `centre`. */
typedef struct {
    uint32_t targets[N_TARGETS]; /* the true word, then the negatives */
    uint32_t first, end, centre, document;
    float rate;
} step;

typedef struct {
    _Alignas(64) step *steps;
    uint32_t *words;
    size_t n_steps, n_words;
    double progress;
} plan;

typedef struct {
    const lt_word_network *network;
    const lt_numbered_text *text;
    lt_lanes *documents; /* NULL for word2vec */
    bool learns_words;
    size_t ready; /* the plan being carried out */
    plan plans[2];
    /* What the planner writes keeps to cache lines of its own. */
    _Alignas(64) lt_random random;
    size_t epoch, document, position;
} trainer;

static void add_step(trainer *t, plan *p, step next)
{
    next.targets[0] = p->words[next.centre];
    for (size_t i = 1; i < N_TARGETS; i++) {
        uint64_t bits = lt_random_next(&t->random);
        uint32_t word = (bits >> 32) * t->network->n_words >> 32;
        const lt_word_odds *odds = &t->network->odds[word];
        uint32_t choices[] = {odds->alias, word};
        next.targets[i] = choices[(float)(bits & 0xFFFFFF) * 0x1p-24F < odds->stay];
    }
    p->steps[p->n_steps++] = next;
}

static void plan_piece(trainer *t, plan *p, size_t end)
{
    const lt_word2vec_options *options = &t->network->options;
    size_t first = p->n_words;
    for (; t->position < end; t->position++) {
        uint32_t word = p->words[p->n_words] = t->text->words[t->position];
        p->n_words += lt_random_uniform(&t->random) < t->network->odds[word].keep;
    }
    double first_rate = t->documents ? first_document_rate : first_word_rate;
    float rate = first_rate + (last_rate - first_rate) * p->progress;
    for (size_t centre = first; centre < p->n_words; centre++) {
        size_t reach = 1 + lt_random_below(&t->random, options->window);
        size_t from = centre - MIN(reach, centre - first), to = MIN(centre + reach + 1, p->n_words);
        step next = {.first = from, .end = to, .centre = centre, .document = t->document, .rate = rate};
        if (!options->skip_gram && (t->documents || to - from > 1))
            add_step(t, p, next);
        for (size_t other = from; other < to && options->skip_gram; other++) {
            next.first = other;
            next.end = other + 1;
            if (other != centre)
                add_step(t, p, next);
        }
    }
}

static void make_plan(trainer *t, plan *p)
{
    const size_t *starts = t->text->starts, n_epochs = t->network->options.n_epochs;
    p->n_steps = p->n_words = 0;
    while (t->epoch < n_epochs && MAX(p->n_steps, p->n_words) < STEPS_PER_PLAN) {
        p->progress = (t->epoch + (double)t->position / starts[t->text->n_documents]) / n_epochs;
        plan_piece(t, p, MIN(t->position + PIECE_WORDS, starts[t->document + 1]));
        if (t->position == starts[t->document + 1] && ++t->document == t->text->n_documents) {
            t->epoch++;
            t->document = t->position = 0;
        }
    }
}

LT_INLINE void add_row(lt_lanes *to, const lt_lanes *from, size_t n)
{
#pragma GCC unroll 8
    for (size_t v = 0; v < n; v++)
        to[v] += from[v];
}

/* Sets `error` to the change for each input vector, and changes the output vectors. */
LT_INLINE void learn_targets(const trainer *t, const step *s, const lt_lanes *hidden, lt_lanes *error,
                             size_t n)
{
    lt_lanes *rows[N_TARGETS], odds_against = {0};
    const lt_lanes truth = {1};
#pragma GCC unroll 8
    for (size_t i = 0; i < N_TARGETS; i++) {
        rows[i] = t->network->outputs + s->targets[i] * n;
        lt_lanes lane = {0};
        lane[i] = -1;
        odds_against += lane * lt_lanes_dot(hidden, rows[i], n);
    }
    lt_lanes_exp(&odds_against);
    lt_lanes slopes = s->rate * (truth - 1 / (1 + odds_against));
#pragma GCC unroll 8
    for (size_t i = 0; i < N_TARGETS; i++) {
        if (i > 0 && rows[i] == rows[0])
            continue;
        lt_lanes_add_scaled(error, slopes[i], rows[i], n);
        if (t->learns_words)
            lt_lanes_add_scaled(rows[i], slopes[i], hidden, n);
    }
}

LT_INLINE void take_step(const trainer *t, const uint32_t *words, const step *s, size_t n, lt_lanes *hidden,
                         lt_lanes *error)
{
    lt_lanes *inputs = t->network->inputs, *document = t->documents ? t->documents + s->document * n : NULL;
    float share = 1.0F / (s->end - s->first - !t->network->options.skip_gram + (document != NULL));
#pragma GCC unroll 8
    for (size_t v = 0; v < n; v++)
        hidden[v] = error[v] = (lt_lanes){0};
    for (size_t at = s->first; at < s->end; at++)
        if (at != s->centre)
            lt_lanes_add_scaled(hidden, share, inputs + words[at] * n, n);
    if (document)
        lt_lanes_add_scaled(hidden, share, document, n);
    learn_targets(t, s, hidden, error, n);
    if (document)
        add_row(document, error, n);
    for (size_t at = s->first; at < s->end && t->learns_words; at++)
        if (at != s->centre)
            add_row(inputs + words[at] * n, error, n);
}

LT_INLINE void take_steps(const trainer *t, const plan *p, size_t n, lt_lanes *hidden, lt_lanes *error)
{
    for (size_t index = 0; index < p->n_steps; index++) {
        const step *coming = &p->steps[MIN(index + 2, p->n_steps - 1)];
        for (size_t i = 0; i < N_TARGETS; i++)
#pragma GCC unroll 8
            for (size_t v = 0; v < n; v++)
                __builtin_prefetch(t->network->outputs + coming->targets[i] * n + v);
        take_step(t, p->words, &p->steps[index], n, hidden, error);
    }
}

LT_VECTORISED_WIDE static void carry_out(const trainer *t, const plan *p)
{
    /* With the usual 100 dimensions known to the compiler, both rows stay in registers. */
    enum { USUAL = 7 };
    if (t->network->n_vectors == USUAL) {
        lt_lanes hidden[USUAL], error[USUAL];
        take_steps(t, p, USUAL, hidden, error);
    } else {
        _Alignas(64) lt_lanes hidden[MAX_VECTORS], error[MAX_VECTORS];
        take_steps(t, p, t->network->n_vectors, hidden, error);
    }
}

static void plan_or_carry_out(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    trainer *t = data;
    if (task == 0)
        carry_out(t, &t->plans[t->ready]);
    else
        make_plan(t, &t->plans[1 - t->ready]);
}

static void run(trainer *t, const lt_observer *observer, lt_pool *pool)
{
    const lt_word2vec_options *options = &t->network->options;
    size_t n_words = t->text->starts[t->text->n_documents];
    size_t steps_per_word = options->skip_gram ? 2 * options->window : 1;
    size_t room = MIN(n_words * options->n_epochs, STEPS_PER_PLAN + PIECE_WORDS) * steps_per_word;
    g_autofree step *steps = g_new(step, 2 * room);
    g_autofree uint32_t *words = g_new(uint32_t, 2 * room);
    t->plans[0] = (plan){steps, words};
    t->plans[1] = (plan){steps + room, words + room};
    do {
        lt_pool_for(pool, 2, plan_or_carry_out, t);
        t->ready = 1 - t->ready;
        lt_observer_progress(observer, "Learning word vectors", t->plans[t->ready].progress * 0.999, 1, NULL);
    } while (t->plans[t->ready].n_words > 0);
    lt_observer_progress(observer, "Learning word vectors", 1, 1, NULL);
}

static void randomize(lt_lanes *rows, size_t n_rows, const lt_word_network *network, lt_random *random)
{
    for (size_t i = 0; i < n_rows; i++)
        for (size_t j = 0; j < network->options.dim; j++)
            ((float *)(rows + i * network->n_vectors))[j] =
                (2 * lt_random_uniform(random) - 1) / network->options.dim;
}

void lt_word_network_train(lt_word_network *network, const lt_numbered_text *text, bool by_document,
                           lt_pool *pool)
{
    g_autofree float *documents =
        by_document ? lt_floats_new(text->n_documents * network->n_vectors * LT_LANES) : NULL;
    trainer t = {.network = network,
                 .text = text,
                 .documents = (lt_lanes *)documents,
                 .learns_words = true,
                 .random = lt_random_new(network->options.seed, 0)};
    randomize(network->inputs, network->n_words, network, &t.random);
    randomize(t.documents, by_document ? text->n_documents : 0, network, &t.random);
    run(&t, network->options.observer, pool);
}

void lt_word_network_infer(const lt_word_network *network, const lt_numbered_text *text, uint64_t seed,
                           lt_lanes *vector)
{
    run(&(trainer){.network = network, .text = text, .documents = vector, .random = lt_random_new(seed, 0)},
        NULL, NULL);
}
