#include "train/splits.h"

#include "base/random.h"
#include "formats/formats.h"
#include "formats/reader.h"
#include "model/folder.h"
#include "text/clean.h"
#include "train/groups.h"
#include "train/head_scores.h"

enum { TRAIN, VALIDATION, TEST, N_SETS };
enum { SAMPLE_STREAM = 0x5A };
static const char *const set_names[N_SETS] = {"train", "validation", "test"};

const lt_setting lt_split_settings[] = {
    {"validation", LT_SETTING_SOURCE, NULL, "A labelled table that picks the best epoch",
     .placeholder = "FILE"},
    {"test", LT_SETTING_SOURCE, NULL, "A labelled table that is only scored", .placeholder = "FILE"},
    {"validation-share", LT_SETTING_NUMBER, "0.1", "Without a validation table, the share of people held out",
     0, 0.5},
    {"test-share", LT_SETTING_NUMBER, "0", "Without a test table, the share of people held out", 0, 0.5},
    {"max-rows", LT_SETTING_COUNT, "0", "Train on a random sample of this many rows; 0 for all", 0, 1e9},
    {"lower-case", LT_SETTING_FLAG, NULL,
     "The model reads every text in lower case, now and when it is used"},
    {0},
};

typedef struct {
    const lt_train_request *request;
    GPtrArray *paths[N_SETS]; /* in the end, each ends with NULL */
    GPtrArray *records;       /* those of the training tables */
    lt_targets *targets;
    lt_dataset *sets[N_SETS];
} loader;

static void clear_loader(loader *l)
{
    for (size_t set = 0; set < N_SETS; set++) {
        g_clear_pointer(&l->paths[set], g_ptr_array_unref);
        g_clear_pointer(&l->sets[set], lt_dataset_free);
    }
    g_clear_pointer(&l->records, g_ptr_array_unref);
    g_clear_pointer(&l->targets, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(loader, clear_loader)

/* The set that a file such as "Dev.tsv.gz" or "train-001.csv" belongs to; N_SETS for none. */
static size_t set_of_file(const char *name)
{
    static const char *const stems[N_SETS][5] = {
        {"train", "training"}, {"dev", "val", "valid", "validation"}, {"test"}};
    g_autofree char *stem = g_ascii_strdown(name, (gssize)strcspn(name, ".-"));
    size_t set = 0;
    while (set < N_SETS && !(g_strv_contains(stems[set], stem) && lt_format_knows_path(name)))
        set++;
    return set;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool add_folder(loader *l, const char *folder, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return lt_fail_errno(error, folder);
    for (const char *name; (name = g_dir_read_name(entries));)
        if (set_of_file(name) < N_SETS)
            g_ptr_array_add(l->paths[set_of_file(name)], g_build_filename(folder, name, NULL));
    for (size_t set = 0; set < N_SETS; set++)
        g_ptr_array_sort(l->paths[set], compare_paths);
    return true;
}

static bool find_files(loader *l, GError **error)
{
    const lt_train_request *request = l->request;
    for (size_t set = 0; set < N_SETS; set++)
        l->paths[set] = g_ptr_array_new_with_free_func(g_free);
    for (char **path = request->data; *path; path++) {
        if (!g_file_test(*path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(l->paths[TRAIN], g_strdup(*path));
        else if (!add_folder(l, *path, error))
            return false;
    }
    if (l->paths[TRAIN]->len == 0 && l->paths[VALIDATION]->len > 0) {
        lt_observer_warn(request->observer, "%s has no train file, so its dev file is trained on",
                         request->data[0]);
        GPtrArray *none = l->paths[TRAIN];
        l->paths[TRAIN] = l->paths[VALIDATION];
        l->paths[VALIDATION] = none;
    }
    if (l->paths[TRAIN]->len == 0)
        return lt_fail(error, LT_ERROR_INPUT,
                       "%s: holds no table named train, such as train.csv; name the tables themselves",
                       request->data[0]);
    for (size_t set = 0; set < N_SETS; set++) {
        const char *given = set == TRAIN ? NULL : lt_setting_text(request->settings, set_names[set]);
        if (given) {
            g_ptr_array_set_size(l->paths[set], 0);
            g_ptr_array_add(l->paths[set], g_strdup(given));
        }
        g_ptr_array_add(l->paths[set], NULL);
        json_object_object_del(request->settings,
                               set_names[set]); /* a model should not tell of its maker's folders */
    }
    return true;
}

/* The outputs become members of `analyze` rows, beside these. */
static bool check_names(const lt_targets *targets, GError **error)
{
    static const char *const reserved[] = {"id",   "person",  "conversation", "speaker",
                                           "text", "skipped", "attention",    NULL};
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < targets->len; i++) {
        char *name = ((lt_target *)targets->pdata[i])->name;
        if (g_strv_contains(reserved, name) || !g_hash_table_add(taken, name))
            return lt_fail(error, LT_ERROR_USAGE,
                           "the name `%s` is taken; give that output another, as NAME=COLUMN", name);
    }
    return true;
}

static bool choose_targets(loader *l, const lt_split_plan *plan, GError **error)
{
    static const char *const kinds[] = {"a number (--label makes it classes)", "one class a row",
                                        "any number of classes a row"};
    l->targets = lt_targets_from_settings(l->request->settings, error);
    if (!l->targets || (plan->choose && !plan->choose(l->targets, l->records, error)))
        return false;
    bool guessing = l->targets->len == 0;
    if ((guessing && !lt_targets_guess(l->targets, l->records, l->request->read.text_columns, error)) ||
        !check_names(l->targets, error) || !lt_targets_learn_classes(l->targets, l->records, error))
        return false;
    const lt_target *first = l->targets->pdata[0];
    if (guessing && !g_str_equal(first->column, first->kind == LT_ONE_LABEL ? "label" : "labels"))
        lt_observer_warn(l->request->observer, "learning column `%s` as %s", first->column,
                         kinds[first->kind]);
    return true;
}

/* Moves the chosen examples to a new set, and keeps the order in both. */
static lt_dataset *take(lt_dataset *dataset, const bool *chosen)
{
    lt_dataset *taken = lt_dataset_new(&dataset->heads);
    size_t count = 0;
    g_autofree void **examples = g_ptr_array_steal(dataset->examples, &count);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add((chosen[i] ? taken : dataset)->examples, examples[i]);
    return taken;
}

/* Keeps at most `most_rows` of each class of the first head or, without `by_class`, of all. */
static void sample(lt_dataset *dataset, const size_t *most_rows, bool by_class, uint64_t seed)
{
    size_t count = dataset->examples->len;
    lt_random random = lt_random_new(seed, SAMPLE_STREAM + by_class);
    g_autofree size_t *order = lt_random_permutation(&random, count),
                      *seen = g_new0(size_t, dataset->heads.items[0].count);
    g_autofree bool *dropped = g_new0(bool, count);
    for (size_t i = 0; i < count; i++) {
        size_t class =
            by_class ? lt_head_best(dataset->heads.items, lt_dataset_at(dataset, order[i])->targets) : 0;
        dropped[order[i]] = most_rows[class] > 0 && ++seen[class] > most_rows[class];
    }
    lt_dataset_free(take(dataset, dropped));
}

/* The fewest folds of which a whole number make up the share, to within 2% of it. */
static size_t count_folds(double share, size_t n_groups)
{
    size_t count = (size_t)fmin(round(1 / share), (double)n_groups);
    while (count < n_groups && fabs(round(share * (double)count) / (double)count - share) > share / 50)
        count++;
    return count;
}

/* Holds out some folds of people. A person stays on one side, and so do nameless copies of a text. */
static bool hold_out(loader *l, size_t set, GError **error)
{
    g_autofree char *option = g_strconcat(set_names[set], "-share", NULL);
    double share = lt_setting_number(l->request->settings, option);
    if (l->sets[set] || share == 0)
        return true;
    lt_dataset *train = l->sets[TRAIN];
    const lt_head *head = train->heads.items;
    size_t count = train->examples->len;
    g_autofree const char **names = g_new(const char *, count);
    g_autofree float *strata = g_new0(float, count);
    for (size_t i = 0; i < count; i++) {
        const lt_example *example = lt_dataset_at(train, i);
        names[i] = example->person ? example->person : example->text;
        if (head->kind != LT_TOKEN_LABELS && !isnan(example->targets[0]))
            strata[i] = head->kind == LT_REGRESSION ? example->targets[0]
                                                    : (float)lt_head_best(head, example->targets);
    }
    g_autofree size_t *groups = lt_groups_from_names(names, count);
    size_t n_folds = count_folds(share, lt_groups_count(groups, count));
    if (n_folds < 2)
        return lt_fail(error, LT_ERROR_INPUT,
                       "%s: all rows are one person's, so none can be held out; give --%s FILE, or --%s 0",
                       (char *)l->paths[TRAIN]->pdata[0], set_names[set], option);
    lt_fold_plan plan = {
        count, head->kind == LT_REGRESSION ? 0 : head->count, strata, groups, n_folds, l->request->seed};
    g_autofree size_t *folds = lt_folds_assign(&plan, error);
    g_autofree bool *chosen = g_new(bool, count);
    /* The last folds: the first gets the person with the most rows. */
    size_t n_kept = n_folds - (size_t)fmax(round(share * (double)n_folds), 1);
    for (size_t i = 0; folds && i < count; i++)
        chosen[i] = folds[i] >= n_kept;
    l->sets[set] = folds ? take(train, chosen) : NULL;
    return folds != NULL;
}

/* Whether two examples, or two words, differ in this head. `place` counts the token heads before it. */
static bool varies(const lt_dataset *dataset, const lt_head *head, size_t place)
{
    size_t n_token_heads = lt_heads_count_token_heads(&dataset->heads);
    g_autofree float *first = g_new(float, head->count);
    for (size_t i = 0; i < head->count; i++)
        first[i] = NAN;
    for (size_t row = 0; row < dataset->examples->len; row++) {
        const lt_example *example = lt_dataset_at(dataset, row);
        bool of_words = head->kind == LT_TOKEN_LABELS;
        for (size_t i = 0; i < (of_words ? example->n_words : head->count); i++) {
            float value = of_words ? (float)example->tags[i * n_token_heads + place]
                                   : example->targets[head->offset + i];
            float *earlier = of_words ? first : first + i;
            if (isnan(value) || (of_words && value < 0))
                continue;
            if (!isnan(*earlier) && *earlier != value)
                return true;
            *earlier = value;
        }
    }
    return false;
}

static bool check_variety(const loader *l, const char *rows, GError **error)
{
    const lt_heads *heads = &l->sets[TRAIN]->heads;
    for (size_t i = 0, place = 0; i < heads->count; place += heads->items[i++].kind == LT_TOKEN_LABELS)
        if (!varies(l->sets[TRAIN], &heads->items[i], place))
            return lt_fail(error, LT_ERROR_INPUT,
                           "%s: `%s` has only one %s in %s, so there is nothing to learn",
                           (char *)l->paths[TRAIN]->pdata[0], heads->items[i].name,
                           heads->items[i].kind == LT_REGRESSION ? "value" : "class", rows);
    return true;
}

static void warn_of_shared_people(const loader *l, size_t set)
{
    g_autoptr(GHashTable) people = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < l->sets[TRAIN]->examples->len; i++)
        if (lt_dataset_at(l->sets[TRAIN], i)->person)
            g_hash_table_add(people, lt_dataset_at(l->sets[TRAIN], i)->person);
    size_t n_shared = 0;
    for (size_t i = 0; i < l->sets[set]->examples->len; i++)
        n_shared += lt_dataset_at(l->sets[set], i)->person &&
                    g_hash_table_remove(people, lt_dataset_at(l->sets[set], i)->person);
    if (n_shared > 0)
        lt_observer_warn(
            l->request->observer,
            "%s: %zu of its people are also in the training data, so its scores will flatter the model",
            (char *)l->paths[set]->pdata[0], n_shared);
}

static bool read_set(loader *l, size_t set, GError **error)
{
    if (!l->paths[set]->pdata[0])
        return true;
    g_autoptr(GPtrArray) records =
        set == TRAIN ? g_ptr_array_ref(l->records)
                     : lt_tables_load((char **)l->paths[set]->pdata, &l->request->read, error);
    l->sets[set] =
        records ? lt_targets_read_all(l->targets, records, NULL, l->request->observer, error) : NULL;
    if (!l->sets[set])
        return false;
    for (size_t i = 0; lt_setting_flag(l->request->settings, "lower-case") && i < l->sets[set]->examples->len;
         i++)
        lt_text_lower(lt_dataset_at(l->sets[set], i)->text);
    if (set != TRAIN)
        warn_of_shared_people(l, set);
    return true;
}

static bool split(loader *l, const lt_split_plan *plan, GError **error)
{
    const lt_train_request *request = l->request;
    if (!check_variety(l, "all rows", error))
        return false;
    if (plan->most_rows)
        sample(l->sets[TRAIN], plan->most_rows, true, request->seed);
    if (!hold_out(l, TEST, error) || !hold_out(l, VALIDATION, error))
        return false;
    sample(l->sets[TRAIN], &(size_t){lt_setting_count(request->settings, "max-rows")}, false, request->seed);
    return check_variety(l, "the rows left for training (see --validation-share and --max-rows)", error);
}

lt_splits *lt_splits_load(const lt_train_request *request, const lt_split_plan *plan, lt_json *record,
                          GError **error)
{
    static const lt_split_plan no_plan;
    plan = plan ? plan : &no_plan;
    g_auto(loader) l = {request};
    if (!find_files(&l, error))
        return NULL;
    l.records = lt_tables_load((char **)l.paths[TRAIN]->pdata, &request->read, error);
    if (!l.records || !choose_targets(&l, plan, error) || !read_set(&l, TRAIN, error) ||
        !read_set(&l, VALIDATION, error) || !read_set(&l, TEST, error) || !split(&l, plan, error))
        return NULL;
    lt_targets_describe(l.targets, record);
    lt_json_set_bool(record, "lower_case", lt_setting_flag(request->settings, "lower-case"));
    lt_json *data = lt_json_set_object(record, "data");
    for (size_t set = 0; set < N_SETS; set++)
        if (l.sets[set])
            lt_json_set(data, set_names[set], lt_dataset_describe(l.sets[set]));
    lt_splits *splits = g_new(lt_splits, 1);
    *splits = (lt_splits){g_steal_pointer(&l.sets[TRAIN]), g_steal_pointer(&l.sets[VALIDATION]),
                          g_steal_pointer(&l.sets[TEST])};
    return splits;
}

void lt_splits_free(lt_splits *splits)
{
    g_clear_pointer(&splits->train, lt_dataset_free);
    g_clear_pointer(&splits->validation, lt_dataset_free);
    g_clear_pointer(&splits->test, lt_dataset_free);
    g_free(splits);
}

bool lt_splits_score(const lt_splits *splits, const lt_train_request *request, lt_json *record,
                     GError **error)
{
    if (!splits->validation && !splits->test)
        return true;
    g_autofree char *path = g_canonicalize_filename(request->output, NULL);
    g_autoptr(lt_predictor) model = lt_predictor_open(path, LT_INT8, request->observer, error);
    if (!model)
        return false;
    const lt_dataset *sets[N_SETS] = {NULL, splits->validation, splits->test};
    for (size_t set = VALIDATION; set < N_SETS; set++) {
        if (!sets[set])
            continue;
        g_auto(lt_answers) answers = lt_dataset_answer(sets[set], model, request->pool, request->observer);
        lt_dataset_score(sets[set], &answers, set_names[set], request->seed, request->pool, request->scores);
    }
    lt_scores_store(request->scores, record);
    return lt_folder_save_config(request->output, record, error);
}
