/* What every command shares: the options that mean the same everywhere, and progress on standard error. */
#pragma once

#include "base/observer.h"
#include "base/pool.h"
#include "cli/outputs.h"
#include "input/shard.h"

/* Groups of shared options. --quiet and --help are always there. */
typedef enum {
    CLI_MODEL = 1 << 0,   /* --model, --precision */
    CLI_INPUT = 1 << 1,   /* --encoding, --input-format, --text-column */
    CLI_DATES = 1 << 2,   /* --date-order */
    CLI_FORMAT = 1 << 3,  /* --format */
    CLI_OUTPUT = 1 << 4,  /* --output */
    CLI_REPORT = 1 << 5,  /* --report */
    CLI_THREADS = 1 << 6, /* --threads */
    CLI_SEED = 1 << 7,    /* --seed */
    CLI_SHARD = 1 << 8,   /* --shard */
} cli_groups;

typedef struct cli_command cli_command;

typedef struct {
    const cli_command *command;
    int argc;
    char **argv;
    /* Filled by cli_parse. */
    char **arguments; /* what is not an option; ends with NULL */
    size_t n_arguments;
    char **models;     /* each --model given, or NULL */
    const char *model; /* the first of them, or NULL */
    char *precision, *format, *output, *report;
    gint64 seed;
    lt_read_options read;
    lt_shard shard;
    lt_pool *pool;
    const lt_observer *observer;
} cli_call;

struct cli_command {
    const char *name; /* one or two words */
    const char *arguments, *summary;
    /* False, with the error set, ends the program: status 2 for LT_ERROR_USAGE, else 1. */
    bool (*run)(cli_call *call, GError **error);
};

/* Parses the shared groups and the command's own `entries` (may be NULL). `details` (may be NULL) closes the
 * help. Refuses an --output or --report that is one of the arguments. */
bool cli_parse(cli_call *call, cli_groups groups, const GOptionEntry *entries, const char *details,
               GError **error);
void cli_call_clear(cli_call *call);

/* Likewise refuses an --output or --report that is one of these further inputs, which may be NULL. */
bool cli_protect_inputs(const cli_call *call, char *const *paths, GError **error);
/* Refuses a further file to write (may be NULL) that is an argument or another result, or cannot be made. */
bool cli_check_target(const cli_call *call, const char *path, GError **error);

/* Refuses fewer than `least` or more than `most` arguments. */
bool cli_expect_arguments(const cli_call *call, size_t least, size_t most, GError **error);

/* Refuses a second --model. */
bool cli_expect_one_model(const cli_call *call, GError **error);

/* The writer that --format and --output ask for. */
lt_writer *cli_open_writer(const cli_call *call, const lt_column *table_columns, const lt_column *csv_columns,
                           GError **error);

/* Shows progress with the time left, and warnings, on standard error. */
const lt_observer *cli_observer(void);
/* Takes the progress line off the terminal, before anything else is printed there. */
void cli_progress_clear(void);
