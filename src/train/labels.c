/* The cells of a labelled table. A blank cell is a missing label; anything else that is no label is refused
 * with its line. A cell may hold a person's words, so no message quotes one. */
#include "input/columns.h"
#include "input/stream.h"
#include "text/clean.h"
#include "train/targets.h"

enum { MAX_CLASSES = 1000, MAX_CLASS_BYTES = 120, MOST_NUMBERED_CLASSES = 20, LEAST_ROWS_TO_JUDGE = 10 };
static const double MAX_VALUE = 1e15, SHARES_TOLERANCE = 0.05;
static const char *const WHITE_SPACE = " \t\r\n";

/* A class that a cell names, and how far it applies. */
typedef struct {
    char *name;
    double share;
} mention;

static void clear_mention(void *data)
{
    g_free(((mention *)data)->name);
}

static const char *resolve(const lt_target *target, const char *cell)
{
    g_autofree char *key = target->aliases && cell ? g_utf8_strdown(cell, -1) : NULL;
    return key ? lt_json_get_string(target->aliases, key, cell) : cell;
}

static bool fail_cell(const lt_record *record, const char *column, const char *fault, GError **error)
{
    return lt_fail_at(error, record->file, record->line, "column `%s` %s", column, fault);
}

static bool is_one_of(const char *text, const char *const *words)
{
    for (; text && *words; words++)
        if (g_ascii_strcasecmp(text, *words) == 0)
            return true;
    return false;
}

static bool read_number(const lt_target *target, const lt_record *record, const char *column, double *value,
                        GError **error)
{
    const char *cell = lt_record_field(record, column), *meant = resolve(target, cell);
    bool is_share = target->kind != LT_REGRESSION,
         yes = is_one_of(cell, (const char *[]){"yes", "true", NULL});
    if (meant != cell)
        *value = g_ascii_strtod(meant, NULL);
    else if (is_share && (yes || is_one_of(cell, (const char *[]){"no", "false", NULL})))
        *value = yes;
    else if (!lt_record_number(record, column, value, error))
        return false;
    *value = *value * target->scale + target->shift;
    if (is_share && (*value < 0 || *value > 1))
        return fail_cell(record, column, "must be from 0 to 1, or yes or no", error);
    return !(fabs(*value) > MAX_VALUE) || fail_cell(record, column, "is too large a number to learn", error);
}

/* "sleep" or "sleep=0.7". A class such as "phq>=1" keeps its sign. */
static bool add_mention(GArray *mentions, const char *text, size_t size)
{
    g_autofree char *part = g_strndup(text, size);
    char *equals = strrchr(part, '='), *end = NULL;
    double share = equals ? g_ascii_strtod(equals + 1, &end) : NAN;
    bool shared = share >= 0 && share <= 1 && end > equals + 1 && !*g_strchug(end) && equals > part &&
                  !strchr("<>!=", equals[-1]);
    if (shared)
        *equals = '\0';
    if (*g_strstrip(part))
        g_array_append_vals(mentions, &(mention){g_steal_pointer(&part), shared ? share : 1}, 1);
    return shared;
}

/* Gives whether every part has a share. */
static bool split_list(GArray *mentions, const char *text, const char *separators)
{
    bool all_shared = true;
    for (size_t size; *text; text += size + (text[size] != '\0')) {
        size = strcspn(text, separators);
        all_shared &= add_mention(mentions, text, size);
    }
    return all_shared;
}

/* pandas writes a list as ['a', 'b']. Gives it as a;b. */
static char *unbracket(const char *cell)
{
    GString *list = g_string_new(NULL);
    char quote = '\0';
    for (const char *at = cell + 1; at[1]; at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? '\0' : *at;
        else
            g_string_append_c(list, *at == ',' && !quote ? ';' : *at);
    }
    return g_string_free(list, FALSE);
}

static void split_cell(GArray *mentions, lt_head_kind kind, const char *cell)
{
    bool bracketed = kind != LT_ONE_LABEL && cell[0] == '[' && g_str_has_suffix(cell, "]");
    g_autofree char *text = bracketed ? unbracket(cell) : g_strdup(cell);
    const char *separators = bracketed                 ? ";"
                             : kind == LT_TOKEN_LABELS ? WHITE_SPACE
                             : strpbrk(text, ";|")     ? ";|"
                                                       : ",";
    if (split_list(mentions, text, separators) || kind != LT_ONE_LABEL)
        return;
    g_array_set_size(mentions, 0);
    g_array_append_vals(mentions, &(mention){g_steal_pointer(&text), 1}, 1);
}

static bool check_mentions(const lt_target *target, const lt_record *record, const GArray *mentions,
                           GError **error)
{
    static const char *const non_values[] = {"nan", "na", "n/a", "#n/a", "<na>", "null", "inf", "-inf", NULL};
    for (size_t i = 0; i < mentions->len; i++) {
        const mention *m = &g_array_index(mentions, mention, i);
        if (is_one_of(m->name, non_values))
            return fail_cell(record, target->column, "holds NaN or NA; give a label, or leave the cell blank",
                             error);
        if (strlen(m->name) > MAX_CLASS_BYTES)
            return fail_cell(record, target->column, "holds text too long for a class; has a column slipped?",
                             error);
        if (!(m->share >= 0 && m->share <= 1))
            return fail_cell(record, target->column, "gives a class a share that is not from 0 to 1", error);
    }
    return true;
}

static GArray *read_mentions(const lt_target *target, const lt_record *record, GError **error)
{
    g_autoptr(GArray) mentions = g_array_new(FALSE, FALSE, sizeof(mention));
    g_array_set_clear_func(mentions, clear_mention);
    lt_json *cell = json_object_object_get(record->fields, target->column);
    if (json_object_is_type(cell, json_type_object)) {
        json_object_object_foreach (cell, name, share)
            g_array_append_vals(
                mentions,
                &(mention){g_utf8_make_valid(name, -1), share && !json_object_is_type(share, json_type_string)
                                                            ? json_object_get_double(share)
                                                            : NAN},
                1);
    } else if (json_object_is_type(cell, json_type_array)) {
        for (size_t i = 0; i < lt_json_length(cell); i++) {
            g_autofree char *name = lt_member_text(json_object_array_get_idx(cell, i));
            add_mention(mentions, name, strlen(name));
        }
    } else if (cell && *json_object_get_string(cell)) {
        split_cell(mentions, target->kind, json_object_get_string(cell));
    }
    return check_mentions(target, record, mentions, error) ? g_steal_pointer(&mentions) : NULL;
}

static bool is_untagged(const lt_target *target, const mention *m)
{
    return target->kind == LT_TOKEN_LABELS && g_str_equal(m->name, "_");
}

typedef struct {
    size_t n_filled, n_numbers, n_lists;
    bool whole;
    const lt_record *first_text;
} census;

static census take_census(const GPtrArray *records, const char *column)
{
    census c = {.whole = true};
    for (size_t i = 0; i < records->len; i++) {
        const lt_record *record = records->pdata[i];
        const char *cell = lt_record_field(record, column);
        double value = NAN;
        if (!cell)
            continue;
        c.n_filled++;
        c.n_lists += cell[0] == '[' && g_str_has_suffix(cell, "]");
        if (strspn(cell, "0123456789") + (cell[0] == '-' || cell[0] == '+' || cell[0] == '.') > 0 &&
            lt_record_number(record, column, &value, NULL)) {
            c.n_numbers++;
            c.whole &= value == floor(value);
        } else if (!c.first_text) {
            c.first_text = record;
        }
    }
    return c;
}

/* Whole numbers are classes if there are just two, or a few under a name for classes. */
static bool numbers_are_classes(const GPtrArray *records, const char *column)
{
    g_autoptr(lt_targets) trial = lt_targets_new();
    lt_target *target = lt_targets_add(trial, column, LT_ONE_LABEL, column);
    size_t most = g_strv_contains((const char *[]){"label", "labels", "class", "category", NULL}, column)
                      ? MOST_NUMBERED_CLASSES
                      : 2;
    for (size_t i = 0; i < records->len && target->classes->len <= most; i++)
        if (lt_record_field(records->pdata[i], column))
            lt_target_add_class(target, lt_record_field(records->pdata[i], column));
    return target->classes->len <= most;
}

bool lt_targets_guess(lt_targets *targets, const GPtrArray *records, const char *text_column, GError **error)
{
    const char *column = lt_records_label_column(records, text_column, error);
    if (!column)
        return false;
    census c = take_census(records, column);
    lt_head_kind kind = c.n_lists > 0 || g_str_equal(column, "labels") ? LT_MANY_LABELS : LT_ONE_LABEL;
    if (2 * c.n_numbers > c.n_filled && !c.first_text)
        kind = c.whole && numbers_are_classes(records, column) ? LT_ONE_LABEL : LT_REGRESSION;
    else if (2 * c.n_numbers > c.n_filled && kind == LT_ONE_LABEL)
        return fail_cell(c.first_text, column,
                         "is not a number, as most of its cells are; mend it or leave it blank, or give "
                         "--label if they are classes",
                         error);
    lt_targets_add(targets, column, kind, column);
    return true;
}

/* A column of 0 and 1 with a stray word, or one in which the texts have slipped. */
static bool check_classes(const lt_target *target, const GPtrArray *records, size_t n_new,
                          const lt_record *last_new, GError **error)
{
    census c = take_census(records, target->column);
    if (c.first_text && !target->aliases && c.n_numbers >= 0.9 * (double)c.n_filled &&
        c.n_filled - c.n_numbers <= 2)
        return fail_cell(c.first_text, target->column,
                         "is not a number, as its other cells are; mend it or leave it blank", error);
    if (c.n_filled >= LEAST_ROWS_TO_JUDGE && 2 * n_new > c.n_filled)
        return fail_cell(
            last_new, target->column,
            "has a new class in most rows; for numbers give --value, and for text name another column",
            error);
    return true;
}

static bool learn_classes(lt_target *target, const GPtrArray *records, GError **error)
{
    size_t n_known = target->classes->len;
    const lt_record *last_new = NULL;
    for (size_t row = 0; row < records->len; row++) {
        g_autoptr(GArray) mentions = read_mentions(target, records->pdata[row], error);
        if (!mentions)
            return false;
        size_t before = target->classes->len;
        for (size_t i = 0; i < mentions->len; i++)
            if (!is_untagged(target, &g_array_index(mentions, mention, i)))
                lt_target_add_class(target, resolve(target, g_array_index(mentions, mention, i).name));
        if (target->classes->len > before)
            last_new = records->pdata[row];
        if (last_new && target->classes->len > MAX_CLASSES)
            return lt_fail_at(
                error, last_new->file, last_new->line,
                "column `%s` has over %d classes; for numbers give --value, and for text name another column",
                target->column, MAX_CLASSES);
    }
    if (n_known == 0)
        lt_target_sort_classes(target);
    return target->kind != LT_ONE_LABEL || !last_new ||
           check_classes(target, records, target->classes->len - n_known, last_new, error);
}

bool lt_targets_learn_classes(lt_targets *targets, const GPtrArray *records, GError **error)
{
    const char *file = ((lt_record *)records->pdata[0])->file;
    for (size_t i = 0; i < targets->len; i++) {
        lt_target *target = targets->pdata[i];
        for (size_t output = 0; output < (target->by_class ? target->classes->len : 1); output++) {
            g_autofree char *column = lt_target_column(target, output);
            if (!lt_records_have_column(records, column))
                return lt_fail(error, LT_ERROR_INPUT, "%s: there is no column `%s`", file, column);
        }
        if (target->kind == LT_REGRESSION && target->classes->len == 0)
            lt_target_add_class(target, target->name);
        if (target->kind != LT_REGRESSION && !target->by_class && !learn_classes(target, records, error))
            return false;
        if (target->classes->len == 0)
            return lt_fail(error, LT_ERROR_INPUT, "%s: column `%s` is empty", file, target->column);
    }
    return true;
}

lt_dataset *lt_targets_new_dataset(const lt_targets *targets)
{
    g_auto(lt_heads) heads = {0};
    for (size_t i = 0; i < targets->len; i++) {
        const lt_target *target = targets->pdata[i];
        g_autofree const char **labels = g_new0(const char *, target->classes->len + 1);
        memcpy(labels, target->classes->pdata, target->classes->len * sizeof *labels);
        lt_heads_add(&heads, target->name, target->kind, labels);
    }
    return lt_dataset_new(&heads);
}

static bool read_numbers(const lt_target *target, const lt_record *record, float *out, GError **error)
{
    for (size_t i = 0; i < target->classes->len; i++) {
        g_autofree char *column = lt_target_column(target, i);
        double value;
        if (!read_number(target, record, column, &value, error))
            return false;
        out[i] = (float)value;
    }
    return true;
}

static bool find_class(const lt_target *target, const lt_record *record, const mention *m, int *index,
                       GError **error)
{
    *index = is_untagged(target, m) ? -1 : lt_target_find_class(target, resolve(target, m->name));
    return *index >= 0 || is_untagged(target, m) ||
           fail_cell(record, target->column, "names a class that is not among those to learn", error);
}

static bool read_classes(const lt_target *target, const lt_record *record, float *out, GError **error)
{
    g_autoptr(GArray) mentions = read_mentions(target, record, error);
    bool says_none = target->kind == LT_MANY_LABELS && json_object_object_get(record->fields, target->column);
    if (!mentions || (mentions->len == 0 && !says_none))
        return mentions != NULL;
    memset(out, 0, target->classes->len * sizeof *out);
    for (size_t i = 0; i < mentions->len; i++) {
        int index;
        if (!find_class(target, record, &g_array_index(mentions, mention, i), &index, error))
            return false;
        out[index] = (float)g_array_index(mentions, mention, i).share;
    }
    double total = 0;
    for (size_t i = 0; i < target->classes->len; i++)
        total += out[i];
    if (target->kind == LT_ONE_LABEL && fabs(total - 1) > SHARES_TOLERANCE)
        return fail_cell(
            record, target->column,
            "needs one class, or shares that add up to 1; for several classes a row give --labels", error);
    for (size_t i = 0; target->kind == LT_ONE_LABEL && i < target->classes->len; i++)
        out[i] /= (float)total;
    return true;
}

/* Cleans word by word, so that the words stay those that the user counted. */
static void split_words(lt_example *example, const char *text, size_t n_token_heads)
{
    g_auto(GStrv) words = g_strsplit_set(text, WHITE_SPACE, -1);
    GString *joined = g_string_new(NULL);
    example->words = g_new(lt_span, g_strv_length(words));
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        g_autoptr(lt_clean) clean = lt_clean_new(*word, NULL, 0);
        g_string_append(joined, joined->len && clean->size ? " " : "");
        example->words[example->n_words++] = (lt_span){joined->len, joined->len + clean->size};
        g_string_append(joined, clean->text);
    }
    g_free(example->text);
    example->text = g_string_free(joined, FALSE);
    example->tags = g_new(int, example->n_words *n_token_heads);
    for (size_t i = 0; i < example->n_words * n_token_heads; i++)
        example->tags[i] = -1;
}

static bool read_tags(const lt_target *target, const lt_record *record, lt_example *example, size_t place,
                      size_t n_token_heads, GError **error)
{
    g_autoptr(GArray) mentions = read_mentions(target, record, error);
    if (!mentions)
        return false;
    if (mentions->len > 0 && mentions->len != example->n_words)
        return lt_fail_at(error, record->file, record->line,
                          "column `%s` has %u tags for %zu words; give each word one, or _ for none",
                          target->column, mentions->len, example->n_words);
    for (size_t i = 0; i < mentions->len; i++)
        if (example->words[i].end > example->words[i].start &&
            !find_class(target, record, &g_array_index(mentions, mention, i),
                        &example->tags[i * n_token_heads + place], error))
            return false;
    return true;
}

lt_example *lt_targets_read(const lt_targets *targets, const lt_record *record, lt_dataset *dataset,
                            bool *labelled, GError **error)
{
    const GArray *foreign = record->foreign;
    g_autoptr(lt_clean) own =
        lt_clean_new(record->text, foreign ? (lt_span *)foreign->data : NULL, foreign ? foreign->len : 0);
    lt_example *example = lt_dataset_add(dataset, own->text);
    example->person = g_strdup(record->person);
    size_t n_token_heads = lt_heads_count_token_heads(&dataset->heads);
    if (n_token_heads > 0)
        split_words(example, record->text, n_token_heads);
    for (size_t i = 0, place = 0; i < targets->len; i++) {
        const lt_target *target = targets->pdata[i];
        bool (*read)(const lt_target *, const lt_record *, float *, GError **) =
            target->kind == LT_REGRESSION || target->by_class ? read_numbers : read_classes;
        if (target->kind == LT_TOKEN_LABELS
                ? !read_tags(target, record, example, place++, n_token_heads, error)
                : !read(target, record, example->targets + dataset->heads.items[i].offset, error))
            return NULL;
    }
    *labelled = false;
    for (size_t i = 0; i < dataset->heads.n_outputs; i++)
        *labelled |= !isnan(example->targets[i]);
    for (size_t i = 0; i < example->n_words * n_token_heads; i++)
        *labelled |= example->tags[i] >= 0;
    return example;
}

/* A spreadsheet's row ends at its last filled cell. A list of labels beyond that is empty, not missing. */
static void pad_lists(const lt_targets *targets, const lt_record *first_of_file, const lt_record *record)
{
    for (size_t i = 0; i < targets->len; i++) {
        const lt_target *target = targets->pdata[i];
        if (target->kind == LT_MANY_LABELS &&
            lt_json_get_string(first_of_file->fields, target->column, NULL) && record->fields &&
            !json_object_object_get_ex(record->fields, target->column, NULL))
            lt_json_set_string(record->fields, target->column, "");
    }
}

lt_dataset *lt_targets_read_all(const lt_targets *targets, const GPtrArray *records, GPtrArray *kept,
                                const lt_observer *observer, GError **error)
{
    g_autoptr(lt_dataset) dataset = lt_targets_new_dataset(targets);
    const lt_record *first_left_out = NULL, *first_of_file = records->pdata[0];
    for (size_t i = 0; i < records->len; i++) {
        const lt_record *record = records->pdata[i];
        first_of_file = g_strcmp0(record->file, first_of_file->file) == 0 ? first_of_file : record;
        pad_lists(targets, first_of_file, record);
        bool labelled;
        const lt_example *example = lt_targets_read(targets, record, dataset, &labelled, error);
        if (!example)
            return NULL;
        if (labelled && !example->text[strspn(example->text, WHITE_SPACE)]) {
            lt_fail_at(error, record->file, record->line,
                       "the row has a label but no text; mend or delete it");
            return NULL;
        }
        if (labelled && kept)
            g_ptr_array_add(kept, records->pdata[i]);
        if (!labelled) {
            g_ptr_array_remove_index(dataset->examples, dataset->examples->len - 1);
            first_left_out = first_left_out ? first_left_out : record;
        }
    }
    if (first_left_out && dataset->examples->len == 0) {
        lt_fail(error, LT_ERROR_INPUT, "%s: no row has a label in column `%s`", first_left_out->file,
                ((lt_target *)targets->pdata[0])->column);
        return NULL;
    }
    if (first_left_out)
        lt_observer_warn(observer, "%s: rows without a label are left out: %u, the first on line %zu",
                         first_left_out->file, records->len - dataset->examples->len, first_left_out->line);
    return g_steal_pointer(&dataset);
}
