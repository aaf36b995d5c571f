#include "text/speech.h"

#include "base/span.h"

#include <stdbool.h>

/* The first quotation at or after `from`, with its marks. The inches of 5'8" open none. */
static bool find_quotation(const char *text, size_t from, lt_span *found)
{
    for (const char *open = strchr(text + from, '"'); open; open = strchr(open + 1, '"')) {
        if ((open > text && g_ascii_isalnum(open[-1])) || g_ascii_isspace(open[1]))
            continue;
        const char *close = strchr(open + 1, '"');
        if (close && !g_ascii_isalnum(close[1])) {
            *found = (lt_span){open - text, close + 1 - text};
            return true;
        }
    }
    return false;
}

/* Whether a sentence goes on with a quotation, or opens one after which nobody is named as its speaker. */
static bool leans_back(const char *text, lt_span sentence, lt_span quotation)
{
    const char *after = text + quotation.end;
    bool attributed = *after == ',' || after[-2] == ',' || (*after == ' ' && g_ascii_islower(after[1]));
    return sentence.start > quotation.start || (sentence.start == quotation.start && !attributed);
}

void lt_speech_join(GArray *sentences, const char *text, size_t max_bytes)
{
    lt_span *spans = (lt_span *)sentences->data, quotation;
    if (sentences->len < 2 || !find_quotation(text, 0, &quotation) ||
        (quotation.start == spans[0].start && quotation.end >= spans[sentences->len - 1].end))
        return;
    size_t last = 0;
    bool found = true;
    for (size_t i = 1; i < sentences->len; i++) {
        while (found && quotation.end <= spans[i].start)
            found = find_quotation(text, quotation.end, &quotation);
        if (found && leans_back(text, spans[i], quotation) && spans[i].end - spans[last].start <= max_bytes)
            spans[last].end = spans[i].end;
        else
            spans[++last] = spans[i];
    }
    g_array_set_size(sentences, last + 1);
}
