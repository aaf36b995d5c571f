/* A Reddit comment has some fifty members, of which a record needs six, and json-c takes most of the time of
 * reading a dump in building the others. So they are cut from the line first. */
#pragma once

#include "input/intake.h"

/* Sets `pruned` to a line that holds one object, without the plain values that nothing will read. False when
 * the line is anything else: it must then be parsed as it is, which also finds what is wrong with it. */
bool lt_json_prune(const lt_intake *intake, const char *line, const char *end, GString *pruned);
