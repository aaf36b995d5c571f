/* The names of features, statistics, measures and reasons, and their way in from files. */
#include "voice/columns.h"

#include <math.h>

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

const char *const lt_voice_family_names[LT_N_FAMILIES] = {"pitch", "glottal",  "creak",   "cepstrum",
                                                          "phase", "formants", "clinical"};

const char *const lt_voice_statistic_names[LT_VOICE_N_STATISTICS] = {"mean", "max",  "min",     "median",
                                                                     "sd",   "skew", "kurtosis"};

const char *const lt_voice_measure_names[LT_VOICE_N_MEASURES] = {
    "speech_s",    "syllables", "speaking_rate",   "articulation_rate",  "pauses",      "pause_mean_s",
    "pause_share", "latency_s", "f0_sd_semitones", "f0_range_semitones", "voiced_run_s"};

const char *const lt_voice_reason_texts[LT_N_VOICE_REASONS] = {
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
