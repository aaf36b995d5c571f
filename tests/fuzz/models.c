/* Model folders. An input names one of tests/released or tests/nn/fixtures on its first line, and the rest
 * edits it. What still opens is run, as a bad index shows only then. */
#include "base/file.h"
#include "jobs/history/estimator.h"
#include "jobs/interview/estimator.h"
#include "jobs/utterance/analyzer.h"
#include "output/interview_json.h"
#include "service/engine.h"
#include "syntax/syntax.h"
#include "tests/fuzz/edits.h"
#include "tests/fuzz/fuzz.h"

#include <sys/stat.h>
#include <unistd.h>

#define EDITED "edited"
#define RELEASED "tests/released/0.1.0/"
enum { MAX_EDITS = 12, MAX_FITTINGS = 48 };

typedef struct {
    char *name;
    lt_json *config, *base_config; /* lowtide.json and config.json; either may be NULL */
    fuzz_tensors *tensors;
    GHashTable *files;
    lt_precision precision;
} model;

static void clear_model(model *m)
{
    g_free(m->name);
    json_object_put(m->config);
    json_object_put(m->base_config);
    g_clear_pointer(&m->tensors, g_array_unref);
    g_clear_pointer(&m->files, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(model, clear_model)

/* The models find those that they stand on beside them. An edited name must find no hub, and no real model.
 */
static void furnish_scratch(void)
{
    static const char *const names[] = {"checkpoint", "text-symptoms", "syntax",
                                        "texts.txt",  "people.csv",    "interview.zip"};
    if (lt_file_exists(".", names[0]))
        return;
    g_setenv("HF_HUB_OFFLINE", "1", TRUE);
    g_setenv("HF_HUB_CACHE", "no-hub", TRUE);
    g_setenv("LOWTIDE_CACHE", "cache", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_strconcat(RELEASED, names[i], NULL);
        g_assert_cmpint(symlink(fuzz_source_path(path), names[i]), ==, 0);
    }
}

static bool read_original(model *m, const char *parent)
{
    g_autofree char *folder = g_build_filename(fuzz_source_path(parent), m->name, NULL),
                    *config = g_build_filename(folder, "lowtide.json", NULL),
                    *base_config = g_build_filename(folder, "config.json", NULL);
    m->config = lt_json_load(config, NULL);
    m->base_config = lt_json_load(base_config, NULL);
    if (!m->config && !m->base_config)
        return false;
    g_autofree char *weights =
        g_build_filename(folder, m->config ? "weights.safetensors" : "model.safetensors", NULL);
    m->tensors = fuzz_tensors_read(weights);
    m->files = lt_tokenizer_files(folder, NULL);
    /* They only tell how the training went, and would draw most of the edits. */
    for (const char *const *key = (const char *[]){"scores", "training", "tuning", NULL}; m->config && *key;
         key++)
        json_object_object_del(m->config, *key);
    return true;
}

static bool read_model(model *m, fuzz_bytes bytes)
{
    const uint8_t *end = memchr(bytes.data, '\n', bytes.size);
    if (!end)
        return false;
    m->name = g_strndup((const char *)bytes.data, end - bytes.data);
    bytes = (fuzz_bytes){end + 1, bytes.size - (end + 1 - bytes.data)};
    if (m->name[strspn(m->name, G_CSET_a_2_z "-")] ||
        !(read_original(m, RELEASED) || read_original(m, "tests/nn/fixtures")))
        return false;
    m->precision = fuzz_take(&bytes, 1) % 2 ? LT_INT8 : LT_FP32;
    for (size_t i = 0; i < MAX_EDITS && bytes.size > 0; i++) {
        uint64_t part = fuzz_take(&bytes, 1) % 3;
        if (part == 0)
            fuzz_edit_tensor(m->tensors, &bytes);
        else
            fuzz_edit_json(m->config && (part == 1 || !m->base_config) ? m->config : m->base_config, &bytes);
    }
    return true;
}

static void write_model(const model *m)
{
    g_autoptr(lt_tensors) tensors = fuzz_tensors_view(m->tensors);
    lt_file_remove_tree(EDITED);
    g_assert_cmpint(mkdir(EDITED, 0700), ==, 0);
    g_autofree char *kind = g_strdup(lt_json_get_string(m->config, "kind", ""));
    g_assert_true(m->config ? lt_folder_save(EDITED, kind, m->config, tensors, NULL, NULL)
                            : lt_tensors_save(tensors, EDITED "/model.safetensors", NULL));
    if (!m->base_config)
        return;
    const char *text = lt_json_text(m->base_config);
    fuzz_file(EDITED "/config.json", text, strlen(text));
    GBytes *vocabulary = g_hash_table_lookup(m->files, "vocab.txt");
    fuzz_file(EDITED "/vocab.txt", g_bytes_get_data(vocabulary, NULL), g_bytes_get_size(vocabulary));
}

static void add_row(void *rows, lt_json *row)
{
    json_object_array_add(rows, row);
}

static lt_json *to_json(lt_job job, const GPtrArray *results)
{
    lt_json *rows = json_object_new_array();
    lt_results_to_json(&(lt_request){.options.job = job}, results, add_row, rows);
    return rows;
}

static lt_json *run_on_texts(const model *m, GError **error)
{
    g_autoptr(lt_predictor) predictor = lt_predictor_open(EDITED, m->precision, NULL, error);
    g_autoptr(lt_analyzer) analyzer =
        predictor ? lt_analyzer_new((const lt_predictor *[]){predictor}, 1, NULL, error) : NULL;
    if (!analyzer)
        return NULL;
    g_autoptr(GPtrArray) records = lt_records_load("texts.txt", &(lt_read_options){0}, NULL);
    g_autoptr(GPtrArray) rows = lt_analyzer_run(analyzer, (lt_record **)records->pdata, records->len,
                                                &(lt_analyze_options){.explain = true, .attention = true});
    return to_json(LT_JOB_ANALYZE, rows);
}

static lt_json *run_on_people(const model *m, GError **error)
{
    static lt_predictor *reader;
    if (!reader)
        reader = lt_predictor_open("text-symptoms", LT_FP32, NULL, NULL);
    g_autoptr(lt_history_estimator) estimator = lt_history_estimator_new(
        &(lt_history_setup){EDITED, .symptom_model = reader, .precision = m->precision}, error);
    if (!estimator)
        return NULL;
    g_autoptr(GPtrArray) records = lt_records_load("people.csv", &(lt_read_options){0}, NULL);
    g_autoptr(GPtrArray) rows =
        lt_history_estimate(estimator, (lt_record **)records->pdata, records->len, NULL, NULL, error);
    return rows ? to_json(LT_JOB_HISTORY, rows) : NULL;
}

static bool keep_row(void *rows, lt_interview_result *result, G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; result->interview && i < result->interview->responses->len; i++)
        json_object_array_add(rows, lt_interview_row_to_json(result, true, i));
    return json_object_array_add(rows, lt_interview_row_to_json(result, false, 0)) == 0;
}

static lt_json *run_on_interview(const model *m, GError **error)
{
    g_autoptr(lt_interview_estimator) estimator = lt_interview_estimator_new(
        &(lt_interview_setup){"text-symptoms", EDITED, .precision = m->precision, .with_responses = true},
        error);
    lt_interview_options options = {0};
    if (!estimator || !lt_interview_estimator_settle(estimator, &options, error))
        return NULL;
    g_autoptr(lt_collection) found =
        lt_collection_find((const char *[]){"interview.zip", NULL}, &options.read, NULL);
    g_autoptr(lt_json) rows = json_object_new_array();
    return lt_interview_run(estimator, found->interviews, &options, keep_row, rows, &(size_t){0}, error)
               ? g_steal_pointer(&rows)
               : NULL;
}

static lt_json *run_on_sentence(G_GNUC_UNUSED const model *m, GError **error)
{
    static const char text[] = "I like the tide. i don't watch the café's boats";
    g_autoptr(lt_syntax) syntax = lt_syntax_open(EDITED, error);
    if (!syntax)
        return NULL;
    g_autoptr(lt_parse) parse = lt_syntax_split(syntax, text, strlen(text));
    lt_syntax_annotate(syntax, parse, LT_ANNOTATE_TREE);
    lt_json *lemmas = json_object_new_array();
    for (size_t i = 0; i < parse->n_words; i++) {
        g_assert_cmpuint(parse->words[i].head, <=, parse->n_words);
        json_object_array_add(lemmas, json_object_new_string(parse->words[i].lemma));
    }
    return lemmas;
}

typedef lt_json *(*job)(const model *m, GError **error);

static void run_edited(model *m, job run, bool is_unedited)
{
    for (size_t i = 0; i < MAX_FITTINGS; i++) {
        write_model(m);
        g_autoptr(GError) error = NULL;
        g_autoptr(lt_json) rows = run(m, &error);
        fuzz_check_outcome(rows != NULL, error);
        if (is_unedited)
            g_assert_no_error(error);
        g_assert_true(g_utf8_validate(lt_json_text(rows), -1, NULL));
        if (rows || !fuzz_tensors_fit(m->tensors, error))
            return;
    }
}

static job job_for(const char *name)
{
    if (g_str_has_prefix(name, "history"))
        return run_on_people;
    if (g_str_has_prefix(name, "interview"))
        return run_on_interview;
    return g_str_equal(name, "syntax") ? run_on_sentence : run_on_texts;
}

static void try_model(const uint8_t *data, size_t size, bool of_texts)
{
    g_auto(model) m = {0};
    furnish_scratch();
    if (read_model(&m, (fuzz_bytes){data, size}) && of_texts == (job_for(m.name) == run_on_texts))
        run_edited(&m, job_for(m.name), size <= strlen(m.name) + 2);
}

/* Checkpoints of the five families, adapters, classical learners and word networks. */
FUZZ(text_models)
{
    try_model(data, size, true);
}

/* History, UniOR, syntax and interview models. */
FUZZ(person_models)
{
    try_model(data, size, false);
}
