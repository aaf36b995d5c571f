/* Rows wait in a spool, while a few numbers for each stay in memory. */
#include "datasets/corpus/split.h"

#include "base/array.h"
#include "base/random.h"
#include "base/values.h"
#include "datasets/corpus/keys.h"
#include "learn/vocabulary.h"
#include "record/spelling.h"
#include "text/clean.h"

enum { SPOOL_MEMORY_BYTES = 4 << 20, MAX_ROWS = 1 << 27, MAX_LABELS_SHOWN = 50 };
static const double MOST_SHARE_ERROR = 0.05;
#define CONVERSATION_SCOPE UINT32_MAX

const char *const lt_side_names[] = {"train", "dev", "test"};

/* A row's entry. A key of 0 ties nothing. */
typedef struct {
    uint64_t wording, author, conversation;
    uint32_t json_size;
    bool has_label_column, has_split;
    char texts[]; /* its JSON and its label, each with a NUL */
} digest;

typedef struct {
    const lt_split_options *options;
    const lt_observer *observer;
    lt_vocabulary *labels;   /* "" for a row without one */
    lt_spellings *spellings; /* of the labels */
    lt_key_table *ties;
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

static uint64_t wording_of(const lt_corpus_row *row)
{
    const char *text = row->record->text;
    size_t size = strlen(text);
    g_autoptr(lt_clean) clean = lt_text_is_clean(text, size) ? NULL : lt_clean_new(text, NULL, 0);
    return lt_wording_of(clean ? clean->text : text, clean ? clean->size : size, false, row->scratch).key;
}

static void digest_row(void *data, const lt_corpus_row *row, GString *out)
{
    const char *column = ((const splitter *)data)->label_column, *conversation = row->record->conversation;
    const char *label = row->json ? row->wanted : lt_record_field(row->record, column);
    size_t start = out->len, json_start = start + offsetof(digest, texts);
    lt_corpus_row_append(g_string_set_size(out, json_start), row, NULL);
    digest found = {
        .wording = row->record->skipped ? 0 : wording_of(row),
        .author = lt_corpus_row_author(row),
        .conversation = conversation ? lt_name_key(conversation, CONVERSATION_SCOPE - row->file_index) : 0,
        .json_size = out->len - json_start,
        .has_label_column = label || lt_corpus_row_has(row, column),
        .has_split = lt_corpus_row_has(row, "split"),
    };
    memcpy(out->str + start, &found, offsetof(digest, texts));
    g_string_append(g_string_append_c(out, '\0'), label ? label : "");
}

static void prefetch_ties(void *data, const void *entry)
{
    const digest *found = entry;
    lt_key_table_prefetch(((const splitter *)data)->ties, found->wording);
    lt_key_table_prefetch(((const splitter *)data)->ties, found->author);
}

static bool add_row(void *data, const void *entry, GError **error)
{
    splitter *s = data;
    const digest *found = entry;
    if (s->n_read == MAX_ROWS)
        return lt_fail(error, LT_ERROR_INPUT, "a split takes at most %d rows", MAX_ROWS);
    s->has_label_column |= found->has_label_column;
    s->has_authors |= found->author != 0;
    const char *spelling = found->texts + found->json_size + 1;
    const char *label = *spelling ? lt_spellings_first(s->spellings, spelling) : "";
    uint32_t wording = tie_of(s, found->wording), author = found->author ? tie_of(s, found->author) : wording;
    lt_split_row row = {lt_vocabulary_add(s->labels, label),
                        {wording, author, found->conversation ? tie_of(s, found->conversation) : wording}};
    g_array_append_val(s->rows, row);
    s->n_read++;
    return true;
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
        lt_observer_warn(s->observer, "--take %s: there are only %zu such rows", text, available);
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
    if (uneven && largest > 1)
        lt_observer_warn(
            s->observer,
            "the sides are far from their shares: %s; `lowtide corpus curate` removes duplicates", cause);
    if (!s->has_authors && !lt_split_only_samples(s->options))
        lt_observer_warn(s->observer,
                         "the rows have no `person` or `author`, so only duplicates are kept together");
    return true;
}

/* One pass over the spooled rows. */
typedef struct {
    const lt_row_sink *sinks;
    const bool *is_taken;
    const lt_split_row *next;
    bool names_sides, only_shows;
    GString *row;
} delivery;

/* Parsing would take most of the time of a split, so only a row that has a `split` already is parsed. */
static const char *with_side(GString *out, const digest *found, const char *side)
{
    g_string_truncate(out, 0);
    if (!found->has_split) {
        g_string_append_len(out, found->texts, (gssize)(found->json_size - strlen("}")));
        return g_string_append(g_string_append(g_string_append(out, ",\"split\":\""), side), "\"}")->str;
    }
    g_autoptr(lt_json) row = lt_json_parse(found->texts, found->json_size, NULL);
    lt_json_set_string(row, "split", side);
    lt_json_append(out, row);
    return out->str;
}

/* Every side is shown every row, so that they have the same columns. */
static bool deliver(void *data, const void *entry, GError **error)
{
    delivery *d = data;
    if (!*d->is_taken++)
        return true;
    const digest *found = entry;
    size_t side = d->next++->side;
    const char *row = d->names_sides ? with_side(d->row, found, lt_side_names[side]) : found->texts;
    for (const lt_row_sink *sink = d->sinks; d->only_shows && sink < d->sinks + LT_MAX_SIDES; sink++)
        if (sink->expect && !sink->expect(sink->data, row, error))
            return false;
    return d->only_shows || d->sinks[side].put(d->sinks[side].data, row, error);
}

static bool write_rows(const splitter *s, const lt_spool *spool, const lt_row_sink *sinks, GError **error)
{
    g_autoptr(GString) row = g_string_new(NULL);
    delivery writing = {.sinks = sinks,
                        .is_taken = s->is_taken,
                        .next = (const lt_split_row *)s->rows->data,
                        .names_sides = !lt_split_only_samples(s->options),
                        .row = row},
             showing = writing;
    for (size_t side = 0; side < LT_MAX_SIDES; side++)
        showing.only_shows |= sinks[side].expect != NULL;
    return (!showing.only_shows ||
            lt_rounds_replay(spool, "writing", s->observer, deliver, &showing, error)) &&
           lt_rounds_replay(spool, "writing", s->observer, deliver, &writing, error);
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
    lt_vocabulary_free(s->labels);
    lt_spellings_free(s->spellings);
    g_clear_pointer(&s->ties, lt_key_table_free);
    g_array_unref(s->rows);
    g_free(s->is_taken);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(splitter, clear_splitter)

GArray *lt_corpus_split(lt_inputs inputs, const lt_split_options *options,
                        const lt_row_sink sinks[LT_MAX_SIDES], GError **error)
{
    g_auto(splitter) s = {.options = options,
                          .observer = inputs.options.observer,
                          .labels = lt_vocabulary_new(),
                          .spellings = lt_spellings_new(lt_class_fold),
                          .ties = lt_key_table_new(true),
                          .rows = g_array_new(FALSE, FALSE, sizeof(lt_split_row)),
                          .label_column = options->label_column ? options->label_column : "label"};
    g_autoptr(lt_spool) spool = lt_spool_new(SPOOL_MEMORY_BYTES);
    lt_rounds rounds = {.task = "reading",
                        .work = digest_row,
                        .foresee = prefetch_ties,
                        .collect = add_row,
                        .data = &s,
                        .spool = spool,
                        .wanted = s.label_column,
                        .added = (const char *[]){"split", NULL}};
    inputs.options.keep_fields = true;
    if (!lt_rounds_run(&rounds, &inputs, error))
        return NULL;
    g_clear_pointer(&s.ties, lt_key_table_free);
    if (s.n_read == 0) {
        lt_fail(error, LT_ERROR_INPUT, "there are no rows to split");
        return NULL;
    }
    bool is_done = sample_rows(&s, error) && deal_rows(&s, error) && write_rows(&s, spool, sinks, error);
    return is_done ? count_sides(&s) : NULL;
}
