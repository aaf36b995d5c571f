/* The design is one long row of places, and each four in turn are a question. The row is dealt in blocks: a
 * block is one set's short items, its long items, or all of them, shuffled. The search only swaps places
 * within a block, so the balance and the length rule hold throughout. It anneals away two kinds of fault:
 * items that are too alike, which must all go, and pairs that meet again. */
#include "datasets/bws/design.h"

#include "base/random.h"
#include "datasets/bws/likeness.h"

enum {
    CLASH_COST = 1 << 16, /* more than any number of repeats at one place */
    LEAST_PASSES = 100,
    SMALL_DESIGN_EFFORT = 200000, /* passes times places */
    TRIES_PER_PLACE = 4,
    PATIENCE_SHARE = 5, /* the search gives up when this fraction of its passes has removed no clash */
    ATTEMPTS = 5,
};
static const double start_temperature = 0.35;

typedef struct {
    uint32_t item, set;
    uint32_t block_start, block_size;
} place;

typedef struct {
    const lt_bws_likeness *likeness;
    size_t n_sets, n_places;
    place *places;
    uint32_t *where; /* [item, set]: its place */
    lt_random random;
} layout;

static void deal_block(layout *plan, const uint32_t *items, size_t count, size_t set)
{
    g_autofree size_t *order = lt_random_permutation(&plan->random, count);
    size_t start = plan->n_places;
    for (size_t i = 0; i < count; i++) {
        plan->where[items[order[i]] * plan->n_sets + set] = plan->n_places;
        plan->places[plan->n_places++] =
            (place){.item = items[order[i]], .set = set, .block_start = start, .block_size = count};
    }
}

/* Short blocks fill whole questions. The others may end within one, so they follow each other. */
static void deal(layout *plan, size_t n_items, size_t n_split_sets)
{
    size_t n_short = plan->likeness->n_short;
    const uint32_t *items = plan->likeness->by_length;
    plan->n_places = 0;
    for (size_t set = 0; set < n_split_sets; set++)
        deal_block(plan, items, n_short, set);
    for (size_t set = 0; set < plan->n_sets; set++) {
        size_t first = set < n_split_sets ? n_short : 0;
        deal_block(plan, items + first, n_items - first, set);
    }
}

/* The k-th other place of a question, for k from 1 to 3. */
static uint32_t neighbour(const layout *plan, size_t at, size_t k)
{
    return plan->places[at ^ k].item;
}

/* How often the item at a place meets its three neighbours in its other questions. */
static int count_repeats(const layout *plan, size_t at)
{
    const uint32_t *others = &plan->where[plan->places[at].item * plan->n_sets];
    uint32_t a = neighbour(plan, at, 1), b = neighbour(plan, at, 2), c = neighbour(plan, at, 3);
    int count = 0;
    for (size_t set = 0; set < plan->n_sets; set++)
        for (size_t k = 1; k < LT_BWS_TUPLE && others[set] != at; k++) {
            uint32_t met = neighbour(plan, others[set], k);
            count += (met == a) + (met == b) + (met == c);
        }
    return count;
}

static int cost_at(const layout *plan, size_t at)
{
    int cost = count_repeats(plan, at);
    for (size_t k = 1; k < LT_BWS_TUPLE; k++)
        cost += CLASH_COST * lt_bws_too_alike(plan->likeness, plan->places[at].item, neighbour(plan, at, k));
    return cost;
}

static void swap_places(layout *plan, size_t first, size_t second)
{
    place *a = &plan->places[first], *b = &plan->places[second];
    uint32_t item = a->item;
    a->item = b->item;
    b->item = item;
    plan->where[a->item * plan->n_sets + a->set] = first;
    plan->where[b->item * plan->n_sets + b->set] = second;
}

static void mend_place(layout *plan, size_t at, size_t n_tries, double temperature)
{
    const place *own = &plan->places[at];
    int cost = cost_at(plan, at);
    for (size_t i = 0; i < MIN(n_tries, own->block_size) && cost > 0; i++) {
        size_t other = own->block_start + lt_random_below(&plan->random, own->block_size);
        if (other / LT_BWS_TUPLE == at / LT_BWS_TUPLE)
            continue;
        double allowed =
            cost + cost_at(plan, other) - temperature * log(1 - lt_random_uniform(&plan->random));
        swap_places(plan, at, other);
        int new_cost = cost_at(plan, at);
        if (new_cost <= allowed && new_cost + cost_at(plan, other) <= allowed)
            return;
        swap_places(plan, at, other);
    }
}

/* Lists the places with a fault, and returns the number of clashes among them. */
static size_t find_faults(const layout *plan, GArray *faults)
{
    size_t n_clashes = 0;
    g_array_set_size(faults, 0);
    for (size_t at = 0; at < plan->n_places; at++) {
        int cost = cost_at(plan, at);
        n_clashes += cost / CLASH_COST;
        if (cost > 0)
            g_array_append_val(faults, at);
    }
    return n_clashes;
}

/* Whether it removed every clash. */
static bool search(layout *plan)
{
    g_autoptr(GArray) faults = g_array_new(FALSE, FALSE, sizeof(size_t));
    size_t n_passes = MAX(LEAST_PASSES, SMALL_DESIGN_EFFORT / plan->n_places);
    size_t fewest_clashes = SIZE_MAX, last_gain = 0;
    for (size_t pass = 0;; pass++) {
        size_t n_clashes = find_faults(plan, faults);
        if (n_clashes < fewest_clashes) {
            fewest_clashes = n_clashes;
            last_gain = pass;
        }
        bool spent = n_clashes > 0 ? pass - last_gain > n_passes / PATIENCE_SHARE : pass >= n_passes;
        if (faults->len == 0 || spent)
            return n_clashes == 0;
        double temperature = start_temperature * fmax(0, 1 - (double)pass / (double)n_passes);
        for (size_t i = 0; i < faults->len; i++)
            mend_place(plan, g_array_index(faults, size_t, i), TRIES_PER_PLACE * plan->n_places / faults->len,
                       temperature);
    }
}

static lt_bws_question question_at(const layout *plan, size_t index)
{
    const place *first = &plan->places[index * LT_BWS_TUPLE];
    return (lt_bws_question){{first[0].item, first[1].item, first[2].item, first[3].item}, first->set};
}

static bool repeats_a_question(const layout *plan)
{
    size_t n_questions = plan->n_places / LT_BWS_TUPLE;
    g_autofree lt_bws_key *keys = g_new(lt_bws_key, n_questions);
    for (size_t i = 0; i < n_questions; i++) {
        lt_bws_question question = question_at(plan, i);
        keys[i] = lt_bws_key_of(question.items);
    }
    qsort(keys, n_questions, sizeof *keys, lt_bws_key_compare);
    for (size_t i = 1; i < n_questions; i++)
        if (lt_bws_key_compare(&keys[i - 1], &keys[i]) == 0)
            return true;
    return false;
}

/* Blames the item with the most clashes left. */
static bool fail_on_clash(const layout *plan, const lt_bws_study *study, GError **error)
{
    g_autofree size_t *n_clashes = g_new0(size_t, study->items->len);
    uint32_t worst = 0, partner = 0;
    for (size_t at = 0; at < plan->n_places; at++)
        for (size_t k = 1; k < LT_BWS_TUPLE; k++) {
            uint32_t item = plan->places[at].item, other = neighbour(plan, at, k);
            if (lt_bws_too_alike(plan->likeness, item, other) && ++n_clashes[item] >= n_clashes[worst]) {
                worst = item;
                partner = other;
            }
        }
    size_t line = lt_bws_item_at(study, worst)->line;
    if (plan->likeness->profiles[worst].text == plan->likeness->profiles[partner].text)
        return lt_fail(error, LT_ERROR_INPUT,
                       "no design was found with four different texts in each question; remove the copies of "
                       "the text on line %zu",
                       line);
    return lt_fail(
        error, LT_ERROR_INPUT,
        "no design was found in which two items of a question share at most %zu words (the item on "
        "line %zu is the hardest to place); raise --shared-words, or give it `none`",
        lt_bws_shared_limit(plan->likeness, worst, partner), line);
}

/* In order of set, and at random within a set and within a question. */
static void add_questions(layout *plan, lt_bws_study *study)
{
    size_t n_questions = plan->n_places / LT_BWS_TUPLE;
    g_autofree size_t *order = lt_random_permutation(&plan->random, n_questions);
    for (size_t set = 0; set < plan->n_sets; set++) {
        g_autofree char *name = g_strdup_printf("%zu", set + 1);
        lt_numbering_add(&study->sets, name);
        for (size_t i = 0; i < n_questions; i++) {
            lt_bws_question dealt = question_at(plan, order[i]), question = dealt;
            if (dealt.set != set)
                continue;
            g_autofree size_t *places = lt_random_permutation(&plan->random, LT_BWS_TUPLE);
            for (size_t k = 0; k < LT_BWS_TUPLE; k++)
                question.items[k] = dealt.items[places[k]];
            g_array_append_val(study->questions, question);
        }
    }
}

static bool check_sizes(size_t n_items, size_t n_appearances, GError **error)
{
    if (n_appearances < 1 || n_appearances > LT_BWS_MAX_APPEARANCES)
        return lt_fail(error, LT_ERROR_USAGE, "--appearances must be from 1 to %d", LT_BWS_MAX_APPEARANCES);
    if (n_items < LT_BWS_TUPLE)
        return lt_fail(error, LT_ERROR_INPUT, "a question needs four items, and there are only %zu", n_items);
    if (n_items * n_appearances > LT_BWS_MAX_PLACES)
        return lt_fail(error, LT_ERROR_INPUT, "items times --appearances may be at most %d; take a sample",
                       LT_BWS_MAX_PLACES);
    if (n_items * n_appearances % LT_BWS_TUPLE != 0)
        return lt_fail(
            error, LT_ERROR_INPUT,
            "%zu items cannot each appear exactly %zu times in questions of four; remove %zu, or make "
            "--appearances a multiple of %d",
            n_items, n_appearances, n_items % LT_BWS_TUPLE, n_items % 2 ? LT_BWS_TUPLE : 2);
    return true;
}

static void warn_of_weaknesses(const layout *plan, size_t n_split_sets, const lt_observer *observer)
{
    if (n_split_sets == plan->n_sets && plan->n_places > LT_BWS_TUPLE)
        lt_observer_warn(observer, "short and long items never meet, so their scores will not compare; "
                                   "leave out --mixed-sets to tie them together");
    size_t n_repeating = 0;
    for (size_t at = 0; at < plan->n_places; at += LT_BWS_TUPLE)
        n_repeating += count_repeats(plan, at) || count_repeats(plan, at + 1) || count_repeats(plan, at + 2);
    if (n_repeating > 0)
        lt_observer_warn(observer, "with so few items, %zu of the %zu questions hold a pair that meets again",
                         n_repeating, plan->n_places / LT_BWS_TUPLE);
    if (plan->likeness->n_copies > 0)
        lt_observer_warn(observer,
                         "items that repeat an earlier text, and never share a question with it: %zu",
                         plan->likeness->n_copies);
}

bool lt_bws_design(lt_bws_study *study, const lt_bws_rules *rules, const lt_observer *observer,
                   GError **error)
{
    size_t n_items = study->items->len, n_sets = rules->n_appearances;
    if (!check_sizes(n_items, n_sets, error))
        return false;
    size_t n_split_sets = n_sets - MIN(rules->n_mixed_sets, n_sets);
    if (n_split_sets > 0 && n_items > LT_BWS_TUPLE && n_items < (size_t)2 * LT_BWS_TUPLE)
        return lt_fail(error, LT_ERROR_INPUT,
                       "--mixed-sets needs four short and four long items; leave it out");
    g_auto(lt_bws_likeness) likeness = lt_bws_likeness_of(study, rules);
    g_autofree place *places = g_new(place, n_items * n_sets);
    g_autofree uint32_t *where = g_new(uint32_t, n_items * n_sets);
    layout plan = {.likeness = &likeness,
                   .n_sets = n_sets,
                   .places = places,
                   .where = where,
                   .random = lt_random_new(rules->seed, 0)};
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        deal(&plan, n_items, n_split_sets);
        if (!search(&plan))
            return fail_on_clash(&plan, study, error);
        if (!repeats_a_question(&plan)) {
            warn_of_weaknesses(&plan, n_split_sets, observer);
            add_questions(&plan, study);
            return true;
        }
    }
    return lt_fail(error, LT_ERROR_INPUT,
                   "no design was found in which no question comes twice; add items or lower --appearances");
}
