/* The steps that need the whole corpus. The sifted texts are read back twice: to measure their lengths, and
 * to choose among them. Sentences wait in batches for the name model, which comes last as it costs most. */
#include "datasets/corpus/curate.h"

#include "base/array.h"
#include "base/quantile.h"
#include "datasets/corpus/keys.h"
#include "datasets/corpus/names.h"
#include "datasets/corpus/sieve.h"

#include <math.h>

enum { SENTENCES_PER_BATCH = 512, SPOOL_MEMORY_BYTES = 4 << 20, BATCH_BYTES = 64 << 10 };
static const double FENCE_SPREADS = 1.5;

typedef struct {
    const char *text, *columns; /* in `strings` */
    uint64_t author;
    size_t file_index, number; /* the latter of its text, from 1 */
    bool is_masked;
} candidate;

typedef struct {
    const lt_curate_options *options;
    lt_row_sink sink;
    GMutex lock; /* over the next three, while the texts are sifted */
    lt_step_counts counts;
    lt_key_table *posts; /* NULL when the input has none */
    bool *has_column;
    lt_name_finder *names;
    GArray *lengths; /* size_t: sentences by their number of words */
    size_t max_words, n_unchecked;
    lt_key_table *seen, *people;
    lt_key_table *seen_masked; /* apart from `seen`, which runs ahead by a batch */
    GArray *batch;             /* of candidate */
    GStringChunk *strings;
    GString *masked, *scratch;
    GPtrArray *sources; /* each file's name */
    GString *origin;    /* the person and the source of text `last_number`, as members of JSON */
    size_t n_texts, last_number, n_rows, n_people;
} curator;

static void sift(void *data, const lt_corpus_row *row, GString *out)
{
    curator *c = data;
    uint64_t post = 0;
    lt_step step = lt_sieve_sift(c->options, row, out, &post);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&c->lock);
    c->counts.n_texts++;
    if (step < LT_N_STEPS)
        c->counts.removed[step]++;
    if (post)
        lt_key_table_add(c->posts = c->posts ? c->posts : lt_key_table_new(false), post);
    for (size_t i = 0; c->options->columns && c->options->columns[i]; i++)
        c->has_column[i] |= lt_corpus_row_has(row, c->options->columns[i]);
}

static bool sift_all(curator *c, lt_spool *spool, GError **error)
{
    char *const *columns = c->options->columns ? c->options->columns : (char *[]){NULL};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)lt_sieve_fields);
    g_strv_builder_addv(builder, (const char **)columns);
    g_auto(GStrv) fields = g_strv_builder_end(builder);
    g_autofree bool *has_column = c->has_column = g_new0(bool, g_strv_length(fields));
    lt_inputs inputs = c->options->inputs;
    inputs.options.keep_fields = true;
    inputs.options.only_fields = (const char *const *)fields;
    if (!lt_rounds_run(&(lt_rounds){.task = "reading", .work = sift, .data = c, .spool = spool}, &inputs,
                       error))
        return false;
    for (size_t i = 0; columns[i]; i++)
        if (!has_column[i])
            return lt_fail(error, LT_ERROR_INPUT, "no input has a column `%s`; check --column", columns[i]);
    return true;
}

static void append_number(GString *out, const char *before, size_t value)
{
    char number[LT_NUMBER_SIZE];
    lt_number_format(number, (double)value, 0);
    g_string_append(g_string_append(out, before), number);
}

static void set_origin(curator *c, const candidate *from)
{
    size_t person =
        from->author ? lt_key_table_first(c->people, from->author, c->n_people + 1) : c->n_people + 1;
    c->n_people = MAX(c->n_people, person);
    c->last_number = from->number;
    append_number(g_string_truncate(c->origin, 0), ",\"person\":\"p", person);
    const char *source = c->sources->pdata[from->file_index];
    lt_json_append_string(g_string_append(c->origin, "\",\"source\":"), source, strlen(source));
}

static bool write_row(curator *c, const candidate *from, const char *text, GError **error)
{
    if (c->last_number != from->number)
        set_origin(c, from);
    GString *row = g_string_truncate(c->scratch, 0);
    append_number(row, "{\"id\":", ++c->n_rows);
    lt_json_append_key(g_string_append(row, c->origin->str), "text");
    lt_json_append_string(row, text, strlen(text));
    return c->sink.put(c->sink.data, g_string_append_c(g_string_append(row, from->columns), '}')->str, error);
}

/* With its names masked, a sentence may turn out to be a duplicate after all. */
static lt_step mask_names(curator *c, const char *text, const GArray *marks)
{
    if (!c->options->mask)
        return LT_STEP_NAMES;
    lt_append_masked(g_string_truncate(c->masked, 0), text, (lt_span){0, strlen(text)},
                     (lt_mark *)marks->data, marks->len);
    if (!c->options->off[LT_STEP_DUPLICATES] &&
        !lt_key_table_add(c->seen_masked,
                          lt_wording_of(c->masked->str, c->masked->len, false, c->scratch).key))
        return LT_STEP_DUPLICATES;
    c->counts.masked[LT_STEP_NAMES]++;
    return LT_N_STEPS;
}

static GPtrArray *find_names(const curator *c)
{
    g_autofree const char **texts = g_new(const char *, c->batch->len);
    for (size_t i = 0; i < c->batch->len; i++)
        texts[i] = g_array_index(c->batch, candidate, i).text;
    return lt_names_find(c->names, texts, c->batch->len);
}

static bool write_batch(curator *c, GError **error)
{
    g_autoptr(GPtrArray) names = c->names ? find_names(c) : NULL;
    for (size_t i = 0; i < c->batch->len; i++) {
        const candidate *next = &g_array_index(c->batch, candidate, i);
        const GArray *marks = names ? names->pdata[i] : NULL;
        bool named = marks && marks->len > 0;
        lt_step step = named ? mask_names(c, next->text, marks) : LT_N_STEPS;
        if (step < LT_N_STEPS) {
            c->counts.removed[step]++;
            continue;
        }
        c->counts.masked[LT_STEP_CONTACTS] += next->is_masked;
        if (!write_row(c, next, named ? c->masked->str : next->text, error))
            return false;
    }
    g_array_set_size(c->batch, 0);
    g_string_chunk_clear(c->strings);
    return true;
}

static bool is_orphan(const curator *c, const lt_packed_text *text)
{
    return text->post && c->posts && !lt_key_table_has(c->posts, text->post);
}

static bool measure_text(void *data, const void *entry, G_GNUC_UNUSED GError **error)
{
    curator *c = data;
    const lt_packed_text *text = entry;
    c->n_unchecked += text->post && !c->posts;
    if (is_orphan(c, text)) {
        c->counts.removed[LT_STEP_ORPHANS]++;
        return true;
    }
    c->counts.n_sentences += text->n_sentences;
    for (const lt_packed_sentence *one = text->sentences; one < text->sentences + text->n_sentences; one++) {
        if (one->faults % (1U << LT_STEP_SHORT) != 0)
            continue;
        if (one->n_words >= c->lengths->len)
            g_array_set_size(c->lengths, one->n_words + 1);
        g_array_index(c->lengths, size_t, one->n_words)++;
    }
    return true;
}

static lt_step step_for_sentence(curator *c, const lt_packed_sentence *sentence)
{
    uint32_t faults = sentence->faults |
                      (uint32_t)(sentence->n_words < c->options->min_words) << LT_STEP_SHORT |
                      (uint32_t)(sentence->n_words > c->max_words) << LT_STEP_LONG;
    if (faults)
        return (lt_step)g_bit_nth_lsf(faults, -1);
    bool is_new = c->options->off[LT_STEP_DUPLICATES] || lt_key_table_add(c->seen, sentence->key);
    return is_new ? LT_N_STEPS : LT_STEP_DUPLICATES;
}

static bool choose_from_text(void *data, const void *entry, GError **error)
{
    curator *c = data;
    const lt_packed_text *text = entry;
    if (is_orphan(c, text))
        return true;
    for (size_t i = 0; i < text->n_sentences; i++)
        lt_key_table_prefetch(c->seen, text->sentences[i].key);
    candidate next = {.author = text->author, .file_index = text->file_index, .number = ++c->n_texts};
    for (const lt_packed_sentence *one = text->sentences; one < text->sentences + text->n_sentences; one++) {
        lt_step step = step_for_sentence(c, one);
        if (step < LT_N_STEPS) {
            c->counts.removed[step]++;
            continue;
        }
        next.text = g_string_chunk_insert(c->strings, lt_packed_texts(text) + one->start);
        next.columns = g_string_chunk_insert(c->strings, lt_packed_texts(text));
        next.is_masked = one->is_masked;
        if (g_array_append_val(c->batch, next)->len == SENTENCES_PER_BATCH && !write_batch(c, error))
            return false;
    }
    return true;
}

static double quantile(const GArray *lengths, double share)
{
    double length = lt_quantile_of_counts((const size_t *)(void *)lengths->data, lengths->len, share);
    return isnan(length) ? 0 : length;
}

static void choose_lengths(curator *c, lt_curation *result)
{
    double lower = quantile(c->lengths, 0.25), upper = quantile(c->lengths, 0.75);
    c->max_words =
        c->options->max_words ? c->options->max_words : (size_t)(upper + FENCE_SPREADS * (upper - lower));
    if (c->options->off[LT_STEP_LONG])
        c->max_words = SIZE_MAX;
    *result = (lt_curation){.lengths = g_array_ref(c->lengths),
                            .lower_quartile = lower,
                            .median = quantile(c->lengths, 0.5),
                            .upper_quartile = upper,
                            .min_words = MAX(c->options->min_words, 1),
                            .max_words = c->max_words};
}

static void start_curator(curator *c)
{
    c->lengths = g_array_new(FALSE, TRUE, sizeof(size_t));
    c->seen = lt_key_table_new(false);
    c->seen_masked = lt_key_table_new(false);
    c->people = lt_key_table_new(true);
    c->batch = g_array_new(FALSE, FALSE, sizeof(candidate));
    c->strings = g_string_chunk_new(BATCH_BYTES);
    c->masked = g_string_new(NULL);
    c->scratch = g_string_new(NULL);
    c->origin = g_string_new(NULL);
    c->sources = g_ptr_array_new_with_free_func(g_free);
    for (char *const *path = c->options->inputs.paths; *path; path++)
        g_ptr_array_add(c->sources, g_filename_display_basename(*path));
}

static void clear_curator(curator *c)
{
    g_mutex_clear(&c->lock);
    g_clear_pointer(&c->posts, lt_key_table_free);
    g_clear_pointer(&c->names, lt_name_finder_free);
    lt_key_table_free(c->seen);
    lt_key_table_free(c->seen_masked);
    lt_key_table_free(c->people);
    g_array_unref(c->lengths);
    g_array_unref(c->batch);
    g_string_chunk_free(c->strings);
    g_string_free(c->masked, TRUE);
    g_string_free(c->scratch, TRUE);
    g_string_free(c->origin, TRUE);
    g_ptr_array_unref(c->sources);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(curator, clear_curator)

static bool open_names(curator *c, GError **error)
{
    const lt_curate_options *options = c->options;
    if (options->off[LT_STEP_NAMES])
        return true;
    c->names = lt_name_finder_open(options->model ? options->model : LT_NAME_MODEL, options->precision,
                                   options->inputs.pool, options->inputs.options.observer, error);
    if (!c->names)
        g_prefix_error(error, "the model that finds names, which --keep names does without: ");
    return c->names != NULL;
}

bool lt_corpus_curate(const lt_curate_options *options, lt_row_sink sink, lt_curation *result, GError **error)
{
    g_auto(curator) c = {options, sink};
    start_curator(&c);
    const lt_observer *observer = options->inputs.options.observer;
    g_autoptr(lt_spool) spool = lt_spool_new(SPOOL_MEMORY_BYTES);
    if (!lt_inputs_check(&options->inputs, error) || !open_names(&c, error) || !sift_all(&c, spool, error) ||
        !lt_rounds_replay(spool, "measuring", observer, measure_text, &c, error))
        return false;
    if (c.n_unchecked > 0)
        lt_observer_warn(observer, "the input has no posts, so no comment is dropped for lack of its post");
    choose_lengths(&c, result);
    if (!lt_rounds_replay(spool, c.names ? "finding names" : "writing", observer, choose_from_text, &c,
                          error) ||
        !write_batch(&c, error))
        return false;
    result->steps = lt_steps_describe(&c.counts, options->off, options->whole_texts);
    result->n_rows = c.n_rows;
    result->n_people = c.n_people;
    return true;
}

void lt_curation_clear(lt_curation *result)
{
    g_clear_pointer(&result->steps, g_array_unref);
    g_clear_pointer(&result->lengths, g_array_unref);
}
