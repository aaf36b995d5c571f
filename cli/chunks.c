#include "cli/chunks.h"

#include <math.h>

enum { RECORDS_PER_THREAD = 256, BYTES_PER_THREAD = 32 << 10 };

static GPtrArray *new_chunk(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)lt_record_free);
}

bool cli_check_input(const cli_call *call, char **texts, GError **error)
{
    if (!texts == (call->n_arguments == 0))
        return lt_fail(error, LT_ERROR_USAGE, "give either files (- is standard input) or --text");
    if (texts && call->shard.count > 0)
        return lt_fail(error, LT_ERROR_USAGE, "--shard divides files, not --text");
    return cli_check_files(call, false, "; give a text with --text", error);
}

static size_t n_ahead(const cli_chunk_job *job)
{
    return job->journal ? lt_journal_n_ahead(job->journal) : 0;
}

static bool take_chunk(const cli_chunk_job *job, const GPtrArray *chunk, GError **error)
{
    lt_record **next = (lt_record **)chunk->pdata;
    size_t n_left = chunk->len;
    for (size_t count; n_left > 0 && (count = n_ahead(job)) > 0; next += count, n_left -= count) {
        const void *notes;
        count = MIN(count, n_left);
        if (!lt_journal_replay(job->journal, next, count, &notes, error))
            return false;
        if (job->recall)
            job->recall(job->data, next, count, notes);
    }
    return n_left == 0 || job->handle(job->data, next, n_left, error);
}

static bool read_file(const cli_call *call, size_t index, size_t *n_read, const cli_chunk_job *job,
                      GError **error)
{
    g_autoptr(lt_reader) reader = lt_reader_open(call->arguments[index], &call->read, error);
    if (!reader)
        return false;
    size_t n_threads = lt_pool_size(call->pool);
    g_autoptr(GError) fault = NULL;
    for (bool more = true; more;) {
        g_autoptr(GPtrArray) chunk = new_chunk();
        size_t size = 0;
        do {
            g_autoptr(lt_record) record = lt_reader_next(reader, &fault);
            more = record != NULL;
            if (more && lt_shard_has_record(call->shard, record, (*n_read)++)) {
                size += strlen(record->text);
                g_ptr_array_add(chunk, g_steal_pointer(&record));
            }
        } while (more && chunk->len < n_threads * RECORDS_PER_THREAD && size < n_threads * BYTES_PER_THREAD &&
                 lt_reader_ready(reader));
        if (!take_chunk(job, chunk, error))
            return false;
        /* A task of its own, or its speed would count towards the time left. */
        const char *task = n_ahead(job) > 0 ? "checking the rows so far" : job->task;
        if (!isnan(lt_reader_progress(reader)))
            lt_observer_progress(call->observer, task, (double)index + lt_reader_progress(reader),
                                 (double)call->n_arguments, NULL);
    }
    return lt_pass_on(error, fault);
}

bool cli_run_chunks(const cli_call *call, char **texts, const cli_chunk_job *job, GError **error)
{
    g_autoptr(GPtrArray) given = new_chunk();
    for (size_t i = 0; texts && texts[i]; i++)
        g_ptr_array_add(given, lt_record_new(g_strdup(texts[i]), 0));
    if (!take_chunk(job, given, error))
        return false;
    for (size_t i = 0, n_read = 0; i < call->n_arguments; i++)
        if (!read_file(call, i, &n_read, job, error))
            return false;
    return !job->journal || lt_journal_check_end(job->journal, error);
}
