/* The options that tell who the participant of an interview is. */
#pragma once

#include "interview/voice_choices.h"

typedef struct {
    char *speaker, *interviewer;
    double offset_s;
} cli_participant;

// clang-format off
#define CLI_PARTICIPANT_ENTRIES(p) \
    {"speaker", 0, 0, G_OPTION_ARG_STRING, &(p).speaker, "The participant's name in the transcript", "NAME"}, \
    {"interviewer", 0, 0, G_OPTION_ARG_STRING, &(p).interviewer, "Or the interviewer's name", "NAME"}, \
    {"offset", 0, 0, G_OPTION_ARG_DOUBLE, &(p).offset_s, "Seconds to add to the transcript's times", "S"}
// clang-format on

bool cli_participant_apply(const cli_participant *participant, lt_interview_options *options, GError **error);
void cli_participant_clear(cli_participant *participant);
