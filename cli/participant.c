#include "cli/participant.h"

#include <math.h>

enum { SECONDS_A_DAY = 86400 };

bool cli_participant_apply(const cli_participant *participant, lt_interview_options *options, GError **error)
{
    options->speaker = participant->speaker;
    options->interviewer = participant->interviewer;
    options->offset_s = participant->offset_s;
    return fabs(participant->offset_s) <= SECONDS_A_DAY ||
           lt_fail(error, LT_ERROR_USAGE, "--offset takes seconds, up to a day");
}

void cli_participant_clear(cli_participant *participant)
{
    g_free(participant->speaker);
    g_free(participant->interviewer);
}

bool cli_parse_channel(const char *text, int *channel)
{
    guint64 number = 0;
    if (text && !g_str_equal(text, "mix") &&
        !g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &number, NULL))
        return false;
    *channel = !text ? LT_CHANNEL_AUTO : number > 0 ? (int)number : LT_CHANNEL_MIX;
    return true;
}
