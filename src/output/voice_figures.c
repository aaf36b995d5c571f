#include "output/voice_figures.h"

#include <math.h>

const lt_voice_figure lt_voice_figures[] = {
    {"speech_s", "Speech", "s", 1, -1, LT_VOICE_SPEECH_S},
    {"speaking_rate", "Speaking rate", "syllables/s", 2, -1, LT_VOICE_SPEAKING_RATE},
    {"latency_s", "Wait before answering", "s", 2, -1, LT_VOICE_LATENCY_S},
    {"pauses", "Pauses", "", 0, -1, LT_VOICE_PAUSES},
    {"pause_mean_s", "Mean pause", "s", 2, -1, LT_VOICE_PAUSE_MEAN_S},
    {"pause_share", "Share in pauses", "", 2, -1, LT_VOICE_PAUSE_SHARE},
    {"f0_hz_median", "Pitch", "Hz", 0, LT_VOICE_F0, LT_VOICE_MEDIAN},
    {"f0_sd_semitones", "Pitch variation", "semitones", 2, -1, LT_VOICE_F0_SD_SEMITONES},
    {"loudness_db_sd", "Loudness variation", "dB", 1, LT_VOICE_LOUDNESS, LT_VOICE_SD},
    {"jitter_percent_mean", "Jitter", "%", 2, LT_VOICE_JITTER, LT_VOICE_MEAN},
    {"shimmer_percent_mean", "Shimmer", "%", 1, LT_VOICE_SHIMMER, LT_VOICE_MEAN},
    {"hnr_db_mean", "Harmonics to noise", "dB", 1, LT_VOICE_HNR, LT_VOICE_MEAN},
    {0},
};

float lt_voice_figure_value(const lt_voice_figure *figure, const lt_voice_description *voice)
{
    if (!voice)
        return NAN;
    return figure->feature < 0 ? voice->measures[figure->index]
                               : voice->statistics[figure->feature][figure->index];
}

/* NULL where there is a value, or no voice at all. */
static const char *why_missing(const lt_voice_figure *figure, const lt_voice_description *voice)
{
    if (!voice || !isnan(lt_voice_figure_value(figure, voice)))
        return NULL;
    return lt_voice_reason_texts[figure->feature < 0 ? voice->measure_reasons[figure->index]
                                                     : voice->feature_reasons[figure->feature]];
}

char *lt_voice_figure_text(const lt_voice_figure *figure, const lt_voice_description *voice)
{
    float value = lt_voice_figure_value(figure, voice);
    return isfinite(value) ? g_strchomp(g_strdup_printf("%.*f %s", figure->decimals, value, figure->unit))
                           : NULL;
}

static void append_titles(GString *text, const lt_voice_description *voice, const char *reason)
{
    const char *separator = text->len ? "; " : "";
    for (const lt_voice_figure *figure = lt_voice_figures; figure->key; figure++) {
        if (g_strcmp0(why_missing(figure, voice), reason) != 0)
            continue;
        g_autofree char *title = g_ascii_strdown(figure->title, -1);
        g_string_append_printf(text, "%s%s", separator, title);
        separator = ", ";
    }
    g_string_append_printf(text, " (%s)", reason);
}

char *lt_voice_unmeasured_text(const lt_voice_description *voice)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (const lt_voice_figure *figure = lt_voice_figures; figure->key; figure++) {
        const char *reason = why_missing(figure, voice);
        if (reason && g_hash_table_add(told, (char *)reason))
            append_titles(text, voice, reason);
    }
    return g_string_free(text, FALSE);
}

lt_json *lt_voice_figures_to_json(const lt_voice_description *voice)
{
    if (!voice)
        return NULL;
    lt_json *json = json_object_new_object(), *missing = json_object_new_object();
    for (const lt_voice_figure *figure = lt_voice_figures; figure->key; figure++) {
        float value = lt_voice_figure_value(figure, voice);
        lt_json_set_number(json, figure->key, value, figure->decimals);
        if (isnan(value))
            lt_json_set_string(missing, figure->key, why_missing(figure, voice));
    }
    lt_json_set(json, "missing", missing);
    return json;
}

void lt_voice_figures_add_cells(lt_cells *cells, const lt_voice_description *voice)
{
    for (const lt_voice_figure *figure = lt_voice_figures; figure->key; figure++) {
        g_autofree char *title = g_strconcat("voice.", figure->key, NULL);
        lt_cells_add_number(cells, title, lt_voice_figure_value(figure, voice), figure->decimals);
    }
}
