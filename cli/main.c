/* Finds the command, runs it, and turns its error into a line and an exit status. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/ending.h"
#include "cli/help.h"

#include <locale.h>
#include <stdio.h>

enum { STATUS_DONE, STATUS_FAILED, STATUS_USAGE };

/* In the order of the help. A row without a name is a heading. */
static const cli_command commands[] = {
    {.summary = "Find signs"},
    {"analyze", "FILE...", "Find symptoms, intensity and evidence in each utterance", cli_analyze},
    {"history", "FILE|DIR...", "Estimate each person's questionnaire from their writings", cli_history},
    {"interview", "FILE|DIR...", "Estimate each interview's score from transcript and audio", cli_interview},
    {"transcribe", "AUDIO...", "Write who said what and when, from a recording", cli_transcribe},
    {"serve", "", "Serve the HTTP API and its web page", cli_serve},
    {.summary = "Features and pictures"},
    {"voice", "AUDIO...", "Measure acoustic features, by frame, response or recording", cli_voice},
    {"embed", "FILE...", "Compute a sentence embedding for each text", cli_embed},
    {"map", "FILE...", "Draw the texts, with those alike near each other", cli_map},
    {"attention", "FILE...", "Draw a model's attention, by layer and head", cli_attention},
    {.summary = "Build a dataset"},
    {"corpus curate", "FILE...", "Take clean sentences from dumps, dialogues and tables", cli_corpus_curate},
    {"corpus expand", "FILE...", "Find words that are used like your seed words", cli_corpus_expand},
    {"corpus label", "FILE...", "Label texts by editable keyword rules", cli_corpus_label},
    {"corpus split", "FILE...", "Sample and split, keeping authors and duplicates together",
     cli_corpus_split},
    {"bws design", "ITEMS", "Make balanced questions for Best-Worst Scaling", cli_bws_design},
    {"bws serve", "DATABASE", "Serve the Best-Worst Scaling annotation site", cli_bws_serve},
    {"bws score", "FILE...", "Turn best and worst choices into scores and reliability", cli_bws_score},
    {.summary = "Train, compare and keep models"},
    {"train", "RECIPE DATA...", "Fit a model by a named recipe, and write its folder", cli_train},
    {"evaluate", "TRUTH [DATA...]", "Score a model or a run file against the truth", cli_evaluate},
    {"evaluate compare", "TRUTH [DATA...]", "Score many models and run files, with their differences",
     cli_evaluate_compare},
    {"model pull", "[MODEL...]", "Fetch a model, for use offline", cli_model_pull},
    {"model list", "", "List the models on this machine", cli_model_list},
    {"model info", "[MODEL]", "Say what a model is, and where it came from", cli_model_info},
    {"model export", "MODEL", "Write a model as a checkpoint that `transformers` loads", cli_model_export},
    {0},
};

static void print_commands(FILE *stream)
{
    g_autoptr(GString) text = g_string_new(
        "Lowtide finds signs of depression in what people write and say, and shows its evidence.\n"
        "It does not diagnose.\n\nUsage: lowtide COMMAND [OPTION...]\n");
    for (const cli_command *command = commands; command->summary; command++)
        if (command->name)
            g_string_append_printf(text, "  %-18s%s\n", command->name, command->summary);
        else
            g_string_append_printf(text, "\n%s:\n", command->summary);
    g_string_append(text, "\n`lowtide COMMAND --help` lists a command's options.\n");
    cli_help_print(stream, text->str);
}

/* Says which words may follow one such as `corpus`. Any other is not repeated: it may be someone's text. */
static void refuse_command(const char *word)
{
    g_autofree char *prefix = g_strconcat(word, " ", NULL);
    g_autoptr(GString) endings = g_string_new(NULL);
    const char *names[G_N_ELEMENTS(commands)] = {0}, **next = names;
    for (const cli_command *command = commands; command->summary; command++) {
        if (!command->name)
            continue;
        *next++ = command->name;
        if (g_str_has_prefix(command->name, prefix))
            g_string_append_printf(endings, "%s%s", endings->len ? ", " : "", command->name + strlen(prefix));
    }
    g_autofree char *hint = cli_suggestion(word, names, "");
    if (endings->len > 0)
        fprintf(stderr, "lowtide: `%s` needs one of: %s (see `lowtide --help`)\n", word, endings->str);
    else
        fprintf(stderr, "lowtide: the first argument must be a command%s (see `lowtide --help`)\n",
                *hint ? hint : ", such as `analyze`");
}

static const cli_command *find_command(char **words, int n_words)
{
    g_autofree char *name = g_strjoin(" ", words[0], n_words == 2 ? words[1] : NULL, NULL);
    for (const cli_command *command = commands; command->summary; command++)
        if (g_strcmp0(command->name, name) == 0)
            return command;
    return NULL;
}

static int run(const cli_command *command, int argc, char **argv)
{
    g_autofree char *name = g_strconcat("lowtide ", command->name, NULL);
    g_set_prgname(name);
    cli_call call = {.command = command, .argc = argc, .argv = argv};
    g_autoptr(GError) error = NULL;
    cli_ending_prepare();
    bool ran = command->run(&call, &error) || g_error_matches(error, CLI_HELP_SHOWN, 0);
    if (ran)
        g_clear_error(&error);
    bool done = cli_ending_deliver(ran, &error);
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
    if (argc > 1 && g_str_equal(argv[1], "help")) {
        memmove(argv + 1, argv + 2, (argc - 2) * sizeof *argv);
        argv[argc - 1] = "--help";
    }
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
        refuse_command(argv[1]);
    else
        print_commands(stderr);
    return STATUS_USAGE;
}
