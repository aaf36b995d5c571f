#include "cli/outputs.h"

#include "train/loop.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_OUTPUTS = 16 };

typedef struct {
    char *name; /* NULL: standard output */
    struct stat before;
    char *checkpoint; /* where a training run that writes this would keep its own */
    lt_row_file *rows;
    bool offers_resume;
} output;

/* An entry is complete before it is counted, for the sake of signal handlers. */
static output outputs[MAX_OUTPUTS];
static _Atomic int n_outputs;

static output *find_or_add(const char *path)
{
    const char *name = g_strcmp0(path, "-") == 0 ? NULL : path;
    for (int i = 0; i < n_outputs; i++)
        if (g_strcmp0(outputs[i].name, name) == 0)
            return &outputs[i];
    g_assert(n_outputs < MAX_OUTPUTS);
    output *added = &outputs[n_outputs];
    *added = (output){g_strdup(name), .checkpoint = name ? lt_checkpoint_path(name) : NULL};
    if (name)
        stat(name, &added->before);
    n_outputs++;
    return added;
}

void cli_promise(const char *path)
{
    find_or_add(path);
}

lt_row_file *cli_output_open(const char *path, lt_row_mode mode, GError **error)
{
    output *found = find_or_add(path);
    if (!found->rows)
        found->rows = lt_row_file_open(found->name, mode, error);
    return found->rows;
}

void cli_offer_resume(const char *path, bool offer)
{
    find_or_add(path)->offers_resume = offer;
}

lt_writer *cli_open_writer_at(lt_write_options options, GError **error)
{
    options.file = cli_output_open(options.path, LT_ROWS_REPLACE, error);
    return options.file ? lt_writer_open(&options, error) : NULL;
}

/* Files that belong together, such as the sides of a split, are not left half old and half new by Ctrl-C. */
bool cli_outputs_commit(GError **error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool committed = true;
    for (int i = 0; committed && i < n_outputs; i++)
        committed = !outputs[i].rows || lt_row_file_commit(outputs[i].rows, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return committed;
}

bool cli_outputs_end_batch(size_t n_unusable, size_t n_inputs, const char *what, GError **error)
{
    return n_unusable == 0 ||
           ((n_unusable == n_inputs || cli_outputs_commit(error)) &&
            lt_fail(error, LT_ERROR_INPUT, "%zu of the %zu %s", n_unusable, n_inputs, what));
}

void cli_outputs_clear(void)
{
    while (n_outputs > 0) {
        output *last = &outputs[--n_outputs];
        g_clear_pointer(&last->rows, lt_row_file_free);
        g_free(last->name);
        g_free(last->checkpoint);
    }
}

#define APPEND(...) append(line, size, (const char *[]){__VA_ARGS__, NULL})

static void append(char *line, size_t size, const char *const *parts)
{
    for (; *parts; parts++)
        g_strlcat(line, *parts, size);
}

static bool is_untouched(const output *o)
{
    struct stat now;
    return stat(o->name, &now) != 0 ||
           ((S_ISREG(now.st_mode) || S_ISDIR(now.st_mode)) && now.st_ino == o->before.st_ino &&
            now.st_mtim.tv_sec == o->before.st_mtim.tv_sec &&
            now.st_mtim.tv_nsec == o->before.st_mtim.tv_nsec);
}

static void describe(const output *o, char *line, size_t size, bool after_signal)
{
    const lt_row_file_state *rows = o->rows ? lt_row_file_get_state(o->rows) : NULL;
    if (rows && rows->committed)
        return;
    if (rows && rows->path && (rows->begun || (after_signal && rows->n_kept > 0))) {
        if (strcmp(rows->path, rows->target) != 0)
            APPEND("; ", o->name, " is as it was, and the new rows are in ", rows->path);
        else if (after_signal || o->offers_resume)
            APPEND("; ", o->name, " holds the rows so far");
        if (o->offers_resume)
            APPEND("; run the command again with --resume to go on");
    } else if (after_signal && is_untouched(o)) {
        APPEND("; ", o->name, o->before.st_ino ? " is as it was" : " was not written");
        if (access(o->checkpoint, F_OK) == 0)
            APPEND("; run the command again to go on from its checkpoint");
    }
}

void cli_outputs_describe(char *line, size_t size, bool after_signal)
{
    for (int i = 0; i < n_outputs; i++)
        if (outputs[i].name)
            describe(&outputs[i], line, size, after_signal);
}

bool cli_outputs_defer_signal(int number)
{
    for (int i = 0; i < n_outputs; i++)
        if (outputs[i].rows && lt_row_file_defer_signal(outputs[i].rows, number))
            return true;
    return false;
}
