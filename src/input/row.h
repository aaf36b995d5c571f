/* A record as the start of a row of output. */
#pragma once

#include "input/reader.h"

/* Adds what says whose text a row is about: id, person, conversation, speaker and text. */
void lt_row_add_record(lt_json *row, const lt_record *record);
