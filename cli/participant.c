#include "cli/participant.h"

bool cli_participant_apply(const cli_participant *participant, lt_interview_options *options, GError **error)
{
    options->speaker = participant->speaker;
    options->interviewer = participant->interviewer;
    options->offset_s = participant->offset_s;
    return lt_offset_check(participant->offset_s, error);
}

void cli_participant_clear(cli_participant *participant)
{
    g_free(participant->speaker);
    g_free(participant->interviewer);
}
