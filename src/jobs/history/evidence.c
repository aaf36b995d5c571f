#include "jobs/history/evidence.h"

#include <math.h>

enum { LEAST_HALF_LIFE_DAYS = 14, HALF_LIVES_PER_WINDOW = 6, MAX_SEVERITY = 3 };

/* The constants' names, and what a folder without them was fitted under. */
static const struct {
    const char *name;
    double otherwise;
} level_members[LT_N_LEVEL_CONSTANTS] = {
    {"offset", NAN}, {"per_complaint", NAN}, {"per_tone", NAN}, {"full_intensity", 5}, {"full_words", 1},
};
static const double EVERYDAY_INTENSITY = 2;   /* up to which the level is 0 */
static const double TELLING_COMPLAINT = 0.3;  /* counts in full, however few its words */
static const double UNSURE = 0.2, SURE = 0.8; /* scores of mentions */
/* A doubtful statement of low mood or lost interest allows inference only in the writings that set the level:
 * a long history nearly always has one somewhere. */
static const double DOUBTFUL_CORE = 0.2;
static const double FIRMLY_DENIED = 0.25; /* a present share below which the answer is 0 */
/* A complaint is tempered by intensity, and by how much its symptom tells; a denial is not. */
static const double COMPLAINT_PER_DENIAL = 3;
/* The most telling writings all but decide, so it matters little whether a marginal one counts. */
static const double TELLING_POWER = 4;

int lt_evidence_version(const lt_folder *folder)
{
    bool has_constants = json_object_object_get(folder->config, "level");
    return lt_json_get_number(folder->config, "method_version", has_constants ? 1 : LT_EVIDENCE_VERSION) == 1
               ? 1
               : LT_EVIDENCE_VERSION;
}

bool lt_evidence_constants_read(lt_evidence_constants *constants, const lt_folder *folder, GError **error)
{
    constants->version = lt_evidence_version(folder);
    bool sound = lt_chance_read(&constants->chance, folder->config);
    for (size_t i = 0; i < LT_N_LEVEL_CONSTANTS; i++) {
        constants->level[i] = lt_json_get_number(lt_json_get(folder->config, "level", json_type_object),
                                                 level_members[i].name, level_members[i].otherwise);
        sound &= isfinite(constants->level[i]);
    }
    sound &= constants->level[LT_FULL_INTENSITY] > EVERYDAY_INTENSITY && constants->level[LT_FULL_WORDS] > 0;
    return sound ||
           lt_fail(error, LT_ERROR_MODEL,
                   "%s/lowtide.json: `chance` or `level` is damaged; train the model again", folder->path);
}

void lt_evidence_constants_write(const lt_evidence_constants *constants, lt_json *config)
{
    lt_json_set_int(config, "method_version", constants->version);
    lt_chance_write(&constants->chance, config);
    lt_json *level = lt_json_set_object(config, "level");
    for (size_t i = 0; i < LT_N_LEVEL_CONSTANTS; i++)
        lt_json_set_number(level, level_members[i].name, constants->level[i], 4);
}

static double recency(const lt_window *window, const lt_entry *entry)
{
    double half_life =
        MAX(LEAST_HALF_LIFE_DAYS, (window->until_day - window->since_day) / HALF_LIVES_PER_WINDOW);
    return isnan(entry->day) ? 1 : exp2((entry->day - window->until_day) / half_life);
}

static void pool_signs(lt_evidence *evidence, const lt_window *window)
{
    double sum = 0;
    for (size_t i = 0; i < window->entries->len; i++) {
        const lt_entry *entry = lt_entry_at(window->entries, i);
        double telling =
            MAX(COMPLAINT_PER_DENIAL * entry->scored->signs.complaint, entry->scored->signs.denial);
        evidence->weights[i] =
            (float)(pow(evidence->credits[i] * MAX(telling, 0.01), TELLING_POWER) * recency(window, entry));
        sum += evidence->weights[i];
    }
    for (size_t i = 0; sum > 0 && i < window->entries->len; i++) {
        const lt_scored_writing *scored = lt_entry_at(window->entries, i)->scored;
        const lt_signs *signs = &scored->signs;
        float weight = evidence->weights[i] = (float)(evidence->weights[i] / sum);
        evidence->credit += weight * evidence->credits[i];
        evidence->n_words += weight * (double)scored->n_words;
        evidence->signs.complaint += weight * signs->complaint;
        evidence->signs.denial += weight * signs->denial;
        evidence->signs.peak += weight * signs->peak;
        evidence->signs.tone += weight * signs->tone;
        evidence->signs.core += weight * signs->core;
    }
}

typedef struct {
    double present, denied, severity, by_letter[LT_MAX_ANSWER];
} item_sums;

static void add_mention(lt_item_evidence *item, item_sums *sums, const lt_item_mention *mention,
                        const char *letters, double credit, double newness)
{
    double sureness = credit * lt_ramp(mention->score, UNSURE, SURE), weight = sureness * sureness * newness;
    item->stated |= mention->score >= LT_CONVINCING && credit >= LT_CONVINCING;
    if (mention->stance == LT_DENIED) {
        item->denied = MAX(item->denied, sureness);
        item->denied_in_passing |= mention->score >= LT_CONVINCING;
        sums->denied += weight;
        return;
    }
    item->present = MAX(item->present, sureness);
    sums->present += weight;
    sums->severity += weight * mention->severity;
    if (mention->variant)
        sums->by_letter[strchr(letters, mention->variant) - letters] += weight;
}

static void pool_mentions(lt_evidence *evidence, const lt_window *window, const lt_scale *scale)
{
    g_autofree item_sums *sums = g_new0(item_sums, scale->n_items);
    for (size_t i = 0; i < window->entries->len; i++) {
        const lt_entry *entry = lt_entry_at(window->entries, i);
        const GArray *mentions = entry->scored->mentions;
        for (size_t c = 0; mentions && c < mentions->len; c++) {
            const lt_item_mention *mention = &g_array_index(mentions, lt_item_mention, c);
            add_mention(&evidence->items[mention->item], &sums[mention->item], mention,
                        scale->items[mention->item].variants, evidence->credits[i], recency(window, entry));
        }
    }
    for (size_t i = 0; i < scale->n_items; i++) {
        size_t letter = 0;
        for (size_t other = 1; other < LT_MAX_ANSWER; other++)
            letter = sums[i].by_letter[other] > sums[i].by_letter[letter] ? other : letter;
        evidence->items[i].variant = scale->items[i].variants[letter];
        if (sums[i].present > 0) {
            evidence->items[i].present_share = sums[i].present / (sums[i].present + sums[i].denied);
            evidence->items[i].severity = sums[i].severity / sums[i].present;
        }
    }
}

/* Bodily complaints have many other causes, so they say nothing of the other items. A reply overrules the
 * rest. */
static bool states_core(const lt_evidence *evidence, const lt_window *window, const lt_scale *scale)
{
    size_t n_core = 0, n_ruled_out = 0;
    for (size_t i = 0; i < scale->n_items; i++) {
        bool is_core = scale->items[i].symptoms & (1U << LT_DEPRESSED_MOOD | 1U << LT_ANHEDONIA);
        n_core += is_core;
        n_ruled_out += is_core && evidence->counts.items[i].replied == 0;
    }
    bool is_stated = evidence->credit >= LT_CONVINCING && evidence->signs.core >= DOUBTFUL_CORE;
    for (size_t i = 0; i < window->entries->len; i++)
        is_stated |= evidence->credits[i] >= LT_CONVINCING &&
                     lt_entry_at(window->entries, i)->scored->signs.core >= LT_CONVINCING;
    return is_stated && (n_core == 0 || n_ruled_out < n_core);
}

lt_evidence *lt_evidence_gather(const lt_window *window, const lt_scale *scale,
                                const lt_evidence_constants *constants)
{
    lt_evidence *evidence = g_new0(lt_evidence, 1);
    evidence->version = constants->version;
    evidence->credits = lt_chance_credits(&constants->chance, window);
    if (constants->version > 1)
        lt_counts_take(&evidence->counts, window, scale, evidence->credits);
    evidence->weights = g_new(float, window->entries->len);
    pool_signs(evidence, window);
    pool_mentions(evidence, window, scale);
    evidence->may_infer = constants->version == 1 || states_core(evidence, window, scale);
    return evidence;
}

void lt_evidence_free(lt_evidence *evidence)
{
    g_free(evidence->credits);
    g_free(evidence->weights);
    g_free(evidence);
}

/* From 0 to 1: the share of its range at which a typical item is inferred. */
static double level_of(const lt_evidence *evidence, const double *level)
{
    const lt_signs *signs = &evidence->signs;
    double sum =
        level[LT_OFFSET] + level[LT_PER_COMPLAINT] * signs->complaint + level[LT_PER_TONE] * signs->tone;
    /* One short grumble has the tone of a whole gloomy page, but says far less of the other items. */
    double slight =
        lt_ramp(evidence->n_words, level[LT_FULL_WORDS], 0) * lt_ramp(signs->complaint, TELLING_COMPLAINT, 0);
    double intense = lt_ramp(signs->peak * LT_MAX_INTENSITY, EVERYDAY_INTENSITY, level[LT_FULL_INTENSITY]);
    return evidence->may_infer * evidence->credit * (1 - slight) * intense / (1 + exp(-sum));
}

/* Stating a symptom never gives less than staying silent about it would. */
static double expect_by_severity(const lt_item *item, const lt_item_evidence *found, double level,
                                 bool may_infer)
{
    if ((item->weight == 0 || !may_infer) && !found->stated)
        return 0;
    double inferred = MIN(level, 1), graded = MAX(found->severity / MAX_SEVERITY, inferred);
    return item->most * (inferred + found->present * found->present_share * (graded - inferred) -
                         found->denied * (1 - found->present_share) * inferred);
}

/* -1 where no reply settles it. */
static int reply_to(const lt_evidence *evidence, size_t index)
{
    return evidence->version > 1 ? evidence->counts.items[index].replied : -1;
}

static double expect(const lt_evidence *evidence, const lt_scale *scale, size_t index, double level)
{
    if (reply_to(evidence, index) >= 0)
        return reply_to(evidence, index);
    double weight = evidence->counts.weight;
    return weight * evidence->counts.items[index].by_days +
           (1 - weight) *
               expect_by_severity(&scale->items[index], &evidence->items[index], level, evidence->may_infer);
}

double lt_evidence_total(const lt_evidence *evidence, const lt_scale *scale, const double *level)
{
    double total = 0, shared = level_of(evidence, level);
    for (size_t i = 0; i < scale->n_items; i++)
        total += expect(evidence, scale, i, shared * scale->items[i].weight);
    return total;
}

static bool infers(const lt_evidence *evidence)
{
    return evidence->may_infer && evidence->counts.weight < 1;
}

static bool is_on_counted_days(const lt_evidence *evidence, size_t index)
{
    return evidence->counts.weight > 0 && evidence->counts.items[index].n_days > 0;
}

/* Where the days decide, what was said before them is not the ground of an answer. */
static bool is_stated(const lt_evidence *evidence, size_t index)
{
    return evidence->counts.weight < 1 ? evidence->items[index].stated : is_on_counted_days(evidence, index);
}

static int lowest_answer(const lt_evidence *evidence, size_t index)
{
    const lt_item_evidence *found = &evidence->items[index];
    if (reply_to(evidence, index) >= 0)
        return reply_to(evidence, index);
    return is_on_counted_days(evidence, index) ||
           (evidence->counts.weight < 0.5 && found->stated && found->present_share >= 0.5);
}

static int highest_answer(const lt_evidence *evidence, const lt_item *item, size_t index, bool may_infer)
{
    if (reply_to(evidence, index) >= 0)
        return reply_to(evidence, index);
    bool is_denied =
        evidence->items[index].present_share < FIRMLY_DENIED && !is_on_counted_days(evidence, index);
    return (is_stated(evidence, index) ? is_denied : item->weight == 0 || !may_infer) ? 0 : item->most;
}

/* Each point goes to the item that is furthest below what is expected of it. */
static void share_out(const lt_evidence *evidence, const lt_scale *scale, const double *expected,
                      const int *highest, long total, lt_answer *answers)
{
    for (size_t i = 0; i < scale->n_items; i++)
        total -= answers[i].value = lowest_answer(evidence, i);
    for (; total > 0; total--) {
        size_t best = SIZE_MAX;
        for (size_t i = 0; i < scale->n_items; i++)
            if (answers[i].value < highest[i] &&
                (best == SIZE_MAX || expected[i] - answers[i].value > expected[best] - answers[best].value))
                best = i;
        if (best == SIZE_MAX)
            return;
        answers[best].value++;
    }
}

static void name_bases(const lt_evidence *evidence, const lt_scale *scale, lt_answers *given)
{
    bool has_grounds = lt_answers_total(given, scale) > 0;
    for (size_t i = 0; i < scale->n_items; i++)
        has_grounds |= evidence->items[i].stated;
    has_grounds &= infers(evidence);
    for (size_t i = 0; i < scale->n_items; i++) {
        const lt_item_evidence *found = &evidence->items[i];
        lt_answer *answer = &given->answers[i];
        answer->variant = answer->value > 0 ? found->variant : 0;
        given->replied[i] = reply_to(evidence, i) >= 0;
        if (given->replied[i] || is_stated(evidence, i) || (found->denied_in_passing && answer->value == 0))
            given->bases[i] = LT_BASIS_STATED;
        else
            given->bases[i] = answer->value > 0 || (has_grounds && scale->items[i].weight > 0)
                                  ? LT_BASIS_INFERRED
                                  : LT_BASIS_NONE;
    }
}

void lt_evidence_answer(const lt_evidence *evidence, const lt_scale *scale, const double *level,
                        const float *weights, double total, lt_answers *given)
{
    double expected[LT_MAX_ITEMS], room[LT_MAX_ITEMS], shared = level_of(evidence, level), missing = total,
                                                       all_room = 0;
    int highest[LT_MAX_ITEMS];
    for (size_t i = 0; i < scale->n_items; i++) {
        const lt_item *item = &scale->items[i];
        double weight = weights && item->weight > 0 ? weights[i] : item->weight;
        missing -= expected[i] = expect(evidence, scale, i, shared * weight);
        highest[i] = highest_answer(evidence, item, i, weights || infers(evidence));
        all_room += room[i] = weight * highest[i];
    }
    for (size_t i = 0; all_room > 0 && i < scale->n_items; i++)
        expected[i] += missing * room[i] / all_room;
    share_out(evidence, scale, expected, highest, lround(fmin(fmax(total, 0), scale->most)), given->answers);
    name_bases(evidence, scale, given);
    given->counts = evidence->counts;
}

typedef struct {
    const lt_scale *scale;
    lt_evidence_constants constants;
} method_state;

static void *open_method(const lt_history_parts *parts, GError **error)
{
    method_state state = {parts->scale};
    return lt_evidence_constants_read(&state.constants, parts->folder, error)
               ? g_memdup2(&state, sizeof state)
               : NULL;
}

static void answer_items(void *data, const lt_window *window, lt_answers *given)
{
    const method_state *state = data;
    const double *level = state->constants.level;
    g_autoptr(lt_evidence) evidence = lt_evidence_gather(window, state->scale, &state->constants);
    lt_evidence_answer(evidence, state->scale, level, NULL, lt_evidence_total(evidence, state->scale, level),
                       given);
    given->credits = g_steal_pointer(&evidence->credits);
}

const lt_history_method lt_evidence_method = {
    .kind = "history-evidence", .open = open_method, .close = g_free, .answer_items = answer_items};
