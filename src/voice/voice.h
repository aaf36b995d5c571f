/* Acoustic features of a recording, at 100 frames a second, and their summaries over responses.
 *
 *     g_autoptr(lt_audio) audio = lt_audio_open(LT_FILE_AT(path), observer, error);
 *     g_autoptr(lt_voice_summary) summary = lt_voice_summary_new(turns, n_turns);
 *     lt_voice_analyze(audio, &(lt_voice_options){.pool = pool}, lt_voice_summary_take, summary, error);
 *     lt_voice_summary_finish(summary)[0].statistics[LT_VOICE_F0][LT_VOICE_MEDIAN];
 *
 * Audio is streamed, and results do not depend on the thread count. A missing value is NaN, with a reason. */
#pragma once

#include "base/error.h"
#include "base/observer.h"
#include "base/pool.h"
#include "io/file_ref.h"

/* ---- Recordings ---- */

typedef struct lt_audio lt_audio;

typedef struct {
    double start_s, end_s;
} lt_time_span;

/* Channels count from 1. AUTO mixes the channels, but is refused when they hold different speakers. */
enum { LT_CHANNEL_AUTO = 0, LT_CHANNEL_MIX = -1 };
/* Reads a number from 1, or "mix". NULL is LT_CHANNEL_AUTO. */
bool lt_channel_parse(const char *text, int *channel);

/* Reads the recording once, for its length and levels. Repairs and clipping are told to the observer. */
lt_audio *lt_audio_open(const lt_file_ref *file, const lt_observer *observer, GError **error);
void lt_audio_free(lt_audio *audio);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_audio, lt_audio_free)

double lt_audio_duration_s(const lt_audio *audio);
int lt_audio_channels(const lt_audio *audio);
/* Whether the channels take turns, as when each speaker has their own. */
bool lt_audio_has_separate_speakers(const lt_audio *audio);
/* Refuses a channel that is absent, and LT_CHANNEL_AUTO where it would mix speakers. */
bool lt_audio_check_channel(const lt_audio *audio, int channel, GError **error);
/* The lt_time_span of each stretch of speech on a channel that exists, judged by level. Stretches are at
 * least `min_pause_s` apart. Another channel's speaker, heard faintly on this one, is left out. */
GArray *lt_audio_speech(const lt_audio *audio, int channel, double min_pause_s);

/* ---- Frames ---- */

enum { LT_VOICE_FRAMES_PER_S = 100, LT_VOICE_SHORTEST_PAUSE_FRAMES = 25 };

/* COVAREP's 74 columns in their order, five formants, then the clinical features. */
typedef enum {
    LT_VOICE_F0,     /* 0 when unvoiced */
    LT_VOICE_VOICED, /* 0 or 1 */
    LT_VOICE_NAQ,
    LT_VOICE_QOQ,
    LT_VOICE_H1H2,
    LT_VOICE_PSP,
    LT_VOICE_MDQ,
    LT_VOICE_PEAK_SLOPE,
    LT_VOICE_RD,
    LT_VOICE_RD_CONFIDENCE,
    LT_VOICE_CREAK,
    LT_VOICE_MCEP,
    LT_VOICE_HMPDM = LT_VOICE_MCEP + 25,
    LT_VOICE_HMPDD = LT_VOICE_HMPDM + 25,
    LT_VOICE_FORMANT = LT_VOICE_HMPDD + 13,
    LT_VOICE_LOUDNESS = LT_VOICE_FORMANT + 5, /* in dB of full scale */
    LT_VOICE_JITTER,
    LT_VOICE_SHIMMER,
    LT_VOICE_HNR,
    LT_VOICE_CPP,
    LT_VOICE_ALPHA_RATIO,
    LT_VOICE_HAMMARBERG,
    LT_VOICE_HEARD_LOUDNESS,
    LT_VOICE_FLUX,
    LT_VOICE_N_FEATURES,
    LT_VOICE_N_COVAREP = LT_VOICE_FORMANT,
    LT_VOICE_N_PAPER = LT_VOICE_LOUDNESS, /* the 79 of Alhanai, Ghassemi and Glass */
} lt_voice_feature;

typedef enum {
    LT_FAMILY_PITCH,
    LT_FAMILY_GLOTTAL,
    LT_FAMILY_CREAK,
    LT_FAMILY_CEPSTRUM,
    LT_FAMILY_PHASE,
    LT_FAMILY_FORMANTS,
    LT_FAMILY_CLINICAL,
    LT_N_FAMILIES,
} lt_voice_family;

typedef struct {
    const char *name; /* the column, such as "f0_hz" or "mcep_3" */
    lt_voice_family family;
    int decimals;
    bool needs_voicing; /* its statistics leave out unvoiced frames */
} lt_voice_feature_info;

const lt_voice_feature_info *lt_voice_feature_at(size_t feature);
extern const char *const lt_voice_family_names[LT_N_FAMILIES];

typedef enum {
    LT_VOICE_PRESENT,
    LT_MISSING_NOT_ASKED,
    LT_MISSING_SILENCE,
    LT_MISSING_UNVOICED,
    LT_MISSING_CYCLES,
    LT_MISSING_RESONANCE,
    LT_MISSING_BAND,
    LT_MISSING_IN_FILE,
    LT_MISSING_AUDIO,
    LT_MISSING_FRAMES,
    LT_MISSING_SPEECH,
    LT_MISSING_SPREAD,

    LT_MISSING_PROMPT,
    LT_N_VOICE_REASONS,
} lt_voice_reason;

/* A few words, such as "unvoiced" or "digital silence". */
extern const char *const lt_voice_reason_texts[LT_N_VOICE_REASONS];

typedef struct {
    size_t index; /* its centre is at index / LT_VOICE_FRAMES_PER_S */
    float values[LT_VOICE_N_FEATURES];
    guint8 reasons[LT_VOICE_N_FEATURES]; /* lt_voice_reason */
    bool speech;                         /* inside a stretch of speech */
    bool syllable;                       /* the centre of a syllable */
    bool from_audio;                     /* false: pauses and syllables are unknown */
} lt_voice_frame;

/* A frame from one row of a COVAREP file (74 values) and of a FORMANT file (5); either may be NULL. Values
 * that are not finite, and voice quality where VUV is 0, become missing. */
lt_voice_frame lt_voice_frame_from_columns(size_t index, const float *covarep, const float *formants);

/* Consecutive frames, and the glottal closures among them. */
typedef struct {
    const lt_voice_frame *frames;
    size_t n_frames;
    const double *closures_s;
    size_t n_closures;
} lt_voice_batch;

/* Called in time order on the caller's thread. False, with the error set, stops the analysis. */
typedef bool (*lt_voice_sink)(void *data, const lt_voice_batch *batch, GError **error);

/* Zero gives each default. */
typedef struct {
    int channel;
    unsigned families;           /* bits 1 << lt_voice_family; all. Pitch is always computed. */
    double f0_min_hz, f0_max_hz; /* 50 and 600 */
    double formant_max_hz;       /* 5500 */
    bool legacy;                 /* all families, as Lowtide 0.2 defined them: for its models alone */
    lt_pool *pool;
    const lt_observer *observer; /* for progress */
} lt_voice_options;

/* Fills in the defaults and refuses values out of range. Analysis does this too. */
bool lt_voice_options_settle(lt_voice_options *options, GError **error);

bool lt_voice_analyze(lt_audio *audio, const lt_voice_options *options, lt_voice_sink sink, void *data,
                      GError **error);

/* ---- Summaries ---- */

typedef enum {
    LT_VOICE_MEAN,
    LT_VOICE_MAX,
    LT_VOICE_MIN,
    LT_VOICE_MEDIAN,
    LT_VOICE_SD,
    LT_VOICE_SKEW,
    LT_VOICE_KURTOSIS, /* excess */
    LT_VOICE_N_STATISTICS,
} lt_voice_statistic;

typedef enum {
    LT_VOICE_SPEECH_S,          /* pauses left out */
    LT_VOICE_SYLLABLES,         /* their number */
    LT_VOICE_SPEAKING_RATE,     /* syllables a second, pauses included */
    LT_VOICE_ARTICULATION_RATE, /* syllables a second, pauses left out */
    LT_VOICE_PAUSES,            /* silences of 0.25 s or more inside a response */
    LT_VOICE_PAUSE_MEAN_S,      /* 0 without pauses */
    LT_VOICE_PAUSE_SHARE,
    LT_VOICE_LATENCY_S, /* from the prompt's end to the first speech; the median, for a whole recording */
    LT_VOICE_F0_SD_SEMITONES,
    LT_VOICE_F0_RANGE_SEMITONES, /* from the 20th percentile to the 80th */
    LT_VOICE_VOICED_RUN_S,       /* the mean length of unbroken voicing */
    LT_VOICE_N_MEASURES,
} lt_voice_measure;

extern const char *const lt_voice_statistic_names[LT_VOICE_N_STATISTICS];
extern const char *const lt_voice_measure_names[LT_VOICE_N_MEASURES];

/* Statistics are over the frames that hold speech. The first LT_VOICE_N_PAPER rows are the paper's 553. */
typedef struct {
    float statistics[LT_VOICE_N_FEATURES][LT_VOICE_N_STATISTICS];
    float measures[LT_VOICE_N_MEASURES];
    guint8 feature_reasons[LT_VOICE_N_FEATURES]; /* why any statistic of the feature is missing */
    guint8 measure_reasons[LT_VOICE_N_MEASURES];
} lt_voice_description;

/* The time of one response. */
typedef struct {
    double start_s, end_s; /* the end may be INFINITY */
    double prompt_end_s;   /* when the other speaker stopped; NaN if nobody prompted it */
} lt_voice_turn;

typedef struct lt_voice_summary lt_voice_summary;

/* Turns are copied. They may come in any order, overlap, or lie past the last frame. */
lt_voice_summary *lt_voice_summary_new(const lt_voice_turn *turns, size_t n_turns);
void lt_voice_summary_free(lt_voice_summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_voice_summary, lt_voice_summary_free)

/* Frames must come in time order. Leave out those that should not count, such as an interruption. */
void lt_voice_summary_add(lt_voice_summary *summary, const lt_voice_frame *frame);
/* For a frame that is left out: speech in it keeps the silence around it from counting as a pause. */
void lt_voice_summary_pass_over(lt_voice_summary *summary, const lt_voice_frame *frame);
/* lt_voice_summary_add as an lt_voice_sink. */
bool lt_voice_summary_take(void *summary, const lt_voice_batch *batch, GError **error);
/* After the last frame. Borrowed, [n_turns + 1]: each turn, then all the turns together. */
const lt_voice_description *lt_voice_summary_finish(lt_voice_summary *summary);
