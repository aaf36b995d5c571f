/* The names of features, statistics, measures and reasons, and their way in from files and out to rows. */
#include "voice/columns.h"

#include <math.h>

enum { STATISTIC_DECIMALS = 5, MEASURE_DECIMALS = 3 };

// clang-format off
#define MCEP(n) {"mcep_" #n, LT_FAMILY_CEPSTRUM, 4, false}
#define HMPDM(n) {"hmpdm_" #n, LT_FAMILY_PHASE, 3, false}
#define HMPDD(n) {"hmpdd_" #n, LT_FAMILY_PHASE, 3, false}
#define FORMANT(n) {"f" #n "_hz", LT_FAMILY_FORMANTS, 1, true}
#define FIRST_13(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12)
#define FIRST_25(X) FIRST_13(X), X(13), X(14), X(15), X(16), X(17), X(18), X(19), X(20), X(21), X(22), X(23), X(24)

static const lt_voice_feature_info features[] = {
    {"f0_hz", LT_FAMILY_PITCH, 2, true},
    {"voiced", LT_FAMILY_PITCH, 0, false},
    {"naq", LT_FAMILY_GLOTTAL, 4, true},
    {"qoq", LT_FAMILY_GLOTTAL, 4, true},
    {"h1h2_db", LT_FAMILY_GLOTTAL, 2, true},
    {"psp", LT_FAMILY_GLOTTAL, 4, true},
    {"mdq", LT_FAMILY_GLOTTAL, 4, true},
    {"peak_slope", LT_FAMILY_GLOTTAL, 4, true},
    {"rd", LT_FAMILY_GLOTTAL, 3, true},
    {"rd_confidence", LT_FAMILY_GLOTTAL, 3, true},
    {"creak", LT_FAMILY_CREAK, 3, false},
    FIRST_25(MCEP),
    FIRST_25(HMPDM),
    FIRST_13(HMPDD),
    FORMANT(1), FORMANT(2), FORMANT(3), FORMANT(4), FORMANT(5),
    {"loudness_db", LT_FAMILY_CLINICAL, 2, false},
    {"jitter_percent", LT_FAMILY_CLINICAL, 3, true},
    {"shimmer_percent", LT_FAMILY_CLINICAL, 3, true},
    {"hnr_db", LT_FAMILY_CLINICAL, 2, true},
    {"cpp_db", LT_FAMILY_CLINICAL, 2, true},
    {"alpha_ratio_db", LT_FAMILY_CLINICAL, 2, true},
    {"hammarberg_db", LT_FAMILY_CLINICAL, 2, true},
    {"heard_loudness", LT_FAMILY_CLINICAL, 4, false},
    {"spectral_flux", LT_FAMILY_CLINICAL, 4, false},
};
// clang-format on
G_STATIC_ASSERT(G_N_ELEMENTS(features) == LT_VOICE_N_FEATURES);

const lt_voice_feature_info *lt_voice_feature_at(size_t feature)
{
    return &features[feature];
}

const char *lt_voice_family_name(lt_voice_family family)
{
    static const char *const names[LT_N_FAMILIES] = {"pitch", "glottal",  "creak",   "cepstrum",
                                                     "phase", "formants", "clinical"};
    return names[family];
}

const char *lt_voice_statistic_name(lt_voice_statistic statistic)
{
    static const char *const names[LT_VOICE_N_STATISTICS] = {"mean", "max",  "min",     "median",
                                                             "sd",   "skew", "kurtosis"};
    return names[statistic];
}

const char *lt_voice_measure_name(lt_voice_measure measure)
{
    static const char *const names[LT_VOICE_N_MEASURES] = {
        "speech_s",    "syllables", "speaking_rate",   "articulation_rate",  "pauses",      "pause_mean_s",
        "pause_share", "latency_s", "f0_sd_semitones", "f0_range_semitones", "voiced_run_s"};
    return names[measure];
}

const char *lt_voice_reason_text(lt_voice_reason reason)
{
    static const char *const texts[LT_N_VOICE_REASONS] = {
        [LT_VOICE_PRESENT] = "present",
        [LT_MISSING_NOT_ASKED] = "not asked for",
        [LT_MISSING_SILENCE] = "digital silence",
        [LT_MISSING_UNVOICED] = "unvoiced",
        [LT_MISSING_CYCLES] = "no regular glottal cycles",
        [LT_MISSING_RESONANCE] = "too few resonances",
        [LT_MISSING_BAND] = "above the recording's bandwidth",
        [LT_MISSING_IN_FILE] = "not in the feature file",
        [LT_MISSING_AUDIO] = "needs the audio",
        [LT_MISSING_FRAMES] = "no frames in this time",
        [LT_MISSING_SPEECH] = "no speech",
        [LT_MISSING_SPREAD] = "constant, so without skew or kurtosis",

        [LT_MISSING_PROMPT] = "no prompt by another speaker",
    };
    return texts[reason];
}

bool lt_voice_has_family(unsigned families, lt_voice_family family)
{
    return families == 0 || family == LT_FAMILY_PITCH || (families >> family & 1);
}

void lt_voice_frame_mark(lt_voice_frame *frame, size_t first, size_t count, lt_voice_reason reason)
{
    for (size_t i = first; i < first + count; i++) {
        frame->values[i] = NAN;
        frame->reasons[i] = reason;
    }
}

void lt_voice_frame_set(lt_voice_frame *frame, size_t feature, float value, lt_voice_reason otherwise)
{
    frame->values[feature] = isfinite(value) ? value : NAN;
    frame->reasons[feature] = isfinite(value) ? LT_VOICE_PRESENT : otherwise;
}

lt_voice_frame lt_voice_frame_from_columns(size_t index, const float *covarep, const float *formants)
{
    lt_voice_frame frame = {.index = index, .speech = true};
    for (size_t i = 0; i < LT_VOICE_N_COVAREP; i++)
        lt_voice_frame_set(&frame, i, covarep ? covarep[i] : NAN, LT_MISSING_IN_FILE);
    for (size_t i = LT_VOICE_FORMANT; i < LT_VOICE_N_PAPER; i++) {
        float formant_hz = formants ? formants[i - LT_VOICE_FORMANT] : NAN;
        lt_voice_frame_set(&frame, i, formant_hz > 0 ? formant_hz : NAN, LT_MISSING_IN_FILE);
    }
    lt_voice_frame_mark(&frame, LT_VOICE_N_PAPER, LT_VOICE_N_FEATURES - LT_VOICE_N_PAPER, LT_MISSING_AUDIO);
    if (frame.values[LT_VOICE_VOICED] == 0) {
        lt_voice_frame_set(&frame, LT_VOICE_F0, 0, LT_VOICE_PRESENT);
        lt_voice_frame_mark(&frame, LT_VOICE_NAQ, LT_VOICE_CREAK - LT_VOICE_NAQ, LT_MISSING_UNVOICED);
    } else if (frame.values[LT_VOICE_F0] <= 0) {
        lt_voice_frame_mark(&frame, LT_VOICE_F0, 1, LT_MISSING_IN_FILE);
    }
    return frame;
}

static void note_missing(lt_json *missing, lt_voice_reason reason, const char *name)
{
    const char *text = lt_voice_reason_text(reason);
    lt_json *names = lt_json_get(missing, text, json_type_array);
    json_object_array_add(names ? names : lt_json_set_array(missing, text), json_object_new_string(name));
}

/* A family that is missing whole, for one reason, goes by its own name. */
static lt_json *set_missing(lt_json *row, const guint8 reasons[LT_VOICE_N_FEATURES], unsigned families)
{
    lt_json *missing = lt_json_set_object(row, "missing");
    for (size_t first = 0, end; first < LT_VOICE_N_FEATURES; first = end) {
        lt_voice_family family = features[first].family;
        bool alike = true;
        for (end = first; end < LT_VOICE_N_FEATURES && features[end].family == family; end++)
            alike &= reasons[end] == reasons[first];
        for (size_t i = first; lt_voice_has_family(families, family) && i < (alike ? first + 1 : end); i++)
            if (reasons[i])
                note_missing(missing, reasons[i], alike ? lt_voice_family_name(family) : features[i].name);
    }
    return missing;
}

void lt_voice_frame_to_json(const lt_voice_frame *frame, unsigned families, lt_json *row)
{
    lt_json_set_number(row, "time_s", (double)frame->index / LT_VOICE_FRAMES_PER_S, 2);
    for (size_t i = 0; i < LT_VOICE_N_FEATURES; i++)
        if (lt_voice_has_family(families, features[i].family))
            json_object_object_add_ex(row, features[i].name,
                                      lt_json_new_number(frame->values[i], features[i].decimals),
                                      JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT);
    lt_json_set_int(row, "speech", frame->speech);
    set_missing(row, frame->reasons, families);
}

/* Extremes and higher moments rest on a few frames, and a linear statistic of an angle means little. Left in,
 * they make a classifier on a small corpus worse. */
static bool is_stable(size_t feature, lt_voice_statistic statistic)
{
    if (feature >= LT_VOICE_HMPDM && feature < LT_VOICE_HMPDD)
        return false;
    if (feature == LT_VOICE_VOICED || features[feature].family == LT_FAMILY_PHASE)
        return statistic == LT_VOICE_MEAN;
    return statistic == LT_VOICE_MEAN || statistic == LT_VOICE_SD ||
           (statistic == LT_VOICE_MEDIAN && feature == LT_VOICE_F0);
}

static bool is_shown(lt_voice_measure measure, lt_voice_selection selection)
{
    return measure != LT_VOICE_LATENCY_S || !selection.without_latency;
}

void lt_voice_selection_to_json(const lt_voice_description *description, lt_voice_selection selection,
                                lt_json *row)
{
    unsigned families = selection.families;
    bool stable_only = selection.stable_only;
    for (int i = 0; i < LT_VOICE_N_MEASURES; i++)
        if (is_shown(i, selection))
            lt_json_set_number(row, lt_voice_measure_name(i), description->measures[i],
                               i == LT_VOICE_SYLLABLES || i == LT_VOICE_PAUSES ? 0 : MEASURE_DECIMALS);
    guint8 reasons[LT_VOICE_N_FEATURES] = {0};
    for (size_t i = 0; i < LT_VOICE_N_FEATURES; i++) {
        if (description->feature_reasons[i] != LT_MISSING_SPREAD || !stable_only)
            reasons[i] = description->feature_reasons[i];
        for (int s = 0; s < LT_VOICE_N_STATISTICS; s++) {
            if (!lt_voice_has_family(families, features[i].family) || (stable_only && !is_stable(i, s)))
                continue;
            g_autofree char *name = g_strconcat(features[i].name, "_", lt_voice_statistic_name(s), NULL);
            lt_json_set_number(row, name, description->statistics[i][s], STATISTIC_DECIMALS);
        }
    }
    /* Without columns of their own, the phase means go unmentioned unless their whole family is missing. */
    if (stable_only)
        memset(reasons + LT_VOICE_HMPDM, reasons[LT_VOICE_HMPDD], LT_VOICE_HMPDD - LT_VOICE_HMPDM);
    lt_json *missing = set_missing(row, reasons, families);
    for (int i = 0; i < LT_VOICE_N_MEASURES; i++)
        if (description->measure_reasons[i] && is_shown(i, selection))
            note_missing(missing, description->measure_reasons[i], lt_voice_measure_name(i));
}

void lt_voice_description_to_json(const lt_voice_description *description, unsigned families, lt_json *row)
{
    lt_voice_selection_to_json(description, (lt_voice_selection){families}, row);
}

char *lt_voice_missing_text(const lt_json *row)
{
    GString *text = g_string_new(NULL);
    lt_json *missing = lt_json_get(row, "missing", json_type_object);
    if (!missing)
        return g_string_free(g_string_append(text, lt_json_get_string(row, "skipped", "")), FALSE);
    json_object_object_foreach (missing, reason, names) {
        g_string_append(g_string_append(text, text->len > 0 ? "; " : ""), reason);
        for (size_t i = 0; i < lt_json_length(names); i++)
            g_string_append(g_string_append(text, i > 0 ? ", " : ": "),
                            json_object_get_string(json_object_array_get_idx(names, i)));
    }
    return g_string_free(text, FALSE);
}
