/* How a command ends: with one line that says why, and what has become of its files. */
#pragma once

#include "base/error.h"

/* Prepares for signals, a closed pipe and a lack of memory. Call it before any file is opened. */
void cli_ending_prepare(void);

/* Delivers what a command has written, if it is `done`. Otherwise adds to its error what it leaves behind. */
bool cli_ending_deliver(bool done, GError **error);
