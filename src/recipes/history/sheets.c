#include "recipes/history/sheets.h"

#include "base/values.h"
#include "io/stream.h"
#include "record/speaker.h"
#include "record/spelling.h"
#include "record/words.h"
#include "train/recipe.h"

#include <math.h>

/* With this many numbers and no 0 among them, the answers were probably coded from 1. */
enum { MANY_ANSWERS = 90 };

typedef struct {
    const lt_scale *scale;
    const lt_sheet_source *source;
    lt_sheets *sheets;
    bool has_conflict;                 /* two rows of one person and wave differ */
    size_t n_wrong_sums, n_incomplete; /* rows of the file in hand */
    size_t n_numbers, n_lowest;        /* its answers */
} loader;

static void free_sheet(void *data)
{
    lt_sheet *sheet = data;
    g_free(sheet->person);
    g_free(sheet->wave);
    json_object_put(sheet->fields);
    g_free(sheet);
}

lt_sheets *lt_sheets_new(const lt_scale *scale)
{
    return g_memdup2(&(lt_sheets){.scale = scale,
                                  .list = g_ptr_array_new_with_free_func(free_sheet),
                                  .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                  .people = lt_numbering_new()},
                     sizeof(lt_sheets));
}

void lt_sheets_free(lt_sheets *sheets)
{
    g_hash_table_unref(sheets->by_key);
    lt_numbering_clear(&sheets->people);
    g_ptr_array_unref(sheets->list);
    g_clear_pointer(&sheets->wave_days, g_hash_table_unref);
    g_free(sheets);
}

const lt_sheet *lt_sheets_find(const lt_sheets *sheets, const char *person, const char *wave)
{
    g_autofree char *key = lt_wave_key(person, wave);
    return g_hash_table_lookup(sheets->by_key, key);
}

/* An option's wording, which survey tools write alone or beside a number of their own; -1 for another text.
 */
static int find_wording(const lt_item *item, const char *text)
{
    g_autofree char *bare = lt_name_bare(text);
    const char *words = g_strstrip(g_strdelimit(bare, G_CSET_DIGITS, ' '));
    for (int value = 0; *words && value <= item->most; value++) {
        g_autofree char *wording = lt_name_bare(item->options[value]);
        if (g_str_equal(words, wording))
            return value;
    }
    return -1;
}

/* A gap leaves a value of -1. */
static bool read_answer(loader *l, const lt_item *item, const char *text, lt_answer *answer)
{
    *answer = (lt_answer){text ? find_wording(item, text) : -1};
    if (answer->value >= 0 || !text || lt_cell_says_nothing(text))
        return true;
    double number = lt_number_parse(text) - l->source->first_code;
    l->n_numbers++;
    l->n_lowest += number == 0;
    if (l->source->first_code == 0 && lt_answer_parse(item, text, answer))
        return true;
    bool is_option = number >= 0 && number <= item->most && number == floor(number);
    *answer = (lt_answer){is_option ? (int)number : -1};
    return is_option;
}

static bool agree(const lt_sheet *a, const lt_sheet *b, size_t n_items)
{
    for (size_t i = 0; a->has_items && b->has_items && i < n_items; i++)
        if (a->answers[i].value != b->answers[i].value || a->answers[i].variant != b->answers[i].variant)
            return false;
    return a->total == b->total;
}

/* It copies the names. */
static bool keep_sheet(loader *l, lt_sheet sheet, const char *file, size_t line, GError **error)
{
    lt_sheets *sheets = l->sheets;
    lt_sheet *known = (lt_sheet *)lt_sheets_find(sheets, sheet.person, sheet.wave);
    if (known && !isnan(known->total)) {
        l->has_conflict = !isnan(sheet.total) && !agree(known, &sheet, l->scale->n_items);
        return !l->has_conflict ||
               lt_fail_at(error, file, line,
                          "this person has other answers in an earlier row; tell the questionnaires "
                          "apart by a column named `wave`, by --wave-column, or by their dates");
    }
    sheet.person = known ? known->person : g_strdup(sheet.person);
    sheet.wave = known ? known->wave : g_strdup(sheet.wave);
    g_autofree char *folded = lt_name_fold(sheet.person);
    sheet.group = lt_numbering_add(&sheets->people, folded);
    if (!known) {
        g_ptr_array_add(sheets->list, known = g_new0(lt_sheet, 1));
        g_hash_table_insert(sheets->by_key, lt_wave_key(sheet.person, sheet.wave), known);
    }
    json_object_get(sheet.fields);
    json_object_put(known->fields);
    *known = sheet;
    if (!isnan(sheet.day + sheet.total))
        lt_wave_days_add(sheets->wave_days, sheet.person, sheet.day);
    return true;
}

/* `options` has a text for each item, or NULL for a gap. `sheet` brings the person, and any total and
 * interval. */
static bool add_sheet(loader *l, lt_sheet sheet, const char *const *options, const char *file, size_t line,
                      GError **error)
{
    const lt_scale *scale = l->scale;
    size_t n_answered = 0;
    int sum = 0;
    for (size_t i = 0; i < scale->n_items; i++) {
        if (!read_answer(l, &scale->items[i], options[i], &sheet.answers[i]))
            return lt_fail_at(error, file, line,
                              "item %zu has no option of the %s, whose answers run from %d to %d; check "
                              "--scale and --coded-from, and leave a missing answer blank",
                              i + 1, scale->title, l->source->first_code,
                              l->source->first_code + scale->items[i].most);
        n_answered += sheet.answers[i].value >= 0;
        sheet.answers[i].value = MAX(sheet.answers[i].value, 0);
        sum += sheet.answers[i].value;
    }
    sheet.has_items = n_answered == scale->n_items;
    l->n_wrong_sums += sheet.has_items && !isnan(sheet.total) && sheet.total != sum;
    sheet.total = sheet.has_items ? sum : sheet.total;
    l->n_incomplete += n_answered > 0 && isnan(sheet.total);
    if (sheet.total < 0 || sheet.total > scale->most)
        return lt_fail_at(
            error, file, line,
            "the total is outside the %s's 0 to %d; check --scale, and leave a missing total blank",
            scale->title, scale->most);
    return keep_sheet(l, sheet, file, line, error);
}

/* eRisk: an id and the answers, with no header. */

static char **split_line(const char *line)
{
    g_autofree char *trimmed = lt_text_trim(line);
    char **words = g_strsplit_set(g_str_has_prefix(trimmed, "# ") ? "" : trimmed, " \t,;", -1),
         **kept = words;
    for (char **word = words; *word; word++) {
        if (**word)
            *kept++ = *word;
        else
            g_free(*word);
    }
    *kept = NULL;
    return words;
}

/* How many answers the stream's first line has; 0 when it is no such line, or a header that numbers the
 * items. */
static size_t count_answers(lt_stream *stream)
{
    const char *text = stream ? lt_stream_head(stream, NULL) : NULL;
    if (!text)
        return 0;
    while (g_str_has_prefix(text += strspn(text, " \t\n"), "# "))
        text += strcspn(text, "\n");
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    g_auto(GStrv) words = split_line(line);
    size_t count = g_strv_length(words);
    bool counts_up = count > 5;
    for (size_t i = 1; i < count; i++) {
        if (!lt_cell_marks_gap(words[i]) && !g_regex_match_simple("^[0-9]([a-zA-Z]|\\.0+)?$", words[i], 0, 0))
            return 0;
        counts_up &= g_ascii_digit_value(words[i][0]) == (int)i;
    }
    return count > 1 && !counts_up ? count - 1 : 0;
}

/* Only a file can be read twice. What is no text at all may still be a workbook. */
static lt_stream *try_as_text(const char *path, const lt_read_options *options)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? lt_stream_open(path, options->encoding, NULL) : NULL;
}

static bool read_lines(loader *l, lt_stream *stream, const char *path, GError **error)
{
    g_autoptr(GError) fault = NULL;
    for (const char *line; (line = lt_stream_line(stream, NULL, &fault));) {
        g_auto(GStrv) words = split_line(line);
        size_t count = g_strv_length(words), number = lt_stream_line_number(stream);
        if (count > 0 && count != l->scale->n_items + 1)
            return lt_fail_at(
                error, path, number,
                "has %zu answers after the id, but the %s has %zu items; check the line and --scale",
                count - 1, l->scale->title, l->scale->n_items);
        if (count > 0 &&
            !add_sheet(l, (lt_sheet){.person = words[0], .day = NAN, .total = NAN, .low = NAN, .high = NAN},
                       (const char *const *)words + 1, path, number, error))
            return false;
    }
    if (!fault)
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

/* Tables. */

/* The interval and the options of a row of `lowtide history`, where it has them. */
static void read_estimate(const lt_json *row, size_t n_items, lt_sheet *sheet, const char **options)
{
    const lt_json *interval = json_object_object_get(row, "interval"),
                  *items = json_object_object_get(row, "items");
    if (lt_json_length(interval) == 2) {
        sheet->low = json_object_get_double(json_object_array_get_idx(interval, 0));
        sheet->high = json_object_get_double(json_object_array_get_idx(interval, 1));
    }
    for (size_t i = 0; lt_json_length(items) == n_items && i < n_items; i++)
        options[i] = lt_json_get_string(json_object_array_get_idx(items, i), "option", NULL);
}

void lt_sheets_add_estimate(lt_sheets *sheets, const lt_questionnaire *estimate)
{
    const lt_total *total = &estimate->total;
    lt_sheet sheet = {.person = estimate->person,
                      .wave = estimate->wave,
                      .day = NAN,
                      .total = total->known ? (double)total->value : NAN,
                      .low = total->low,
                      .high = total->high,
                      .has_items = total->known};
    for (size_t i = 0; total->known && i < sheets->scale->n_items; i++)
        sheet.answers[i] = g_array_index(estimate->items, lt_item_result, i).answer;
    keep_sheet(&(loader){.scale = sheets->scale, .sheets = sheets}, sheet, "", 0, NULL);
}

static bool read_row(loader *l, const lt_sheet_columns *found, const lt_record *record, GError **error)
{
    const char *scale = lt_record_field(record, "scale"), *options[LT_MAX_ITEMS] = {0};
    if (scale && lt_record_field(record, "band") && !g_str_equal(scale, l->scale->name))
        return lt_fail_at(error, record->file, record->line,
                          "is an estimate on another scale than the %s; check --scale", l->scale->title);
    for (size_t i = 0; i < l->scale->n_items; i++)
        options[i] = found->items[i] ? lt_record_field(record, found->items[i]) : NULL;
    double day = l->sheets->wave_days ? lt_day_of(record->time_s) : NAN;
    g_autofree char *date = lt_day_text(day);
    lt_sheet sheet = {.person = (char *)lt_answer_table_person(record),
                      .wave = date ? date : record->wave,
                      .day = day,
                      .total = NAN,
                      .fields = l->source->keeps_fields ? record->fields : NULL};
    l->sheets->has_wave_column |= record->wave != NULL;
    if (!lt_record_number(record, "interval_low", &sheet.low, error) ||
        !lt_record_number(record, "interval_high", &sheet.high, error) ||
        (found->total && !lt_record_number(record, found->total, &sheet.total, error)))
        return false;
    read_estimate(record->fields, l->scale->n_items, &sheet, options);
    if (!sheet.person)
        return (isnan(sheet.total) && !options[0]) ||
               lt_fail_at(error, record->file, record->line,
                          "names no person; fill the cell, or call the column `person`");
    return add_sheet(l, sheet, options, record->file, record->line, error);
}

static bool read_table(loader *l, const char *path, GError **error)
{
    lt_read_options table = lt_answer_table_options(&l->source->read);
    table.read_dates = l->sheets->wave_days != NULL;
    table.wave_column = l->sheets->wave_days ? "none" : table.wave_column;
    g_autoptr(lt_reader) reader = lt_reader_open(path, &table, error);
    g_autoptr(lt_record) first = reader ? lt_reader_next(reader, error) : NULL;
    lt_sheet_columns found;
    if (!first || !lt_sheet_columns_find(&found, first, l->scale, l->source, error) ||
        !read_row(l, &found, first, error))
        return false;
    for (g_autoptr(GError) fault = NULL;;) {
        g_autoptr(lt_record) record = lt_reader_next(reader, &fault);
        if (fault)
            return lt_fail(error, fault->code, "%s", fault->message);
        if (!record || !read_row(l, &found, record, error))
            return !record;
    }
}

static bool read_file(loader *l, const char *path, GError **error)
{
    const lt_read_options *options = &l->source->read;
    g_autoptr(lt_stream) stream = try_as_text(path, options);
    l->n_wrong_sums = l->n_incomplete = l->n_numbers = l->n_lowest = 0;
    if (!(count_answers(stream) > 0 ? read_lines(l, stream, path, error) : read_table(l, path, error)))
        return false;
    if (l->n_wrong_sums > 0)
        lt_observer_warn(options->observer,
                         "%s: in %zu rows the total is not the sum of the items; the sum is used", path,
                         l->n_wrong_sums);
    if (l->n_numbers >= MANY_ANSWERS && l->n_lowest == 0 && l->source->first_code == 0)
        lt_observer_warn(options->observer,
                         "%s: no answer is 0; if 1 stands for the lowest, give --coded-from 1", path);
    if (l->n_incomplete > 0)
        lt_observer_warn(options->observer,
                         "%s: rows that lack some answers and have no total are left out: %zu", path,
                         l->n_incomplete);
    return true;
}

static bool read_files(loader *l, GError **error)
{
    l->sheets->source = *l->source;
    for (char *const *path = l->source->paths; *path; path++)
        if (!read_file(l, *path, error))
            return false;
    return true;
}

static bool may_have_waves(const lt_sheet_source *source)
{
    return g_strcmp0(source->read.wave_column, "none") != 0 &&
           !g_strv_contains((const char *const *)source->paths, "-");
}

/* Replaces the sheets with ones whose waves are their dates, if they have any. */
static bool load_by_date(lt_sheets **sheets, const lt_sheet_source *source, GError **error)
{
    g_autoptr(lt_sheets) dated = lt_sheets_new((*sheets)->scale);
    dated->wave_days = lt_wave_days_new();
    if (!read_files(&(loader){.scale = dated->scale, .source = source, .sheets = dated}, error))
        return false;
    bool has_dates = false;
    for (size_t i = 0; i < dated->list->len; i++)
        has_dates |= !isnan(((const lt_sheet *)dated->list->pdata[i])->day);
    if (!has_dates)
        g_clear_pointer(&dated->wave_days, g_hash_table_unref);
    lt_sheets_free(*sheets);
    *sheets = g_steal_pointer(&dated);
    return true;
}

lt_sheet_source lt_sheet_source_from(char *const *paths, const lt_json *settings, const lt_read_options *read)
{
    return (lt_sheet_source){.paths = paths,
                             .total_column = lt_setting_text(settings, "total-column"),
                             .item_columns = lt_setting_text(settings, "item-columns"),
                             .first_code = (int)lt_setting_count(settings, "coded-from"),
                             .read = *read};
}

lt_sheets *lt_sheets_load(const lt_sheet_source *source, const lt_scale *scale, GError **error)
{
    g_autoptr(lt_sheets) sheets = lt_sheets_new(scale);
    g_autoptr(GError) fault = NULL;
    loader l = {.scale = scale, .source = source, .sheets = sheets};
    if (read_files(&l, &fault))
        return g_steal_pointer(&sheets);
    if (l.has_conflict && !sheets->has_wave_column && may_have_waves(source))
        return load_by_date(&sheets, source, error) ? g_steal_pointer(&sheets) : NULL;
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}

/* Without `by_date` it is read again without dates. Its warnings were given the first time. */
static bool load_again(lt_sheets **truth, bool by_date, GError **error)
{
    lt_sheet_source again = (*truth)->source;
    again.read.observer = NULL;
    again.read.date_column = by_date ? again.read.date_column : "none";
    return (*truth)->wave_days || !may_have_waves(&again) || load_by_date(truth, &again, error);
}

bool lt_sheets_read_people(lt_sheets **truth, lt_people *people, char *const *files, GError **error)
{
    bool has_wave_column = (*truth)->has_wave_column;
    const char *path = (*truth)->source.paths[0];
    lt_read_options writings = (*truth)->source.read;
    writings.wave_column = has_wave_column ? writings.wave_column : "none";
    if (!lt_people_read(people, files, &writings, NULL, error))
        return false;
    if (lt_people_have_waves(people))
        return true;
    if (!lt_people_have_dates(people) && (*truth)->list->len > (*truth)->people.names->len)
        return lt_fail(error, LT_ERROR_INPUT,
                       "%s has several questionnaires for a person, but the writings have neither waves nor "
                       "dates; see --wave-column and --date-column",
                       path);
    bool is_apart = !g_strv_contains((const char *const *)files, path);
    if (!has_wave_column && !(is_apart && lt_people_have_dates(people)))
        return true;
    return load_again(truth, lt_people_have_dates(people), error);
}

bool lt_sheets_fit_run(lt_sheets **truth, const lt_sheets *run, GError **error)
{
    for (size_t i = 0; i < run->list->len; i++) {
        const lt_sheet *estimate = run->list->pdata[i];
        if (lt_sheets_find(*truth, estimate->person, estimate->wave))
            return true;
    }
    return load_again(truth, run->has_wave_column, error);
}

const char *lt_sheets_guess_scale(const char *path, const lt_read_options *options)
{
    /* Scales, with prefixes that name the version. `bdi2` may also be an item of the BDI-IA, so that comes
     * first. */
    static const char *const names[][2] = {{"phq9", "phq9"},   {"phq8", "phq8"},    {"bdi2", "bdi_ii"},
                                           {"bdi1a", "bdi1a"}, {"bdi1a", "bdi_ia"}, {"bdi2", "bdi2"}};
    g_autoptr(lt_stream) stream = try_as_text(path, options);
    size_t n_answers = count_answers(stream);
    lt_read_options table = lt_answer_table_options(&(lt_read_options){.encoding = options->encoding});
    g_autoptr(lt_reader) reader = stream && n_answers == 0 ? lt_reader_open(path, &table, NULL) : NULL;
    g_autoptr(lt_record) first = reader ? lt_reader_next(reader, NULL) : NULL;
    for (size_t i = 0; (first || n_answers > 0) && i < G_N_ELEMENTS(names); i++) {
        g_autoptr(lt_scale) scale = lt_scale_load(names[i][0], NULL);
        if (scale &&
            (first ? lt_sheet_columns_start_with(first, scale, names[i][1]) : scale->n_items == n_answers))
            return names[i][0];
    }
    return NULL;
}
