/* What every command shares: the options that mean the same everywhere, and progress on standard error. */
#pragma once

#include "base/observer.h"
#include "base/pool.h"
#include "cli/option.h"
#include "cli/outputs.h"
#include "nn/model.h"
#include "record/shard.h"
#include "service/options.h"

/* Groups of shared options. --quiet and --help are always there. */
typedef enum {
    CLI_MODEL = 1 << 0,   /* --model, --precision */
    CLI_INPUT = 1 << 1,   /* --encoding, --text-column and the other options of reading */
    CLI_DATES = 1 << 2,   /* --date-column, --date-order, --wave-column */
    CLI_FORMAT = 1 << 3,  /* --format */
    CLI_OUTPUT = 1 << 4,  /* --output */
    CLI_REPORT = 1 << 5,  /* --report */
    CLI_THREADS = 1 << 6, /* --threads */
    CLI_SEED = 1 << 7,    /* --seed */
    CLI_SHARD = 1 << 8,   /* --shard */
    CLI_MODELS = 1 << 9,  /* as CLI_MODEL, and --model may be repeated */
} cli_groups;

typedef struct cli_command cli_command;

typedef struct {
    const cli_command *command;
    int argc;
    char **argv;
    lt_job_options *job; /* optional: cli_parse fills it, and `read`, through that job's table */
    /* Filled by cli_parse. */
    char **arguments; /* what is not an option; ends with NULL */
    size_t n_arguments;
    char **models;     /* each --model given, or NULL */
    const char *model; /* the first of them, or NULL */
    lt_precision precision;
    const char *format, *output, *report;
    gint64 seed;
    lt_read_options read;
    lt_shard shard;
    const char *help; /* the resources in LOWTIDE_HELP, as valid UTF-8; NULL without any */
    lt_pool *pool;
    const lt_observer *observer;
    GPtrArray *kept;              /* owns the options' strings */
    GPtrArray *sources, *targets; /* the paths that the call reads and writes */
} cli_call;

/* False, with the error set, ends the program: status 2 for LT_ERROR_USAGE, else 1. */
typedef bool cli_run(cli_call *call, GError **error);

struct cli_command {
    const char *name; /* one or two words */
    const char *arguments, *summary;
    cli_run *run;
};

/* Parses the command's own `options` (may be NULL) and the shared groups. A row without a `value` amends the
 * shared option of its name. `details` (may be NULL) closes the
 * help. Refuses a file to write that is also read, is named twice, or cannot be made. */
bool cli_parse(cli_call *call, cli_groups groups, const lt_option *options, const char *details,
               GError **error);
void cli_call_clear(cli_call *call);

/* Likewise for the inputs (may be NULL) and the results whose names only the command can work out. */
bool cli_protect_inputs(const cli_call *call, char *const *paths, GError **error);
bool cli_claim_target(const cli_call *call, const char *path, GError **error);

/* Refuses fewer than `least` or more than `most` arguments. */
bool cli_expect_arguments(const cli_call *call, size_t least, size_t most, GError **error);
/* Refuses an argument that does not exist, before a model is loaded. One that may be a person's words is not
 * repeated, and gets `advice` instead. */
bool cli_check_files(const cli_call *call, bool may_be_missing, const char *advice, GError **error);
/* Both of those. */
bool cli_expect_files(const cli_call *call, size_t least, size_t most, GError **error);
/* For a command that goes on past an unusable file: one of several may be missing. */
bool cli_expect_batch(const cli_call *call, GError **error);

/* A result that is no rows, to --output. */
bool cli_write_text(const cli_call *call, const char *text, size_t size, GError **error);
/* The writer that --format and --output ask for. */
lt_writer *cli_open_writer(const cli_call *call, GError **error);
/* For rows with suicidal language: puts the text of LOWTIDE_HELP under a table on standard output. */
void cli_show_help_text(const cli_call *call, const lt_writer *writer);

/* Shows progress with the time left, and warnings, on standard error. */
const lt_observer *cli_observer(void);
/* Takes the progress line off the terminal, before anything else is printed there. */
void cli_progress_clear(void);
