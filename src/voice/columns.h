/* Frames and descriptions as members of a row. `families` is as in lt_voice_options. */
#pragma once

#include "voice/voice.h"

bool lt_voice_has_family(unsigned families, lt_voice_family family);

/* Marks `count` features from `first` on as missing. */
void lt_voice_frame_mark(lt_voice_frame *frame, size_t first, size_t count, lt_voice_reason reason);
/* Stores a value; one that is not finite is missing for `otherwise`. */
void lt_voice_frame_set(lt_voice_frame *frame, size_t feature, float value, lt_voice_reason otherwise);

/* Adds "time_s", the features, "speech" and "missing". */
void lt_voice_frame_to_json(const lt_voice_frame *frame, unsigned families, lt_json *row);

typedef struct {
    unsigned families;
    bool stable_only; /* mostly the mean and the deviation */
    bool without_latency;
} lt_voice_selection;

/* Like lt_voice_description_to_json, for a part of the description. */
void lt_voice_selection_to_json(const lt_voice_description *description, lt_voice_selection selection,
                                lt_json *row);

/* A row's "missing" as one line: "unvoiced: glottal, hnr_db; ...". */
char *lt_voice_missing_text(const lt_json *row);
