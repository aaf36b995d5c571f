#include "cli/ending.h"

#include "cli/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { LINE_BYTES = 4096, ROW_PATIENCE_S = 3 };

static const struct {
    int number;
    const char *cause;
} stops[] = {
    {SIGINT, "interrupted"},
    {SIGTERM, "terminated"},
    {SIGHUP, "the terminal has closed"},
    {SIGXCPU, "the limit on CPU time is reached"},
    {SIGPIPE, "the output's reader has gone"},
};

static volatile sig_atomic_t first_signal;

/* Allocates nothing, and takes no lock. */
static bool say_why(const char *cause, bool only_for_files)
{
    char line[LINE_BYTES];
    g_strlcpy(line, isatty(STDERR_FILENO) ? "\r\033[Klowtide: " : "lowtide: ", sizeof line);
    size_t bare = g_strlcat(line, cause, sizeof line);
    cli_outputs_describe(line, sizeof line - 1, true);
    size_t size = strlen(line);
    line[size] = '\n';
    return (only_for_files && size == bare) || write(STDERR_FILENO, line, size + 1) > 0;
}

/* The program dies of the signal itself, so that a shell's loop stops too. A row that is being written is
 * finished first, unless its reader takes too long. */
static void stop(int number)
{
    int kept_errno = errno;
    if (!first_signal) {
        first_signal = number;
        if (number != SIGPIPE && cli_outputs_defer_signal(number)) {
            sigaction(SIGALRM, &(struct sigaction){.sa_handler = stop}, NULL);
            alarm(ROW_PATIENCE_S);
            errno = kept_errno;
            return;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        if (stops[i].number == first_signal)
            say_why(stops[i].cause, first_signal == SIGPIPE);
    signal(first_signal, SIG_DFL);
    sigset_t deadly;
    sigemptyset(&deadly);
    sigaddset(&deadly, first_signal);
    pthread_sigmask(SIG_UNBLOCK, &deadly, NULL);
    raise(first_signal);
    _exit(128 + first_signal); /* a container's first process ignores what it has no handler for */
}

/* GLib would abort, with a trace that means nothing to a user. */
static void take_log(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (level & G_LOG_LEVEL_ERROR &&
        (strstr(message, "failed to allocate") || strstr(message, "out of memory"))) {
        say_why("out of memory; allow it more, or give it less input at a time or fewer --threads", false);
        _exit(1);
    }
    g_log_default_handler(domain, level, message, data);
}

/* Otherwise the first file to be opened would take the number, and with it every message. */
static void fill_closed_streams(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
}

void cli_ending_prepare(void)
{
    fill_closed_streams();
    g_log_set_default_handler(take_log, NULL);
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, as on a full disk */
    struct sigaction action = {.sa_handler = stop}, inherited;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        if (sigaction(stops[i].number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) /* nohup */
            sigaction(stops[i].number, &action, NULL);
}

bool cli_ending_deliver(bool done, GError **error)
{
    bool delivered = done &&
                     ((fflush(stdout) == 0 && !ferror(stdout)) || lt_fail_errno(error, "standard output")) &&
                     cli_outputs_commit(error);
    if (!delivered) {
        char left[LINE_BYTES] = "";
        cli_outputs_describe(left, sizeof left, false);
        g_autofree char *cause = (*error)->message;
        (*error)->message = g_strconcat(cause, left, NULL);
    }
    cli_outputs_clear();
    return delivered;
}
