/* Finds the command, runs it, and turns its error into a line and an exit status. */
#include "cli/commands.h"

#include <locale.h>
#include <stdio.h>

enum { STATUS_DONE, STATUS_FAILED, STATUS_USAGE };

// clang-format off
static const cli_command *const commands[] = {
    &cli_interview,
    &cli_voice,
    &cli_train,
    &cli_evaluate,
    &cli_evaluate_compare,
    &cli_bws_design,
    &cli_bws_serve,
    &cli_bws_score,
    &cli_model_pull,
    &cli_model_list,
    &cli_model_info,
    &cli_model_export,
    &cli_analyze,
    &cli_history,
    &cli_serve,
    &cli_embed,
    &cli_map,
    &cli_attention,
    &cli_corpus_curate,
    &cli_corpus_expand,
    &cli_corpus_label,
    &cli_corpus_split,
    NULL,
};
// clang-format on

static void print_commands(FILE *stream)
{
    fputs("Lowtide finds signs of depression in what people write and say, and shows its evidence.\n"
          "It does not diagnose.\n\nUsage: lowtide COMMAND [OPTION...]\n\n",
          stream);
    for (const cli_command *const *command = commands; *command; command++)
        fprintf(stream, "  %-18s%s\n", (*command)->name, (*command)->summary);
    fputs("\n`lowtide COMMAND --help` lists a command's options.\n", stream);
}

static const cli_command *find_command(char **words, int n_words)
{
    g_autofree char *name = g_strjoin(" ", words[0], n_words == 2 ? words[1] : NULL, NULL);
    for (const cli_command *const *command = commands; *command; command++)
        if (g_str_equal((*command)->name, name))
            return *command;
    return NULL;
}

static int run(const cli_command *command, int argc, char **argv)
{
    g_autofree char *name = g_strconcat("lowtide ", command->name, NULL);
    g_set_prgname(name);
    cli_call call = {.command = command, .argc = argc, .argv = argv};
    g_autoptr(GError) error = NULL;
    bool done = command->run(&call, &error);
    cli_call_clear(&call);
    cli_progress_clear();
    if (done)
        return STATUS_DONE;
    bool misused = g_error_matches(error, LT_ERROR, LT_ERROR_USAGE);
    fprintf(stderr, misused ? "lowtide: %s (see `%s --help`)\n" : "lowtide: %s\n", error->message,
            g_get_prgname());
    return misused ? STATUS_USAGE : STATUS_FAILED;
}

int main(int argc, char **argv)
{
    /* Arguments, help and results are UTF-8 whatever the user's locale, and numbers keep their point. */
    setlocale(LC_CTYPE, "C.UTF-8");
    for (int n_words = MIN(argc - 1, 2); n_words > 0; n_words--) {
        const cli_command *command = find_command(argv + 1, n_words);
        if (command)
            return run(command, argc - n_words, argv + n_words);
    }
    if (argc == 2 && g_str_equal(argv[1], "--version")) {
        puts("lowtide " LT_VERSION);
        return STATUS_DONE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[argc - 1])) {
        print_commands(stdout);
        return STATUS_DONE;
    }
    if (argc > 1)
        fprintf(stderr, "lowtide: `%s` is not a whole command\n\n", argv[1]);
    print_commands(stderr);
    return STATUS_USAGE;
}
