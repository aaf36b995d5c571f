/* The sound behind each sentence of evidence, so that a reader can check words that a machine recognised. */
#include "jobs/interview/result.h"

#include "base/array.h"
#include "jobs/interview/loader.h"
#include "voice/excerpts.h"

static const double MARGIN_S = 0.3, LONGEST_CLIP_S = 120;

static void clear_clip(void *data)
{
    g_bytes_unref(((lt_clip *)data)->sound);
}

/* The others' turns follow their response, but for those that open the interview. */
static lt_time_span find_others_turns(const lt_interview *interview, const lt_quote *quote)
{
    const lt_response *response = lt_response_at(interview, quote->writing);
    if (quote->writing == 0 && response->prompt && strstr(response->prompt, quote->text))
        return (lt_time_span){0, response->time.start_s};
    bool is_last = quote->writing + 1 == interview->responses->len;
    return (lt_time_span){response->time.end_s, is_last ? interview->duration_s : response[1].time.start_s};
}

/* The time of the lines that hold the quotation; or else of its whole response. */
static lt_time_span find_time(const lt_interview *interview, const lt_quote *quote)
{
    const lt_response *response = lt_response_at(interview, quote->writing);
    lt_time_span time = {response->time.start_s, response->time.end_s};
    const char *found = strstr(response->text, quote->text);
    if (!found && response->others_turns && strstr(response->others_turns, quote->text))
        return find_others_turns(interview, quote);
    size_t start = found ? (size_t)(found - response->text) : 0;
    size_t end = found ? start + strlen(quote->text) : SIZE_MAX;
    LT_FOR_EACH (const lt_response_line, line, response->lines) {
        time.start_s = line->offset <= start ? line->time.start_s : time.start_s;
        time.end_s = line->offset < end ? line->time.end_s : time.end_s;
    }
    return time;
}

static void add_quotes(lt_interview_result *result, const GArray *quotes)
{
    LT_FOR_EACH (const lt_quote, quote, quotes) {
        lt_time_span time = find_time(result->interview, quote);
        time.end_s = MIN(time.end_s + MARGIN_S, time.start_s + LONGEST_CLIP_S);
        lt_clip clip = {.quote = quote, .time = {time.start_s - MARGIN_S, time.end_s}};
        if (!lt_interview_result_clip(result, quote))
            g_array_append_val(result->clips, clip);
    }
}

static int compare_clips(const void *a, const void *b)
{
    double first = ((const lt_clip *)a)->time.start_s, second = ((const lt_clip *)b)->time.start_s;
    return (first > second) - (first < second);
}

bool lt_interview_add_clips(lt_interview_result *result, GError **error)
{
    const lt_interview *interview = result->interview;
    if (!interview->is_recognised || !interview->recording || !result->questionnaire)
        return true;
    result->clips = lt_array_new(sizeof(lt_clip), clear_clip);
    add_quotes(result, result->questionnaire->suicidal_sentences);
    LT_FOR_EACH (const lt_item_result, item, result->questionnaire->items)
        add_quotes(result, item->evidence);
    if (result->clips->len == 0)
        return true;
    g_array_sort(result->clips, compare_clips);
    g_autofree lt_time_span *spans = g_new(lt_time_span, result->clips->len);
    for (guint i = 0; i < result->clips->len; i++)
        spans[i] = g_array_index(result->clips, lt_clip, i).time;
    g_autoptr(lt_audio) audio = lt_audio_open(interview->recording, NULL, error);
    g_autoptr(GPtrArray) sounds =
        audio ? lt_audio_excerpts(audio, interview->channel, spans, result->clips->len, error) : NULL;
    for (guint i = 0; sounds && i < sounds->len; i++)
        g_array_index(result->clips, lt_clip, i).sound = g_bytes_ref(sounds->pdata[i]);
    return sounds;
}
