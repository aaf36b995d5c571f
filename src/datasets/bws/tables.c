#include "datasets/bws/tables.h"

#include "io/stream.h"
#include "record/speaker.h"
#include "record/spelling.h"
#include "record/words.h"

#include <math.h>

enum { CHUNK_BYTES = 4096 };

typedef enum {
    ITEM1,
    TEXT1 = ITEM1 + LT_BWS_TUPLE,
    ITEM5 = TEXT1 + LT_BWS_TUPLE,
    ITEM,
    SET,
    BEST,
    WORST,
    SHOWN,
    ANNOTATOR,
    N_COLUMNS,
} column;

/* The earlier name wins. */
static const char *const column_names[N_COLUMNS][12] = {
    [ITEM1] = {"item1"},
    {"item2"},
    {"item3"},
    {"item4"},
    [TEXT1] = {"text1"},
    {"text2"},
    {"text3"},
    {"text4"},
    [ITEM5] = {"item5"},
    [ITEM] = {"item", "itemid"},
    [SET] = {"set"},
    [BEST] = {"best", "bestitem", "strongest", "most"},
    [WORST] = {"worst", "worstitem", "weakest", "least"},
    [SHOWN] = {"shown", "total", "appearances"},
    [ANNOTATOR] = {"annotator", "annotatorid", "worker", "workerid", "rater", "coder", "judge", "participant",
                   "respondent", "user", "userid"},
};

typedef struct {
    lt_bws_study *study;
    const char *annotator;
    const lt_record *record;
    const char *keys[N_COLUMNS]; /* NULL for a column that the table lacks */
    GStringChunk *strings;       /* those keys, and ids */
    lt_spellings *annotators;
    int n_fields_seen;
    size_t n_rows, n_left_out;
    size_t n_odd, first_odd_line; /* rows that are scored, with a warning */
} table;

typedef bool (*row_reader)(table *in, GError **error);

#define fail_at_row(in, error, ...) lt_fail_at(error, (in)->record->file, (in)->record->line, __VA_ARGS__)

/* A later row of JSON Lines may have members that the first lacked. */
static void find_columns(table *in)
{
    int n_fields = json_object_object_length(in->record->fields);
    if (n_fields <= in->n_fields_seen)
        return;
    in->n_fields_seen = n_fields;
    for (size_t i = 0; i < N_COLUMNS; i++) {
        const char *key = in->keys[i] ? NULL : lt_record_find_key(in->record, column_names[i]);
        in->keys[i] = key ? g_string_chunk_insert(in->strings, key) : in->keys[i];
    }
}

/* Items are often words, and "null" is one. */
static const char *cell(const table *in, column which)
{
    const char *key = in->keys[which], *text = key ? lt_json_get_string(in->record->fields, key, "") : NULL;
    return !key ? NULL : *text && !text[strspn(text, G_CSET_a_2_z)] ? text : lt_record_field(in->record, key);
}

/* A data frame writes 12 as 12.0 in a column that has blanks. The result lasts while the table is read. */
static const char *plain_id(table *in, const char *id)
{
    size_t length = id ? lt_id_length(id) : 0;
    return id && id[length] ? g_string_chunk_insert_len(in->strings, id, (gssize)length) : id;
}

static bool read_table(table *in, const char *path, lt_read_options options, bool needs_text,
                       row_reader read_row, GError **error)
{
    options.keep_fields = true;
    options.text_optional |= !needs_text;
    g_autoptr(GStringChunk) strings = in->strings = g_string_chunk_new(CHUNK_BYTES);
    g_autoptr(lt_spellings) annotators = in->annotators = lt_spellings_new(lt_name_fold);
    g_autoptr(GError) fault = NULL;
    g_autoptr(lt_reader) reader = lt_reader_open(path, &options, &fault);
    for (lt_record *next; !fault && (next = lt_reader_next(reader, &fault));) {
        g_autoptr(lt_record) record = next;
        in->record = record;
        in->n_rows++;
        find_columns(in);
        read_row(in, &fault);
    }
    return lt_pass_on(error, fault) && (in->n_rows > 0 || lt_fail_at(error, path, 0, "it has no rows"));
}

/* Adds the item that a row of items or of counts stands for. */
static lt_bws_item *add_row_item(table *in, const char *unnamed, GError **error)
{
    g_autofree char *given = in->record->id ? g_strdup(json_object_get_string(in->record->id)) : NULL;
    const char *id = in->keys[ITEM] ? cell(in, ITEM) : unnamed;
    if (given)
        id = g_strstrip(given);
    if (!id || !*id) {
        fail_at_row(in, error, "the item's id is blank; give every row one, or remove the column");
        return NULL;
    }
    g_autofree char *text = lt_text_trim(in->record->text);
    lt_bws_item *item =
        lt_bws_item_at(in->study, lt_bws_add_item(in->study, plain_id(in, id), *text ? text : NULL));
    if (item->line) {
        fail_at_row(in, error, "the item has the id of line %zu; give each item its own", item->line);
        return NULL;
    }
    item->line = MAX(in->record->line, 1);
    item->person = g_strdup(in->record->person);
    return item;
}

static bool read_item(table *in, GError **error)
{
    if (in->record->skipped) {
        in->n_left_out++;
        return true;
    }
    g_autofree char *number = g_strdup_printf("%zu", in->n_rows - in->n_left_out);
    return add_row_item(in, number, error) != NULL;
}

lt_bws_study *lt_bws_read_items(const char *path, const lt_read_options *options, GError **error)
{
    g_autoptr(lt_bws_study) study = lt_bws_study_new();
    table in = {study};
    if (!read_table(&in, path, *options, true, read_item, error))
        return NULL;
    if (in.n_left_out)
        lt_observer_warn(options->observer, "%s: rows without text are left out: %zu", path, in.n_left_out);
    return g_steal_pointer(&study);
}

static bool read_tuple(table *in, uint32_t *items, GError **error)
{
    if (cell(in, ITEM5))
        return fail_at_row(in, error, "there is an `item5`, but a question has four items");
    for (int place = 0; place < LT_BWS_TUPLE; place++) {
        const char *id = cell(in, ITEM1 + place);
        if (!id)
            return fail_at_row(in, error, "`item%d` is missing or blank; a question has four items",
                               place + 1);
        items[place] = lt_bws_add_item(in->study, plain_id(in, id), cell(in, TEXT1 + place));
    }
    return true;
}

static bool read_question(table *in, GError **error)
{
    lt_bws_question question = {
        .set = lt_numbering_add(&in->study->sets, cell(in, SET) ? plain_id(in, cell(in, SET)) : "1")};
    if (!read_tuple(in, question.items, error))
        return false;
    for (int place = 0; place < LT_BWS_TUPLE; place++) {
        const char *text = cell(in, TEXT1 + place);
        if (text && !g_str_equal(text, lt_bws_item_at(in->study, question.items[place])->text))
            return fail_at_row(in, error, "`text%d` differs from that item's text on an earlier line",
                               place + 1);
    }
    g_array_append_val(in->study->questions, question);
    return true;
}

lt_bws_study *lt_bws_read_design(const char *path, const lt_read_options *options, GError **error)
{
    g_autoptr(lt_bws_study) study = lt_bws_study_new();
    table in = {study};
    return read_table(&in, path, *options, false, read_question, error) ? g_steal_pointer(&study) : NULL;
}

/* The place of the chosen item, other than `taken`; LT_BWS_TUPLE when there is none. */
static uint8_t find_place(const table *in, const uint32_t *items, const char *choice, uint8_t taken)
{
    for (uint8_t place = 0; choice && place < LT_BWS_TUPLE; place++)
        if (place != taken && g_str_equal(lt_bws_item_at(in->study, items[place])->id, choice))
            return place;
    /* A form records the text that was chosen. */
    for (uint8_t place = 0; choice && place < LT_BWS_TUPLE; place++)
        if (place != taken && g_strcmp0(cell(in, TEXT1 + place), choice) == 0)
            return place;
    return LT_BWS_TUPLE;
}

static void note_odd_row(table *in)
{
    if (in->n_odd++ == 0)
        in->first_odd_line = in->record->line;
}

static bool repeats_an_item(const uint32_t *items)
{
    lt_bws_key key = lt_bws_key_of(items);
    return key.items[0] == key.items[1] || key.items[1] == key.items[2] || key.items[2] == key.items[3];
}

static bool read_judgement(table *in, GError **error)
{
    const char *best = plain_id(in, cell(in, BEST)), *worst = plain_id(in, cell(in, WORST));
    lt_bws_judgement judgement = {0};
    if (!read_tuple(in, judgement.items, error))
        return false;
    if (!best && !worst) {
        in->n_left_out++;
        return true;
    }
    judgement.best = find_place(in, judgement.items, best, LT_BWS_TUPLE);
    judgement.worst = find_place(in, judgement.items, worst, judgement.best);
    if (judgement.best == LT_BWS_TUPLE ||
        find_place(in, judgement.items, worst, LT_BWS_TUPLE) == LT_BWS_TUPLE)
        return fail_at_row(in, error, "`%s` must repeat one of the row's `item1` to `item4`",
                           judgement.best == LT_BWS_TUPLE ? "best" : "worst");
    if (judgement.worst == LT_BWS_TUPLE)
        return fail_at_row(in, error, "`best` and `worst` are the same item; mend them, or leave both blank");
    if (repeats_an_item(judgement.items))
        note_odd_row(in);
    const char *name = cell(in, ANNOTATOR)
                           ? lt_spellings_first(in->annotators, plain_id(in, cell(in, ANNOTATOR)))
                           : in->annotator;
    judgement.annotator = name ? lt_numbering_add(&in->study->annotators, name) : LT_BWS_NOBODY;
    lt_bws_add_judgement(in->study, &judgement);
    return true;
}

static bool read_count(const table *in, column which, int64_t *count, GError **error)
{
    double value;
    if (!lt_record_number(in->record, in->keys[which], &value, error))
        return false;
    if (!(value >= 0 && value <= G_MAXINT32 && value == floor(value)))
        return fail_at_row(in, error, "`%s` must be a whole number, 0 or more", in->keys[which]);
    *count = (int64_t)value;
    return true;
}

static bool read_counts(table *in, GError **error)
{
    lt_bws_counts counts = {0};
    if (!read_count(in, SHOWN, &counts.shown, error) || !read_count(in, BEST, &counts.best, error) ||
        !read_count(in, WORST, &counts.worst, error))
        return false;
    if (MAX(counts.best, counts.worst) > counts.shown)
        return fail_at_row(in, error, "`%s` is more than `%s`",
                           in->keys[counts.best > counts.shown ? BEST : WORST], in->keys[SHOWN]);
    /* Some tools let one item be both the strongest and the weakest, and published counts hold such rows. */
    if (counts.best + counts.worst > counts.shown)
        note_odd_row(in);
    g_autofree char *number = g_strdup_printf("%zu", in->n_rows);
    lt_bws_item *item = add_row_item(in, number, error);
    if (item)
        item->counts = counts;
    in->study->only_counts = true;
    return item != NULL;
}

static bool read_answer(table *in, GError **error)
{
    bool counts = !in->keys[ITEM1] && in->keys[SHOWN] && in->keys[BEST] && in->keys[WORST];
    if (!counts && !in->keys[ITEM1])
        return lt_fail_at(error, in->record->file, 0,
                          "it needs the columns `item1` to `item4`, `best` and `worst`, or else `shown`, "
                          "`strongest` and `weakest`");
    if (counts && in->n_rows == 1 && in->annotator)
        return lt_fail_at(error, in->record->file, 0,
                          "a table of counts is scored alone; name no other file");
    return counts ? read_counts(in, error) : read_judgement(in, error);
}

bool lt_bws_read_answers(lt_bws_study *study, const char *path, const char *annotator,
                         const lt_read_options *options, GError **error)
{
    table in = {study, annotator};
    if (!read_table(&in, path, *options, false, read_answer, error))
        return false;
    if (in.n_left_out == in.n_rows)
        return lt_fail_at(error, path, 0, "no row has a `best` and a `worst`");
    if (in.n_left_out)
        lt_observer_warn(options->observer, "%s: rows without an answer are left out: %zu", path,
                         in.n_left_out);
    if (in.n_odd)
        lt_observer_warn(options->observer,
                         "%s: rows %s, which are scored as they are: %zu, first on line %zu", path,
                         study->only_counts ? "with more choices than showings" : "that repeat an item",
                         in.n_odd, in.first_odd_line);
    return true;
}

bool lt_bws_describe_items(lt_bws_study *study, const char *path, const lt_read_options *options,
                           GError **error)
{
    g_autoptr(lt_bws_study) source = lt_bws_read_items(path, options, error);
    if (!source)
        return false;
    size_t n_missing = 0, n_changed = 0;
    for (size_t i = 0; i < study->items->len; i++) {
        lt_bws_item *item = lt_bws_item_at(study, i);
        gssize index = lt_numbering_find(&source->ids, item->id);
        if (index < 0) {
            n_missing++;
            continue;
        }
        lt_bws_item *known = lt_bws_item_at(source, index);
        n_changed += item->text && g_strcmp0(item->text, known->text) != 0;
        g_free(item->text);
        g_free(item->person);
        item->text = g_steal_pointer(&known->text);
        item->person = g_steal_pointer(&known->person);
    }
    if (2 * (n_missing + n_changed) > study->items->len)
        return lt_fail_at(
            error, path, 0,
            "most of the study's items are missing here, or have another text; --items takes the "
            "file that the design was made from");
    if (n_missing + n_changed)
        lt_observer_warn(options->observer, "%s: lacks %zu of the study's items, and gives %zu another text",
                         path, n_missing, n_changed);
    return true;
}
