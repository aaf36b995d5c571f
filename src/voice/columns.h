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
/* Like lt_voice_description_to_json, with only the statistics that are stable: mostly mean and deviation. */
void lt_voice_description_to_brief_json(const lt_voice_description *description, unsigned families,
                                        lt_json *row);
/* A row's "missing" as one line: "unvoiced: glottal, hnr_db; ...". */
char *lt_voice_missing_text(const lt_json *row);
