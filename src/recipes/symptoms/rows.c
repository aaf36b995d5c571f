#include "recipes/symptoms/rows.h"

#include "jobs/utterance/symptoms.h"
#include "nn/student.h"
#include "recipes/symptoms/composition.h"
#include "recipes/symptoms/corpus.h"
#include "recipes/symptoms/everyday.h"
#include "recipes/symptoms/public.h"

const lt_setting lt_symptom_rows_settings[] = {
    {"validation", LT_SETTING_SOURCES, NULL, "Held-out labelled tables, for thresholds and limits",
     .placeholder = "FILE,..."},
    {"public", LT_SETTING_SOURCES, NULL, "Tables of the texts that `sha256` columns point into",
     .placeholder = "FILE,..."},
    {"frames", LT_SETTING_SOURCE, NULL, "A table of ways to quote a sentence, and whose it then is",
     .placeholder = "FILE"},
    {"framed", LT_SETTING_COUNT, "3000", "Rows to add by putting others into --frames", 0, 1e8},
    {"joined", LT_SETTING_COUNT, "0", "Rows to add by joining two of different stances", 0, 1e8},
    {"everyday", LT_SETTING_SOURCES, NULL, "Tables of talk that is taken to hold nothing",
     .placeholder = "FILE,..."},
    {"everyday-rows", LT_SETTING_COUNT, "10000", "Rows to add from --everyday", 0, 1e8},
    {0},
};

bool lt_symptom_rows_load(lt_symptom_rows *rows, const lt_train_request *request, GError **error)
{
    g_auto(GStrv) public_paths = lt_setting_list(request->settings, "public"),
                  validation_paths = lt_setting_list(request->settings, "validation");
    *rows = (lt_symptom_rows){lt_public_texts_load(public_paths, request->observer, error)};
    if (rows->public_texts)
        rows->train = lt_symptom_corpus_load(request->data, rows->public_texts, &request->read, error);
    if (rows->train)
        rows->validation =
            lt_symptom_corpus_load(validation_paths, rows->public_texts, &request->read, error);
    return rows->validation != NULL;
}

bool lt_symptom_rows_add_derived(const lt_symptom_rows *rows, const lt_train_request *request, GError **error)
{
    const lt_json *settings = request->settings;
    const char *frames = lt_setting_text(settings, "frames");
    if (frames && !lt_symptom_corpus_add_framed(rows->train, frames, lt_setting_count(settings, "framed"),
                                                request->seed, request->observer, error))
        return false;
    lt_symptom_corpus_add_joined(rows->train, lt_setting_count(settings, "joined"), request->seed);
    g_auto(GStrv) everyday = lt_setting_list(settings, "everyday");
    return lt_symptom_corpus_add_everyday(rows->train, everyday, lt_setting_count(settings, "everyday-rows"),
                                          request->seed, request->observer, error);
}

void lt_symptom_rows_clear(lt_symptom_rows *rows)
{
    g_clear_pointer(&rows->public_texts, g_hash_table_unref);
    g_clear_pointer(&rows->train, lt_dataset_free);
    g_clear_pointer(&rows->validation, lt_dataset_free);
}

lt_model *lt_symptom_model_open(const lt_train_request *request, const char *setting, lt_precision precision,
                                GError **error)
{
    const char *name = lt_setting_text(request->settings, setting);
    g_autoptr(lt_model) model = lt_model_open(name, precision, request->observer, error);
    if (model && !lt_symptom_heads_match(&model->network->heads)) {
        lt_fail(error, LT_ERROR_MODEL, "%s: the %s is not a symptom model", name, setting);
        return NULL;
    }
    if (model && model->network->student)
        lt_student_distrust(model->network->student);
    return g_steal_pointer(&model);
}

void lt_symptom_settings_hide_paths(const lt_train_request *request)
{
    for (size_t table = 0; table < G_N_ELEMENTS(request->recipe->settings); table++)
        for (const lt_setting *s = request->recipe->settings[table]; s && s->name; s++)
            if (s->kind >= LT_SETTING_SOURCE || g_str_equal(s->name, "teacher"))
                lt_json_set_bool(request->settings, s->name,
                                 lt_setting_text(request->settings, s->name) != NULL);
}
