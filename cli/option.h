/* A command's options are a table of these rows. GLib splits the command line and lays out the help; the
 * rows make every command check its values, and show its defaults, in the same words. */
#pragma once

#include "base/error.h"

/* Each kind names the type of the variable that `value` points to. Strings live as long as the call. */
typedef enum {
    CLI_FLAG,    /* bool */
    CLI_COUNT,   /* int, from `least` to `most` */
    CLI_NUMBER,  /* double, likewise */
    CLI_TEXT,    /* const char *, and one of `choices` if there are any */
    CLI_TEXTS,   /* char **: the option may be repeated */
    CLI_LIST,    /* char **: likewise, and commas divide it too */
                 /* Paths, which need not be UTF-8. */
    CLI_SOURCE,  /* const char *: a file or a model to read, which no result may overwrite */
    CLI_SOURCES, /* char ** */
    CLI_TARGET,  /* const char *: a file to write */
    CLI_FOLDER,  /* const char *: a folder to write into */
} cli_kind;

typedef struct {
    const char *name; /* NULL ends a table */
    cli_kind kind;
    void *value; /* left as it is without the option. NULL: the row amends the shared option of this name */
    const char *placeholder, *help;
    const char *fallback; /* read as if the user had given it, and shown as the default */
    double least, most;   /* a `most` of 0 sets no upper limit */
    const char *const *choices;
    char letter;
    const char *alias; /* another name, which the help does not show */
    bool hidden, required;
} cli_option;

#define CLI_CHOICES(...)             \
    .choices = (const char *const[]) \
    {                                \
        __VA_ARGS__, NULL            \
    }

/* The domain of the "error" that ends a command which has printed its help, and so is done. */
#define CLI_HELP_SHOWN g_quark_from_static_string("cli-help-shown")

/* Parses a command line into the variables of the rows, and into `arguments`. What it allocates goes into
 * `kept`, an array that frees string vectors. --help prints the help, and fails with CLI_HELP_SHOWN. */
bool cli_options_parse(GOptionContext *context, const cli_option *options, char **words, char ***arguments,
                       GPtrArray *kept, GError **error);
