/* The commands. Each is defined in the file of its name and listed in main.c. */
#pragma once

#include "cli/cli.h"
extern const cli_command cli_voice;
extern const cli_command cli_train;
