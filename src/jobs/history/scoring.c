/* A sentence bears on an item in two ways. The model finds one of the item's symptoms in it, and where
 * several items share that symptom, the probes say which are meant. Or the model finds a complaint of any
 * kind, and the sentence is very like the item's probes. */
#include "jobs/history/scoring.h"

#include "base/array.h"
#include "jobs/history/probes.h"
#include "text/sentences.h"

#include <math.h>

enum { WRITINGS_PER_THREAD = 256, BYTES_PER_THREAD = 32 << 10, N_STRONGEST = 3 };

static const float LEAST_SCORE = 0.01F, LEAST_DEEP_SCORE = LT_SLIGHT_DOUBT, LEAST_MENTION_SCORE = 0.2F;
/* Of nearness. An item shares a symptom fully within the first margin of the nearest item, and not past the
 * second. */
static const float FULL_MARGIN = 0.04F, NO_MARGIN = 0.12F;
static const float UNLIKE = 0.35F, ALIKE = 0.55F;
/* How much a complaint tells, in the order of lt_symptom_names and then for any other. Low mood and lost
 * interest are the core of depression, while anyone may be tired or sleep badly. A suicidal sentence is shown
 * whatever the total, and one among thousands should not carry the other items. */
static const float TELLING[LT_N_SYMPTOMS + 1] = {1, 1, 0.55F, 0.55F, 0.55F, 0.55F, 0.7F, 0.55F, 0.4F, 0.55F};

struct lt_item_detector {
    const lt_scale *scale;
    lt_pool *pool;
    lt_detector *detector; /* NULL without a model */
    lt_probes *probes;
    lt_scoring_options options;
    lt_wants wants;
    bool has_item_without_symptom;
    unsigned shared_symptoms; /* those of more than one item */
};

void lt_scored_writing_free(lt_scored_writing *scored)
{
    g_clear_pointer(&scored->mentions, g_array_unref);
    g_clear_pointer(&scored->suicidal, g_array_unref);
    g_free(scored->embedding);
    g_free(scored);
}

lt_item_detector *lt_item_detector_new(const lt_predictor *model, const lt_scale *scale,
                                       lt_scoring_options options, lt_pool *pool, GError **error)
{
    lt_detector *detector = model ? lt_detector_new(model, pool, error) : NULL;
    if (model && !detector)
        return NULL;
    lt_item_detector *self = g_new(lt_item_detector, 1);
    *self = (lt_item_detector){.scale = scale,
                               .pool = pool,
                               .detector = detector,
                               .probes = detector ? lt_probes_new(scale, detector) : NULL,
                               .options = options};
    unsigned seen = 0;
    for (size_t i = 0; i < scale->n_items; i++) {
        self->shared_symptoms |= seen & scale->items[i].symptoms;
        seen |= scale->items[i].symptoms;
        self->has_item_without_symptom |= !scale->items[i].symptoms;
    }
    /* A sentence leaves the network early only if it mentions none of the nine symptoms. */
    bool needs_all = options.version == 1 || options.keep_embeddings || self->has_item_without_symptom;
    self->wants = LT_WANT_EMBEDDING | (needs_all ? 0 : LT_ALLOW_EXITS);
    return self;
}

void lt_item_detector_free(lt_item_detector *detector)
{
    g_clear_pointer(&detector->probes, lt_probes_free);
    g_clear_pointer(&detector->detector, lt_detector_free);
    g_free(detector);
}

lt_detector *lt_item_detector_symptoms(const lt_item_detector *detector)
{
    return detector->detector;
}

static float nearness_in(const lt_nearness *nearness, lt_stance stance)
{
    return stance == LT_PRESENT ? nearness->complaint : nearness->any;
}

/* An item's share of a finding about a symptom, or with LT_OVERALL about any complaint. */
static float share_of(const lt_item_detector *self, const lt_nearness *nearness, size_t item, size_t symptom,
                      lt_stance stance)
{
    const lt_item *items = self->scale->items;
    bool overall = symptom == LT_OVERALL;
    /* Where an item has a symptom to itself, the model alone decides. */
    if (overall ? items[item].symptoms & ~self->shared_symptoms : !(items[item].symptoms & 1U << symptom))
        return 0;
    float own = nearness_in(&nearness[item], stance), nearest = own;
    for (size_t i = 0; i < self->scale->n_items; i++)
        if (overall || items[i].symptoms & 1U << symptom)
            nearest = MAX(nearest, nearness_in(&nearness[i], stance));
    return (float)(lt_ramp(nearest - own, NO_MARGIN, FULL_MARGIN) *
                   (overall ? lt_ramp(own, UNLIKE, ALIKE) : 1));
}

static void append(GArray **array, const void *element, size_t size)
{
    if (!*array)
        *array = g_array_new(FALSE, FALSE, size);
    g_array_append_vals(*array, element, 1);
}

/* Where sentences may leave the network early, it is true only of some that did not, which have an embedding.
 */
static bool says_anything(const lt_item_detector *self, const lt_findings *findings)
{
    float least = self->options.version == 1 ? LEAST_SCORE : LEAST_DEEP_SCORE;
    size_t n_subjects = LT_N_SYMPTOMS + (self->options.version == 1 || self->has_item_without_symptom);
    for (size_t symptom = 0; symptom < n_subjects; symptom++)
        if (MAX(findings->stances[symptom][LT_PRESENT], findings->stances[symptom][LT_DENIED]) >= least)
            return true;
    return false;
}

/* `source` gets the symptom that the mention rests on. */
static lt_item_mention best_mention(const lt_item_detector *self, const lt_findings *findings,
                                    const lt_nearness *nearness, size_t item, size_t *source)
{
    lt_item_mention best = {item, .variant = nearness[item].variant, .how_often.value = -1};
    for (size_t symptom = 0; symptom <= LT_OVERALL; symptom++)
        for (lt_stance stance = LT_PRESENT; stance <= LT_DENIED; stance++) {
            float score = findings->stances[symptom][stance];
            score *= score > best.score ? share_of(self, nearness, item, symptom, stance) : 0;
            if (score <= best.score)
                continue;
            best.stance = stance;
            best.score = score;
            best.severity = findings->severities[symptom];
            *source = symptom;
        }
    return best;
}

/* Low mood and lost interest. */
static float core_probability(const lt_findings *findings)
{
    return MAX(findings->stances[LT_DEPRESSED_MOOD][LT_PRESENT], findings->stances[LT_ANHEDONIA][LT_PRESENT]);
}

static bool is_reply(const lt_utterance *utterance, const lt_sentence *sentence)
{
    return sentence->answers && lt_has_question_mark(utterance->question);
}

/* The mention of an item that is read out and answered with one of its options. It needs no model. Its score
 * is 0 for any other sentence. */
static lt_item_mention read_out_mention(const lt_item_detector *self, const lt_scored_writing *scored,
                                        const lt_utterance *utterance, const lt_sentence *sentence)
{
    const lt_item *item = sentence->answers && self->options.version > 1
                              ? lt_scale_item_read_out(self->scale, scored->writing->preceding.previous_turn)
                              : NULL;
    lt_text text = lt_sentence_text(utterance, sentence);
    lt_how_often said = item ? lt_how_often_read(item, text.text, text.size, true) : (lt_how_often){0};
    if (!said.is_option)
        return (lt_item_mention){0};
    return (lt_item_mention){.item = item - self->scale->items,
                             .stance = said.value > 0 ? LT_PRESENT : LT_DENIED,
                             .score = 1,
                             .severity = 1 + 2 * (float)lt_ramp(said.value, 1, MAX(item->most, 2)),
                             .variant = item->variants[0],
                             .how_often = said,
                             .is_reply = true,
                             .is_read_out = true};
}

/* "Not at all" can state a complaint, as the reply to "Do you sleep well?". It then says nothing of how
 * often. */
static void add_wording(const lt_item_detector *self, lt_item_mention *mention, const lt_utterance *utterance,
                        const lt_sentence *sentence)
{
    lt_text text = lt_sentence_text(utterance, sentence);
    mention->is_reply = is_reply(utterance, sentence);
    if (mention->stance != LT_PRESENT)
        return;
    lt_how_often said =
        lt_how_often_read(&self->scale->items[mention->item], text.text, text.size, mention->is_reply);
    if (said.value > 0)
        mention->how_often = said;
}

/* Gives the sentence's own signs of complaint and of denial. Nearness to the probes tempers both, since the
 * model's false alarms are seldom near any. */
static lt_signs add_mentions(const lt_item_detector *self, lt_scored_writing *scored,
                             const lt_utterance *utterance, const lt_sentence *sentence, lt_span place)
{
    const lt_findings *findings = &sentence->findings;
    lt_item_mention read_out = read_out_mention(self, scored, utterance, sentence);
    if (read_out.score == 0 && !says_anything(self, findings))
        return (lt_signs){0};
    lt_nearness nearness[LT_MAX_ITEMS];
    lt_probes_compare(self->probes, sentence->embedding, nearness);
    float complaint = 0, denial = 0, nearest = 0;
    for (size_t item = 0; item < self->scale->n_items; item++) {
        size_t symptom = 0;
        lt_item_mention mention = best_mention(self, findings, nearness, item, &symptom);
        if (read_out.score > 0 && read_out.item == item)
            mention = read_out;
        else if (mention.score >= LEAST_MENTION_SCORE)
            add_wording(self, &mention, utterance, sentence);
        mention.sentence = place;
        if (mention.score >= LEAST_MENTION_SCORE)
            append(&scored->mentions, &mention, sizeof mention);
        if (mention.stance == LT_PRESENT)
            complaint = MAX(complaint, mention.score * TELLING[symptom]);
        else
            denial = MAX(denial, mention.score);
        nearest = MAX(nearest, nearness[item].any);
    }
    float temper = nearest * nearest * nearest;
    return (lt_signs){.complaint = complaint * temper * findings->intensity / LT_MAX_INTENSITY,
                      .denial = denial * temper,
                      .tone = lt_probes_tone(self->probes, nearness),
                      .core = core_probability(findings)};
}

/* Keeps the largest values, largest first. */
static void keep_strongest(float strongest[N_STRONGEST], float value)
{
    for (size_t i = 0; i < N_STRONGEST; i++) {
        float larger = MAX(strongest[i], value);
        value = MIN(strongest[i], value);
        strongest[i] = larger;
    }
}

/* `places` has a span of the writing's text for each sentence. */
static void score_sentences(const lt_item_detector *self, lt_scored_writing *scored,
                            const lt_utterance *utterance, const GPtrArray *sentences, const lt_span *places)
{
    size_t width = lt_probes_width(self->probes);
    g_autofree float *embedding = g_new0(float, width);
    float tone_sum = 0, n_toned = 0;
    float complaints[N_STRONGEST] = {0}, denials[N_STRONGEST] = {0};
    lt_signs *signs = &scored->signs;
    for (size_t i = 0; i < sentences->len; i++) {
        const lt_sentence *sentence = sentences->pdata[i];
        if (sentence->language) {
            scored->n_foreign_sentences++;
            continue;
        }
        lt_signs own = add_mentions(self, scored, utterance, sentence, places[i]);
        if (says_anything(self, &sentence->findings)) {
            tone_sum += own.tone;
            n_toned++;
        }
        signs->core = MAX(signs->core, own.core);
        keep_strongest(complaints, own.complaint);
        keep_strongest(denials, own.denial);
        signs->peak = MAX(signs->peak, sentence->findings.intensity / LT_MAX_INTENSITY);
        lt_kernels_get()->add_scaled(embedding, sentence->embedding, 1.0F / (float)sentences->len, width);
    }
    for (size_t i = 0; i < N_STRONGEST; i++) {
        signs->complaint += complaints[i];
        signs->denial += denials[i];
    }
    signs->tone = self->options.version == 1 ? lt_probes_mean_tone(self->probes, embedding)
                                             : tone_sum / MAX(n_toned, 1);
    scored->embedding = self->options.keep_embeddings ? g_steal_pointer(&embedding) : NULL;
}

/* Turns the rising code points of a text into bytes. */
typedef struct {
    const char *text, *at;
    size_t code_point;
} cursor;

static size_t advance(cursor *c, size_t code_point)
{
    c->at = g_utf8_offset_to_pointer(c->at, (long)(code_point - c->code_point));
    c->code_point = code_point;
    return c->at - c->text;
}

/* With `thresholds`, only the suicidal ones. The same words may say more after a disclosure than before it,
 * and then count again. */
static GPtrArray *distinct_sentences(const lt_utterance *utterance, const lt_thresholds *thresholds)
{
    GPtrArray *distinct = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (lt_sentence *sentence = utterance->sentences;
         sentence < utterance->sentences + utterance->n_sentences; sentence++) {
        lt_suicide suicide = thresholds ? lt_suicide_in_sentence(sentence, thresholds) : (lt_suicide){0};
        if (thresholds && !suicide.found)
            continue;
        char *key = g_strdup_printf("%u %d %.*s", suicide.kinds, suicide.urgent,
                                    (int)(sentence->span.end - sentence->span.start),
                                    utterance->clean->text + sentence->span.start);
        if (g_hash_table_add(seen, key))
            g_ptr_array_add(distinct, sentence);
    }
    return distinct;
}

typedef struct {
    const lt_item_detector *detector;
    lt_scored_writing *const *scored;
    lt_utterance *utterances;
} chunk;

/* Owned: the bytes of the writing's text that each sentence stands at. */
static lt_span *locate_sentences(const lt_utterance *utterance, const GPtrArray *sentences)
{
    lt_span *places = g_new(lt_span, sentences->len);
    cursor original = {utterance->record->text, utterance->record->text};
    for (size_t i = 0; i < sentences->len; i++) {
        places[i] = lt_clean_locate(utterance->clean, ((const lt_sentence *)sentences->pdata[i])->span);
        places[i].start = advance(&original, places[i].start);
        places[i].end = advance(&original, places[i].end);
    }
    return places;
}

static void add_suicidal_sentences(lt_scored_writing *scored, const lt_thresholds *thresholds,
                                   const lt_utterance *utterance)
{
    g_autoptr(GPtrArray) sentences = distinct_sentences(utterance, thresholds);
    g_autofree lt_span *places = locate_sentences(utterance, sentences);
    for (size_t i = 0; i < sentences->len; i++) {
        const lt_sentence *sentence = sentences->pdata[i];
        lt_suicide suicide = lt_suicide_in_sentence(sentence, thresholds);
        lt_suicidal_sentence found = {.sentence = places[i],
                                      .stance = lt_suicide_stance(sentence, thresholds),
                                      .score = suicide.score,
                                      .kinds = suicide.kinds,
                                      .urgent = suicide.urgent};
        append(&scored->suicidal, &found, sizeof found);
    }
}

static void add_suicide(lt_scored_writing *scored, const lt_thresholds *thresholds,
                        const lt_utterance *utterance)
{
    scored->suicide =
        lt_suicide_in_utterance(utterance, thresholds, !utterance->language && utterance->n_sentences > 0);
    if (!scored->suicide.found)
        return;
    add_suicidal_sentences(scored, thresholds, utterance);
    if (utterance->quoted)
        add_suicidal_sentences(scored, thresholds, utterance->quoted);
}

/* "Several days" to the item on suicide is suicidal language, even if the model has missed it. */
static void add_read_out_suicide(const lt_item_detector *self, lt_scored_writing *scored)
{
    if (scored->suicide.found)
        return;
    LT_FOR_EACH (const lt_item_mention, mention, scored->mentions) {
        bool is_suicidal = self->scale->items[mention->item].symptoms & 1U << LT_SUICIDAL;
        if (!mention->is_read_out || !is_suicidal || mention->stance != LT_PRESENT)
            continue;
        lt_suicidal_sentence found = {.sentence = mention->sentence,
                                      .stance = LT_PRESENT,
                                      .score = 1,
                                      .kinds = scored->suicide.tells_kinds ? 1U << LT_THOUGHTS : 0};
        append(&scored->suicidal, &found, sizeof found);
        lt_suicide_merge(&scored->suicide, &(lt_suicide){.found = true, .score = 1, .kinds = found.kinds});
    }
}

static void score_utterance(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    const chunk *c = data;
    const lt_item_detector *self = c->detector;
    lt_utterance *utterance = &c->utterances[index];
    lt_scored_writing *scored = c->scored[index];
    g_autoptr(GPtrArray) sentences = distinct_sentences(utterance, NULL);
    scored->language = utterance->language;
    scored->has_set_aside = utterance->quoted && !utterance->quoted->is_label;
    scored->in_other_language =
        !utterance->language && utterance->language_code &&
        !g_strv_contains((const char *[]){"en", "und", NULL}, utterance->language_code);
    scored->n_sentences = sentences->len;
    for (size_t i = 0; i < sentences->len; i++) {
        lt_span span = ((const lt_sentence *)sentences->pdata[i])->span;
        g_autoptr(GArray) words = lt_words_split(utterance->clean->text + span.start, span.end - span.start);
        scored->n_words += words->len;
    }
    if (self->detector)
        add_suicide(scored, &self->detector->thresholds, utterance);
    if (self->detector && !utterance->language && sentences->len > 0) {
        g_autofree lt_span *places = locate_sentences(utterance, sentences);
        score_sentences(self, scored, utterance, sentences, places);
        add_read_out_suicide(self, scored);
    }
    lt_utterance_clear(utterance);
}

static void score_chunk(const lt_item_detector *self, lt_scored_writing *const *scored, size_t count)
{
    g_autofree lt_utterance *utterances = g_new(lt_utterance, count);
    for (size_t i = 0; i < count; i++)
        utterances[i] = (lt_utterance){.record = &scored[i]->writing->record,
                                       .preceding = &scored[i]->writing->preceding};
    lt_utterances_prepare(utterances, count, self->detector ? &self->detector->abilities : NULL, self->pool);
    if (self->detector)
        lt_detector_run(self->detector, utterances, count, self->wants);
    if (lt_pool_go_on(self->pool)) {
        lt_pool_for(self->pool, count, score_utterance,
                    &(chunk){.detector = self, .scored = scored, .utterances = utterances});
        return;
    }
    for (size_t i = 0; i < count; i++)
        lt_utterance_clear(&utterances[i]);
}

void lt_item_detector_run(lt_item_detector *detector, lt_scored_writing *const *scored, size_t count,
                          lt_scoring_progress *progress)
{
    size_t n_threads = lt_pool_size(detector->pool);
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t size = 0;
        while (end < count && end - start < n_threads * WRITINGS_PER_THREAD &&
               size < n_threads * BYTES_PER_THREAD)
            size += strlen(scored[end++]->writing->record.text);
        score_chunk(detector, scored + start, end - start);
        progress->done += size;
        if (progress->done < progress->total)
            lt_observer_progress(progress->observer, "scoring", (double)progress->done,
                                 (double)progress->total, NULL);
    }
}
