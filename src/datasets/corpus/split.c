/* Rows wait in a spool, while a few numbers for each stay in memory. */
#include "datasets/corpus/split.h"

#include "base/array.h"
#include "base/random.h"
#include "base/spool.h"
#include "base/values.h"
#include "datasets/corpus/keys.h"
#include "datasets/corpus/rounds.h"
#include "learn/vocabulary.h"
#include "record/spelling.h"
#include "text/clean.h"

enum { SPOOL_MEMORY_BYTES = 4 << 20, MAX_ROWS = 1 << 27, MAX_LABELS_SHOWN = 50 };
static const double MOST_SHARE_ERROR = 0.05;
#define CONVERSATION_SCOPE UINT32_MAX

const char *const lt_side_names[] = {"train", "dev", "test"};

/* A record, as far as any thread can take it. A key of 0 ties nothing. */
typedef struct {
    size_t label; /* its place in the part's `labels` */
    uint64_t wording, author, conversation;
    bool has_label_column;
} digest;

/* A spooled row is one of these letters, its JSON and a NUL. A slice's rows are one entry, in a group of its
 * own. */
enum { PLAIN_ROW = 'p', ROW_WITH_SPLIT = 's' };

typedef struct {
    GArray *digests;
    GString *labels, *spooled, *scratch;
    GString *person; /* of the last flat row that had one, as it is often that of the next */
    uint64_t author;
} part;

typedef struct {
    const lt_split_options *options;
    lt_inputs *inputs;
    lt_spool *spool;
    lt_vocabulary *labels;   /* "" for a row without one */
    lt_spellings *spellings; /* of the labels */
    lt_key_table *ties;
    part *parts;
    GArray *rows;   /* lt_split_row: all, and after sampling those taken */
    bool *is_taken; /* for each row read */
    size_t n_ties, n_read;
    bool has_label_column, has_authors;
    const char *label_column;
} splitter;

bool lt_split_parse_shares(const char *text, double shares[LT_MAX_SIDES], GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text, ",:/", -1);
    size_t count = g_strv_length(parts);
    double total = 0;
    memset(shares, 0, LT_MAX_SIDES * sizeof *shares);
    for (size_t i = 0; i < count && count <= LT_MAX_SIDES; i++) {
        double share = lt_number_parse(g_strdelimit(parts[i], "%", ' '));
        total += share >= 0 ? share : NAN;
        shares[count == 2 ? 2 * i : i] = share;
    }
    if (!isfinite(total) || total == 0)
        return lt_fail(error, LT_ERROR_USAGE,
                       "--shares takes numbers for train, dev and test, such as 72,8,20 or 80,20");
    for (size_t side = 0; side < LT_MAX_SIDES; side++)
        shares[side] /= total;
    return true;
}

static uint32_t tie_of(splitter *s, uint64_t key)
{
    uint32_t tie = key ? lt_key_table_first(s->ties, key, s->n_ties) : s->n_ties;
    s->n_ties += tie == s->n_ties;
    return tie;
}

/* Ends the row that has just been spooled, and adds its wording and its label (may be NULL) to `found`. */
static void add_digest(const part *own, const lt_record *record, const char *label, digest found)
{
    g_string_append_c(own->spooled, '\0');
    size_t size = strlen(record->text);
    g_autoptr(lt_clean) clean =
        lt_text_is_clean(record->text, size) ? NULL : lt_clean_new(record->text, NULL, 0);
    if (!record->skipped)
        found.wording =
            lt_wording_key(clean ? clean->text : record->text, clean ? clean->size : size, own->scratch);
    found.label = own->labels->len;
    g_string_append_c(g_string_append(own->labels, label ? label : ""), '\0');
    g_array_append_val(own->digests, found);
}

static void digest_record(void *data, size_t slice, const lt_record *record, size_t file_index)
{
    const splitter *s = data;
    const part *own = &s->parts[slice];
    const char *label = lt_record_field(record, s->label_column);
    bool has_split = json_object_object_get_ex(record->fields, "split", NULL);
    lt_record_append_row(g_string_append_c(own->spooled, has_split ? ROW_WITH_SPLIT : PLAIN_ROW), record,
                         NULL);
    digest found = {
        .author = lt_record_author_key(record, file_index),
        .conversation =
            record->conversation ? lt_name_key(record->conversation, CONVERSATION_SCOPE - file_index) : 0,
        .has_label_column = label || json_object_object_get_ex(record->fields, s->label_column, NULL),
    };
    add_digest(own, record, label, found);
}

static void digest_flat_row(void *data, size_t slice, const lt_flat_row *row)
{
    part *own = &((const splitter *)data)->parts[slice];
    g_string_append_len(g_string_append_c(own->spooled, PLAIN_ROW), row->json, (gssize)row->size);
    g_string_append_c(own->spooled, '}');
    const char *person = row->record.person;
    if (person && !g_str_equal(person, own->person->str)) {
        g_string_assign(own->person, person);
        own->author = lt_record_author_key(&row->record, 0);
    }
    add_digest(own, &row->record, row->wanted,
               (digest){.author = person ? own->author : 0, .has_label_column = row->wanted != NULL});
}

static bool add_row(splitter *s, const digest *found, const char *spelling, GError **error)
{
    if (s->n_read == MAX_ROWS)
        return lt_fail(error, LT_ERROR_INPUT, "a split takes at most %d rows", MAX_ROWS);
    s->has_label_column |= found->has_label_column;
    s->has_authors |= found->author != 0;
    const char *label = *spelling ? lt_spellings_first(s->spellings, spelling) : "";
    uint32_t wording = tie_of(s, found->wording), author = found->author ? tie_of(s, found->author) : wording;
    lt_split_row row = {lt_vocabulary_add(s->labels, label),
                        {wording, author, found->conversation ? tie_of(s, found->conversation) : wording}};
    g_array_append_val(s->rows, row);
    s->n_read++;
    return true;
}

static bool spool_rows(splitter *s, const GString *rows, GError **error)
{
    g_autofree char *name = g_strdup_printf("%zu", lt_spool_n_groups(s->spool));
    return lt_spool_add(s->spool, lt_spool_group(s->spool, name), rows->str, rows->len, error);
}

static bool collect(void *data, size_t slice, GError **error)
{
    splitter *s = data;
    const part *own = &s->parts[slice];
    const digest *digests = (const digest *)own->digests->data;
    for (size_t i = 0; i < own->digests->len; i++) {
        lt_key_table_prefetch(s->ties, digests[i].wording);
        lt_key_table_prefetch(s->ties, digests[i].author);
    }
    for (size_t i = 0; i < own->digests->len; i++)
        if (!add_row(s, &digests[i], own->labels->str + digests[i].label, error))
            return false;
    bool spooled = own->spooled->len == 0 || spool_rows(s, own->spooled, error);
    g_array_set_size(own->digests, 0);
    g_string_truncate(own->labels, 0);
    g_string_truncate(own->spooled, 0);
    return spooled;
}

static bool read_rows(splitter *s, GError **error)
{
    size_t n_parts = lt_rounds_n_slices(s->options->pool);
    g_autofree part *parts = s->parts = g_new(part, n_parts);
    for (size_t i = 0; i < n_parts; i++)
        parts[i] = (part){.digests = g_array_new(FALSE, FALSE, sizeof(digest)),
                          .labels = g_string_new(NULL),
                          .spooled = g_string_new(NULL),
                          .scratch = g_string_new(NULL),
                          .person = g_string_new(NULL)};
    s->label_column = s->options->label_column ? s->options->label_column : "label";
    s->inputs->options.keep_fields = true;
    bool done = lt_rounds_run(&(lt_rounds){.task = "reading",
                                           .work = digest_record,
                                           .work_on_flat = digest_flat_row,
                                           .wanted = s->label_column,
                                           .added = (const char *[]){"split", NULL},
                                           .collect = collect,
                                           .data = s},
                              s->inputs, s->options->pool, error);
    for (size_t i = 0; i < n_parts; i++) {
        g_array_unref(parts[i].digests);
        g_string_free(parts[i].labels, TRUE);
        g_string_free(parts[i].spooled, TRUE);
        g_string_free(parts[i].scratch, TRUE);
        g_string_free(parts[i].person, TRUE);
    }
    return done;
}

static bool read_quota(const splitter *s, const char *text, size_t *quotas, GError **error)
{
    const char *sign = strrchr(text, '=');
    guint64 wanted = 0;
    if (!g_ascii_string_to_unsigned(sign ? sign + 1 : text, 10, 1, G_MAXUINT32, &wanted, NULL) ||
        (!sign && s->options->quotas[1]))
        return lt_fail(error, LT_ERROR_USAGE,
                       "--take is one number of rows, or LABEL=N for each label to keep");
    g_autofree char *name = sign ? g_strndup(text, sign - text) : g_strdup("");
    gssize label = sign ? lt_vocabulary_find(s->labels, lt_spellings_first(s->spellings, name)) : 0;
    if (label < 0)
        return lt_fail(error, LT_ERROR_INPUT, "--take names `%s`, but no row has that label", name);
    size_t available = sign ? lt_vocabulary_count(s->labels, label) : s->n_read;
    if (wanted > available)
        lt_observer_warn(s->inputs->options.observer, "--take %s: there are only %zu such rows", text,
                         available);
    quotas[label] = wanted;
    return true;
}

/* The rows to take of each label; or, first, of all rows alike. */
static bool find_quotas(const splitter *s, size_t *quotas, GError **error)
{
    const lt_split_options *options = s->options;
    size_t most = options->per_label ? options->per_label : SIZE_MAX;
    for (size_t i = 0; options->balance && i < lt_vocabulary_size(s->labels); i++)
        most = *lt_vocabulary_word(s->labels, i) ? MIN(most, lt_vocabulary_count(s->labels, i)) : most;
    for (size_t i = 0; !options->quotas && i < lt_vocabulary_size(s->labels); i++)
        quotas[i] = most;
    for (char *const *quota = options->quotas; quota && *quota; quota++)
        if (!read_quota(s, *quota, quotas, error))
            return false;
    return true;
}

/* Selection sampling: a row is taken with the chance of those still wanted among those still to come. */
static bool sample_rows(splitter *s, GError **error)
{
    const lt_split_options *options = s->options;
    bool as_one = options->quotas && !strchr(options->quotas[0], '=');
    if (!s->has_label_column &&
        (options->label_column || options->balance || options->per_label || (options->quotas && !as_one)))
        return lt_fail(error, LT_ERROR_INPUT, "there is no column `%s`; name the labels' column with --label",
                       s->label_column);
    size_t n_labels = lt_vocabulary_size(s->labels), n_taken = 0;
    g_autofree size_t *quotas = g_new0(size_t, n_labels), *n_passed = g_new0(size_t, n_labels);
    if (!find_quotas(s, quotas, error))
        return false;
    lt_random random = lt_random_new(options->seed, 0);
    lt_split_row *rows = (lt_split_row *)s->rows->data;
    s->is_taken = g_new(bool, s->n_read);
    for (size_t i = 0; i < s->n_read; i++) {
        size_t label = as_one ? 0 : rows[i].label;
        size_t n_left = (as_one ? s->n_read : lt_vocabulary_count(s->labels, label)) - n_passed[label]++;
        s->is_taken[i] = lt_random_below(&random, n_left) < quotas[label];
        quotas[label] -= s->is_taken[i];
        rows[n_taken] = rows[i];
        n_taken += s->is_taken[i];
    }
    g_array_set_size(s->rows, n_taken);
    return true;
}

bool lt_split_only_samples(const lt_split_options *options)
{
    return options->shares[0] == 1;
}

static bool deal_rows(splitter *s, GError **error)
{
    lt_deal deal = {.rows = (lt_split_row *)s->rows->data,
                    .n_rows = s->rows->len,
                    .n_labels = lt_vocabulary_size(s->labels),
                    .n_ties = s->n_ties,
                    .seed = s->options->seed};
    memcpy(deal.shares, s->options->shares, sizeof deal.shares);
    size_t largest = lt_sides_deal(&deal), sizes[LT_MAX_SIDES] = {0};
    for (size_t i = 0; i < deal.n_rows; i++)
        sizes[deal.rows[i].side]++;
    g_autofree char *cause = g_strdup_printf("authors and duplicates tie %zu of the %zu rows into one group",
                                             largest, deal.n_rows);
    bool uneven = false;
    for (size_t side = 0; side < LT_MAX_SIDES; side++) {
        if (sizes[side] == 0 && deal.shares[side] > 0)
            return lt_fail(error, LT_ERROR_INPUT,
                           "no row is left for %s: %s; give more rows, or fewer --shares",
                           lt_side_names[side], cause);
        uneven |= fabs((double)sizes[side] / (double)deal.n_rows - deal.shares[side]) > MOST_SHARE_ERROR;
    }
    const lt_observer *observer = s->inputs->options.observer;
    if (uneven && largest > 1)
        lt_observer_warn(
            observer, "the sides are far from their shares: %s; `lowtide corpus curate` removes duplicates",
            cause);
    if (!s->has_authors && !lt_split_only_samples(s->options))
        lt_observer_warn(observer,
                         "the rows have no `person` or `author`, so only duplicates are kept together");
    return true;
}

/* With the name of its side, unless that is NULL. Parsing would take most of the time of a split. */
static bool put_row(const lt_row_sink *sink, const char *spooled, const char *side, GString *scratch,
                    GError **error)
{
    const char *json = spooled + 1;
    if (!side)
        return lt_row_sink_put_text(sink, json, error);
    if (*spooled == PLAIN_ROW) {
        g_string_append_len(g_string_truncate(scratch, 0), json, (gssize)(strlen(json) - strlen("}")));
        g_string_append(g_string_append(g_string_append(scratch, ",\"split\":\""), side), "\"}");
        return lt_row_sink_put_text(sink, scratch->str, error);
    }
    g_autoptr(lt_json) row = lt_json_parse(json, strlen(json), error);
    if (row)
        lt_json_set_string(row, "split", side);
    return row && sink->put(sink->data, row, error);
}

static bool write_rows(const splitter *s, const lt_row_sink *sinks, GError **error)
{
    const lt_split_row *next = (const lt_split_row *)s->rows->data;
    const bool *is_taken = s->is_taken;
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t group = 0, n_groups = lt_spool_n_groups(s->spool), size; group < n_groups; group++) {
        g_autoptr(GPtrArray) entries = lt_spool_read(s->spool, group, error);
        if (!entries)
            return false;
        const char *row = g_bytes_get_data(entries->pdata[0], &size);
        for (const char *end = row + size; row < end; row += strlen(row) + 1) {
            if (!*is_taken++)
                continue;
            size_t side = next++->side;
            if (!put_row(&sinks[side], row, lt_split_only_samples(s->options) ? NULL : lt_side_names[side],
                         scratch, error))
                return false;
        }
        lt_observer_progress(s->inputs->options.observer, "writing", (double)group + 1, (double)n_groups,
                             NULL);
    }
    return true;
}

static bool show_to_all(void *data, lt_json *row, GError **error)
{
    const lt_row_sink *sinks = data;
    for (size_t side = 0; side < LT_MAX_SIDES; side++)
        if (sinks[side].expect && !sinks[side].expect(sinks[side].data, row, error))
            return false;
    return true;
}

/* So that the sides have the same columns. */
static bool show_rows(const splitter *s, const lt_row_sink *sinks, GError **error)
{
    lt_row_sink all[LT_MAX_SIDES];
    bool wanted = false;
    for (size_t side = 0; side < LT_MAX_SIDES; side++) {
        all[side] = (lt_row_sink){show_to_all, (lt_row_sink *)sinks};
        wanted |= sinks[side].expect != NULL;
    }
    return !wanted || write_rows(s, all, error);
}

static void clear_count(void *count)
{
    g_free(((lt_split_count *)count)->label);
}

static GArray *count_sides(const splitter *s)
{
    size_t n_labels = lt_vocabulary_size(s->labels),
           n_shown = s->has_label_column && n_labels <= MAX_LABELS_SHOWN ? n_labels : 0;
    GArray *counts = g_array_set_size(lt_array_new(sizeof(lt_split_count), clear_count), n_shown + 1);
    lt_split_count *by_label = &g_array_index(counts, lt_split_count, 0), *all = by_label + n_shown;
    for (size_t i = 0; i < n_shown; i++)
        by_label[i] =
            (lt_split_count){g_strdup(lt_vocabulary_word(s->labels, i)), lt_vocabulary_count(s->labels, i)};
    all->n_read = s->n_read;
    LT_FOR_EACH (const lt_split_row, row, s->rows) {
        all->n_on_side[row->side]++;
        if (n_shown > 0)
            by_label[row->label].n_on_side[row->side]++;
    }
    return counts;
}

static void clear_splitter(splitter *s)
{
    lt_spool_free(s->spool);
    lt_vocabulary_free(s->labels);
    lt_spellings_free(s->spellings);
    g_clear_pointer(&s->ties, lt_key_table_free);
    g_array_unref(s->rows);
    g_free(s->is_taken);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(splitter, clear_splitter)

GArray *lt_corpus_split(lt_inputs *inputs, const lt_split_options *options,
                        const lt_row_sink sinks[LT_MAX_SIDES], GError **error)
{
    g_auto(splitter) s = {.options = options,
                          .inputs = inputs,
                          .spool = lt_spool_new(SPOOL_MEMORY_BYTES),
                          .labels = lt_vocabulary_new(),
                          .spellings = lt_spellings_new(lt_class_fold),
                          .ties = lt_key_table_new(true),
                          .parts = NULL,
                          .rows = g_array_new(FALSE, FALSE, sizeof(lt_split_row))};
    if (!read_rows(&s, error))
        return NULL;
    g_clear_pointer(&s.ties, lt_key_table_free);
    if (s.n_read == 0) {
        lt_fail(error, LT_ERROR_INPUT, "there are no rows to split");
        return NULL;
    }
    return sample_rows(&s, error) && deal_rows(&s, error) && show_rows(&s, sinks, error) &&
                   write_rows(&s, sinks, error)
               ? count_sides(&s)
               : NULL;
}
