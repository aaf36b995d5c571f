#include "jobs/utterance/symptoms.h"

#include <math.h>

const char *const lt_symptom_names[] = {"depressed_mood", "anhedonia", "appetite",      "sleep",
                                        "psychomotor",    "fatigue",   "worthlessness", "concentration",
                                        "suicidal",       NULL};
const char *const lt_stance_names[] = {"none", "present", "denied", "past", "other", NULL};
const char *const lt_kind_names[] = {"wish",      "thoughts", "means",       "plan",   "preparation",
                                     "under_way", "attempt",  "self_injury", "urging", NULL};

int lt_name_index(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return -1;
}

void lt_symptom_heads_add(lt_heads *heads)
{
    const char *subjects[LT_N_SYMPTOMS + 2] = {[LT_OVERALL] = "overall"};
    memcpy(subjects, lt_symptom_names, LT_N_SYMPTOMS * sizeof *subjects);
    for (size_t i = 0; i <= LT_OVERALL; i++)
        lt_heads_add(heads, subjects[i], LT_ONE_LABEL, lt_stance_names);
    lt_heads_add(heads, "severity", LT_REGRESSION, subjects);
    lt_heads_add(heads, "intensity", LT_REGRESSION, NULL);
    lt_heads_add(heads, "kinds", LT_MANY_LABELS, lt_kind_names);
    lt_heads_add(heads, "urgent", LT_MANY_LABELS, NULL);
}

bool lt_symptom_heads_match(const lt_heads *heads)
{
    g_auto(lt_heads) wanted = {0};
    lt_symptom_heads_add(&wanted);
    lt_heads without_kinds = {wanted.items, LT_KINDS_HEAD};
    return lt_heads_equal(heads, &wanted) || lt_heads_equal(heads, &without_kinds);
}

bool lt_symptom_heads_have_kinds(const lt_heads *heads)
{
    return heads->count > LT_KINDS_HEAD;
}

void lt_findings_read(lt_findings *findings, const lt_heads *heads, const float *outputs)
{
    lt_head_predict(&heads->items[LT_SEVERITY_HEAD], findings->severities, outputs);
    for (size_t i = 0; i <= LT_OVERALL; i++) {
        lt_head_predict(&heads->items[i], findings->stances[i], outputs);
        findings->severities[i] = CLAMP(findings->severities[i], 1, 3);
    }
    findings->intensity = CLAMP(outputs[heads->items[LT_INTENSITY_HEAD].offset], 0, LT_MAX_INTENSITY);
    findings->by_student = false;
    findings->urgency = NAN;
    for (size_t i = 0; i < LT_N_KINDS; i++)
        findings->kinds[i] = NAN;
    if (lt_symptom_heads_have_kinds(heads)) {
        lt_head_predict(&heads->items[LT_KINDS_HEAD], findings->kinds, outputs);
        lt_head_predict(&heads->items[LT_URGENCY_HEAD], &findings->urgency, outputs);
    }
}

void lt_findings_disown(lt_findings *findings)
{
    for (size_t i = 0; i <= LT_OVERALL; i++) {
        findings->stances[i][LT_OTHER] += findings->stances[i][LT_PRESENT];
        findings->stances[i][LT_PRESENT] = 0;
    }
    findings->intensity = 0;
}

lt_thresholds lt_thresholds_read(const lt_json *config)
{
    const lt_json *stored = lt_json_get(config, "thresholds", json_type_object);
    lt_thresholds thresholds = {
        .mention = (float)lt_json_get_number(stored, "mention", 0.5),
        .suicidal_language = (float)lt_json_get_number(stored, "suicidal_language", 0.4),
        .kind = (float)lt_json_get_number(stored, "kind", 0.4),
        .urgent = (float)lt_json_get_number(stored, "urgent", 0.3),
        .suicidal_halving = (float)lt_json_get_number(stored, "suicidal_halving", 2.5)};
    for (size_t i = 0; i < LT_N_SYMPTOMS; i++)
        thresholds.present[i] = (float)lt_json_get_number(stored, lt_symptom_names[i], 0.5);
    return thresholds;
}

void lt_thresholds_write(const lt_thresholds *thresholds, lt_json *config)
{
    lt_json *stored = lt_json_set_object(config, "thresholds");
    for (size_t i = 0; i < LT_N_SYMPTOMS; i++)
        lt_json_set_number(stored, lt_symptom_names[i], thresholds->present[i], 4);
    lt_json_set_number(stored, "mention", thresholds->mention, 4);
    lt_json_set_number(stored, "suicidal_language", thresholds->suicidal_language, 4);
    lt_json_set_number(stored, "kind", thresholds->kind, 4);
    lt_json_set_number(stored, "urgent", thresholds->urgent, 4);
}

static float as_written(float score)
{
    G_STATIC_ASSERT(LT_SUICIDAL_SCORE_DECIMALS == 4);
    return (float)(floor(score * 1e4) / 1e4);
}

/* A model without kinds was calibrated for a threshold that falls with intensity, and keeps its flags. */
static float score_without_kinds(const lt_findings *findings, const lt_thresholds *thresholds)
{
    const float *stances = findings->stances[LT_SUICIDAL];
    float raised = (1 - stances[LT_NO_MENTION]) * exp2f(findings->intensity / thresholds->suicidal_halving);
    bool is_present = stances[LT_PRESENT] >= thresholds->present[LT_SUICIDAL];
    return CLAMP(as_written(raised), is_present ? thresholds->suicidal_language : 0, 1);
}

float lt_findings_suicidal_score(const lt_findings *findings, const lt_thresholds *thresholds)
{
    return isnan(findings->urgency) ? score_without_kinds(findings, thresholds)
                                    : as_written(1 - findings->stances[LT_SUICIDAL][LT_NO_MENTION]);
}

bool lt_findings_suicidal_language(const lt_findings *findings, const lt_thresholds *thresholds)
{
    float cut = thresholds->chosen > 0 ? thresholds->chosen : thresholds->suicidal_language;
    return lt_findings_suicidal_score(findings, thresholds) >= cut;
}

static bool has_kinds(const lt_findings *findings, const lt_thresholds *thresholds)
{
    return !isnan(findings->urgency) && lt_findings_suicidal_language(findings, thresholds) &&
           lt_findings_stance(findings, thresholds, LT_SUICIDAL) != LT_DENIED;
}

unsigned lt_findings_kinds(const lt_findings *findings, const lt_thresholds *thresholds)
{
    unsigned kinds = 0, likeliest = 0;
    for (unsigned kind = 0; kind < LT_N_KINDS; kind++) {
        kinds |= (findings->kinds[kind] >= thresholds->kind) << kind;
        likeliest = findings->kinds[kind] > findings->kinds[likeliest] ? kind : likeliest;
    }
    return has_kinds(findings, thresholds) ? kinds | 1U << likeliest : 0;
}

/* Three kinds are urgent by definition, unless they lie in the past. */
static float urgency(const lt_findings *findings)
{
    const float *kinds = findings->kinds;
    float of_acting = fmaxf(kinds[LT_UNDER_WAY], fmaxf(kinds[LT_PLAN], kinds[LT_PREPARATION]));
    bool is_past = lt_findings_likeliest_stance(findings, LT_SUICIDAL) == LT_PAST;
    return is_past ? findings->urgency : fmaxf(findings->urgency, of_acting);
}

bool lt_findings_urgent(const lt_findings *findings, const lt_thresholds *thresholds)
{
    return has_kinds(findings, thresholds) &&
           urgency(findings) * lt_findings_suicidal_score(findings, thresholds) >= thresholds->urgent;
}

float lt_findings_intensity(const lt_findings *findings, const lt_thresholds *thresholds)
{
    bool is_own_crisis = lt_findings_urgent(findings, thresholds) &&
                         lt_findings_stance(findings, thresholds, LT_SUICIDAL) == LT_PRESENT;
    return MAX(findings->intensity, is_own_crisis ? LT_URGENT_INTENSITY : 0);
}

lt_stance lt_findings_likeliest_stance(const lt_findings *findings, size_t symptom)
{
    const float *stances = findings->stances[symptom];
    lt_stance likeliest = LT_PRESENT;
    for (lt_stance stance = LT_DENIED; stance < LT_N_STANCES; stance++)
        if (stances[stance] > stances[likeliest])
            likeliest = stance;
    return likeliest;
}

lt_stance lt_findings_stance(const lt_findings *findings, const lt_thresholds *thresholds, size_t symptom)
{
    const float *stances = findings->stances[symptom];
    if (stances[LT_PRESENT] >= thresholds->present[symptom])
        return LT_PRESENT;
    bool is_flagged = symptom == LT_SUICIDAL && !isnan(findings->urgency) &&
                      lt_findings_suicidal_language(findings, thresholds);
    lt_stance likeliest = lt_findings_likeliest_stance(findings, symptom);
    if (is_flagged)
        return likeliest;
    return likeliest != LT_PRESENT && 1 - stances[LT_NO_MENTION] >= thresholds->mention ? likeliest
                                                                                        : LT_NO_MENTION;
}
