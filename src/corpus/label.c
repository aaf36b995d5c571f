#include "corpus/label.h"

#include "text/clean.h"

typedef struct {
    const char *name;
    size_t n_rows, n_among, n_denied;
} tally;

typedef struct {
    const lt_label_options *options;
    lt_row_sink sink;
    size_t n_rules;
    lt_rule_verdict *verdicts;
    tally *tallies; /* one for each rule, then for denied and for other rows */
    bool replaced_labels;
} job;

enum { N_OTHER_TALLIES = 2 };

static tally *count_verdicts(job *j)
{
    size_t first = j->n_rules + 1;
    for (size_t i = 0; i < j->n_rules; i++) {
        j->tallies[i].n_among += j->verdicts[i] == LT_RULE_APPLIES;
        j->tallies[i].n_denied += j->verdicts[i] == LT_RULE_DENIED;
        if (j->verdicts[i] != LT_RULE_SILENT)
            first = MIN(first, j->verdicts[i] == LT_RULE_APPLIES ? i : j->n_rules);
    }
    j->tallies[first].n_rows++;
    return &j->tallies[first];
}

static lt_json *labels_with(const job *j, lt_rule_verdict verdict)
{
    lt_json *labels = json_object_new_array_ext(1);
    for (size_t i = 0; i < j->n_rules; i++)
        if (j->verdicts[i] == verdict)
            json_object_array_add(labels, json_object_new_string(j->tallies[i].name));
    return labels;
}

static bool label_record(void *data, lt_record *record, GError **error)
{
    job *j = data;
    g_autoptr(lt_clean) clean = lt_clean_without(record->text, record->foreign);
    lt_rules_judge(j->options->rules, clean->text,
                   record->skipped || record->from_assistant ? 0 : clean->size, j->verdicts);
    const char *label = count_verdicts(j)->name;
    if (j->options->only && !g_strv_contains((const char *const *)j->options->only, label))
        return true;
    g_autoptr(lt_json) row = lt_record_row(record);
    j->replaced_labels |= json_object_object_get(row, "label") || json_object_object_get(row, "labels");
    lt_json_set_string(row, "label", label);
    lt_json_set(row, "labels", labels_with(j, LT_RULE_APPLIES));
    lt_json_set(row, "denied", labels_with(j, LT_RULE_DENIED));
    return j->sink.put(j->sink.data, row, error);
}

static bool check_only(const job *j, GError **error)
{
    for (char *const *name = j->options->only; name && *name; name++) {
        size_t i = 0;
        while (i < j->n_rules + N_OTHER_TALLIES && !g_str_equal(j->tallies[i].name, *name))
            i++;
        if (i == j->n_rules + N_OTHER_TALLIES)
            return lt_fail(error, LT_ERROR_USAGE, "--only names `%s`, which is no label of the rules", *name);
    }
    return true;
}

static lt_json *describe(const job *j)
{
    lt_json *rows = json_object_new_array();
    for (size_t i = 0; i < j->n_rules + N_OTHER_TALLIES; i++) {
        lt_json *row = lt_json_append_object(rows);
        lt_json_set_string(row, "label", j->tallies[i].name);
        lt_json_set_int(row, "rows", (int64_t)j->tallies[i].n_rows);
        if (i < j->n_rules) {
            lt_json_set_int(row, "among", (int64_t)j->tallies[i].n_among);
            lt_json_set_int(row, "denied", (int64_t)j->tallies[i].n_denied);
        }
    }
    return rows;
}

lt_json *lt_corpus_label(lt_inputs *inputs, const lt_label_options *options, lt_row_sink sink, GError **error)
{
    size_t n_rules = lt_rules_count(options->rules);
    g_autofree lt_rule_verdict *verdicts = g_new(lt_rule_verdict, n_rules);
    g_autofree tally *tallies = g_new0(tally, n_rules + N_OTHER_TALLIES);
    for (size_t i = 0; i < n_rules; i++)
        tallies[i].name = lt_rules_label(options->rules, i);
    tallies[n_rules].name = "denied";
    tallies[n_rules + 1].name = options->otherwise ? options->otherwise : "none";
    job j = {options, sink, n_rules, verdicts, tallies};
    inputs->options.keep_fields = true;
    if (!check_only(&j, error) || !lt_inputs_each(inputs, "labelling", label_record, &j, error))
        return NULL;
    if (j.replaced_labels)
        lt_observer_warn(inputs->options.observer,
                         "the output has the rules' labels in place of the input's own");
    return describe(&j);
}
