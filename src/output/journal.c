/* The file is a series of blocks, each with its size and checksum, so a block that a kill has torn ends it.
 * The first holds a hash of each trait. Each of the others is an `entry`, followed by its rows' notes. */
#include "output/journal.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAX_BLOCK_BYTES = 64 << 20 };

typedef struct {
    uint64_t size, checksum;
} block_head;

typedef struct {
    lt_row_mark mark;
    uint64_t n_rows, input_hash; /* the hash is of every record so far */
} entry;

struct lt_journal {
    lt_row_file *file;
    const lt_row_file_state *rows;
    lt_journal_setup setup;
    char *path;
    int descriptor;
    off_t sound_bytes; /* what follows is torn, or not yet checked */
    GByteArray *header, *block;
    entry replayed;
    size_t n_ahead, n_rows;
    uint64_t input_hash;
    bool replaying, adding, given_up;
};

/* Hidden, so that wildcards and the tools that read a folder of shards pass over it. */
static char *path_beside(const char *rows_path)
{
    g_autofree char *folder = g_path_get_dirname(rows_path), *name = g_path_get_basename(rows_path);
    return g_strdup_printf("%s/.%s.resume", folder, name);
}

/* NULL differs from an empty string. */
static uint64_t hash_text(const char *text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, text ? strlen(text) + 1 : 0, seed);
}

static void hash_records(lt_journal *journal, lt_record *const *records, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const lt_record *record = records[i];
        const char *parts[] = {record->text,
                               record->id ? lt_json_text(record->id) : NULL,
                               record->person,
                               record->conversation,
                               record->speaker,
                               record->skipped,
                               record->question,
                               record->heading,
                               record->kept ? lt_json_text(record->kept) : NULL,
                               record->from_assistant ? "assistant" : NULL,
                               journal->setup.names_files ? record->file : NULL};
        for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
            journal->input_hash = hash_text(parts[part], journal->input_hash);
        if (record->asides)
            journal->input_hash = XXH3_64bits_withSeed(
                record->asides->data, record->asides->len * sizeof(lt_aside), journal->input_hash);
    }
    journal->n_rows += count;
}

static bool read_block(lt_journal *journal)
{
    block_head head;
    if (pread(journal->descriptor, &head, sizeof head, journal->sound_bytes) != sizeof head ||
        head.size == 0 || head.size > MAX_BLOCK_BYTES)
        return false;
    GByteArray *block = g_byte_array_set_size(journal->block, head.size);
    return pread(journal->descriptor, block->data, block->len, journal->sound_bytes + (off_t)sizeof head) ==
               (ssize_t)block->len &&
           XXH3_64bits(block->data, block->len) == head.checksum;
}

static void accept_block(lt_journal *journal)
{
    journal->sound_bytes += (off_t)(sizeof(block_head) + journal->block->len);
}

static bool write_block(const lt_journal *journal, GByteArray *block)
{
    block_head head = {block->len, XXH3_64bits(block->data, block->len)};
    g_byte_array_prepend(block, (const guint8 *)&head, sizeof head);
    errno = ENOSPC; /* what a short write means */
    return write(journal->descriptor, block->data, block->len) == (ssize_t)block->len;
}

static bool refuse(const lt_journal *journal, const char *difference, const char *detail, GError **error)
{
    return lt_fail(
        error, LT_ERROR_INPUT,
        "%s: cannot be resumed: it was made with %s%s; name another --output, or leave out --resume "
        "to start afresh",
        journal->rows->path, difference, detail);
}

static bool take_up(lt_journal *journal, GError **error)
{
    journal->descriptor = open(journal->path, O_RDWR | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
    if (!read_block(journal)) {
        lt_observer_warn(journal->setup.observer,
                         "%s has no journal beside it, so its rows are checked by making them again",
                         journal->rows->path);
        return true;
    }
    for (size_t i = 0; journal->setup.traits[i].difference; i++)
        if ((i + 1) * sizeof(uint64_t) > journal->block->len ||
            memcmp(journal->block->data + i * sizeof(uint64_t), journal->header->data + i * sizeof(uint64_t),
                   sizeof(uint64_t)) != 0)
            return refuse(journal, journal->setup.traits[i].difference, "", error);
    accept_block(journal);
    return journal->replaying = true;
}

/* Whoever forgot --resume can still press Ctrl-C: the earlier rows stay until the new ones are complete. */
static void start_afresh(const lt_journal *journal)
{
    g_autofree char *earlier = path_beside(journal->rows->target);
    if (lt_file_size(journal->rows->target) > 0 && g_file_test(earlier, G_FILE_TEST_EXISTS))
        lt_observer_warn(
            journal->setup.observer,
            "%s is made afresh; to go on from its rows instead, stop, delete %s and add --resume",
            journal->rows->name, journal->rows->path);
    unlink(journal->path);
}

/* Rows beside the target, with their journal, are days of work for all that anyone knows. */
static bool check_nothing_unfinished(const lt_row_file_state *rows, GError **error)
{
    g_autofree char *twin = g_strconcat(rows->target, LT_UNFINISHED, NULL), *its_journal = path_beside(twin);
    return lt_file_size(twin) == 0 || !g_file_test(its_journal, G_FILE_TEST_EXISTS) ||
           lt_fail(error, LT_ERROR_IO,
                   "%s holds the rows of an unfinished run; add --resume to go on with it, or delete it",
                   twin);
}

lt_journal *lt_journal_open(lt_row_file *file, const lt_journal_setup *setup, GError **error)
{
    const lt_row_file_state *rows = lt_row_file_get_state(file);
    if (rows->n_kept == 0 && !check_nothing_unfinished(rows, error))
        return NULL;
    g_autoptr(lt_journal) journal = g_new(lt_journal, 1);
    *journal = (lt_journal){.file = file,
                            .rows = rows,
                            .setup = *setup,
                            .path = path_beside(rows->path),
                            .descriptor = -1,
                            .header = g_byte_array_new(),
                            .block = g_byte_array_new()};
    for (const lt_trait *trait = setup->traits; trait->difference; trait++)
        g_byte_array_append(journal->header, (const guint8 *)&(uint64_t){hash_text(trait->value, 0)},
                            sizeof(uint64_t));
    if (rows->n_kept == 0)
        start_afresh(journal);
    else if (!take_up(journal, error))
        return NULL;
    journal->setup.traits = NULL;
    return g_steal_pointer(&journal);
}

void lt_journal_free(lt_journal *journal)
{
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    g_byte_array_unref(journal->header);
    g_byte_array_unref(journal->block);
    g_free(journal->path);
    g_free(journal);
}

static bool read_entry(lt_journal *journal)
{
    entry *next = &journal->replayed;
    if (!read_block(journal) || journal->block->len < sizeof *next)
        return false;
    memcpy(next, journal->block->data, sizeof *next);
    return next->n_rows > 0 && next->n_rows <= MAX_BLOCK_BYTES &&
           journal->block->len == sizeof *next + next->n_rows * journal->setup.note_size &&
           lt_row_file_skip_to(journal->file, next->mark);
}

size_t lt_journal_n_ahead(lt_journal *journal)
{
    if (journal->n_ahead > 0 || !journal->replaying)
        return journal->n_ahead;
    journal->replaying = read_entry(journal);
    if (!journal->replaying)
        return 0;
    accept_block(journal);
    return journal->n_ahead = journal->replayed.n_rows;
}

bool lt_journal_replay(lt_journal *journal, lt_record *const *records, size_t count, const void **notes,
                       GError **error)
{
    g_assert(count > 0 && count <= journal->n_ahead);
    *notes = journal->block->data + journal->block->len - journal->n_ahead * journal->setup.note_size;
    hash_records(journal, records, count);
    journal->n_ahead -= count;
    if (journal->n_ahead > 0 || journal->input_hash == journal->replayed.input_hash)
        return true;
    g_autofree char *detail =
        g_strdup_printf(" (the first difference is within rows %zu to %zu)",
                        journal->n_rows - (size_t)journal->replayed.n_rows + 1, journal->n_rows);
    return refuse(journal, "other input", detail, error);
}

/* The notes hold scores, so they are no more public than the rows can be. */
static bool begin_adding(lt_journal *journal)
{
    if (journal->descriptor < 0)
        journal->descriptor = open(journal->path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
    return journal->descriptor >= 0 && ftruncate(journal->descriptor, journal->sound_bytes) == 0 &&
           (journal->sound_bytes > 0 || write_block(journal, journal->header));
}

void lt_journal_add(lt_journal *journal, lt_record *const *records, size_t count, const void *notes)
{
    g_assert(!journal->replaying);
    if (journal->given_up)
        return;
    hash_records(journal, records, count);
    entry added = {
        .mark = lt_row_file_mark(journal->file), .n_rows = count, .input_hash = journal->input_hash};
    g_byte_array_append(g_byte_array_set_size(journal->block, 0), (const guint8 *)&added, sizeof added);
    if (notes)
        g_byte_array_append(journal->block, notes, count * journal->setup.note_size);
    journal->adding = journal->adding || begin_adding(journal);
    journal->given_up = !journal->adding || !write_block(journal, journal->block);
    if (journal->given_up)
        lt_observer_warn(journal->setup.observer, "%s: %s; --resume would make the rows from here on again",
                         journal->path, g_strerror(errno));
}

bool lt_journal_check_end(lt_journal *journal, GError **error)
{
    return lt_journal_n_ahead(journal) == 0 || refuse(journal, "other input", " (it has more rows)", error);
}

/* At no moment does a journal lie beside rows that are not its own. */
bool lt_journal_commit(lt_journal *journal, bool stay, GError **error)
{
    g_autofree char *final = path_beside(journal->rows->target);
    if (!g_str_equal(final, journal->path))
        unlink(final);
    if (!lt_row_file_commit(journal->file, error))
        return false;
    if (!stay || rename(journal->path, final) != 0)
        unlink(journal->path);
    return true;
}
