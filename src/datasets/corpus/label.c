#include "datasets/corpus/label.h"

#include "base/array.h"
#include "record/columns.h"
#include "text/clean.h"

/* A row's entry is an lt_rule_verdict for each rule, and then its JSON unless it is left out. */
typedef struct {
    const lt_label_options *options;
    lt_row_sink sink;
    size_t n_rules;
    lt_label_count *tallies; /* one for each rule, then for denied and for other rows */
    lt_json *unlabelled;     /* what most rows gain, made once */
    _Atomic bool replaced_labels;
} job;

enum { N_OTHER_TALLIES = 2 };

static lt_label_count *tally_of_label(const job *j, const lt_rule_verdict *verdicts)
{
    size_t first = j->n_rules + 1;
    for (size_t i = 0; i < j->n_rules; i++)
        if (verdicts[i] != LT_RULE_SILENT)
            first = MIN(first, verdicts[i] == LT_RULE_APPLIES ? i : j->n_rules);
    return &j->tallies[first];
}

static lt_json *labels_with(const job *j, const lt_rule_verdict *verdicts, lt_rule_verdict wanted)
{
    lt_json *labels = json_object_new_array_ext(1);
    for (size_t i = 0; i < j->n_rules; i++)
        if (verdicts[i] == wanted)
            json_object_array_add(labels, json_object_new_string(j->tallies[i].name));
    return labels;
}

static lt_json *new_members(const job *j, const lt_rule_verdict *verdicts)
{
    lt_json *members = json_object_new_object();
    lt_json_set_string(members, "label", tally_of_label(j, verdicts)->name);
    lt_json_set(members, "labels", labels_with(j, verdicts, LT_RULE_APPLIES));
    lt_json_set(members, "denied", labels_with(j, verdicts, LT_RULE_DENIED));
    return members;
}

static void label_row(void *data, const lt_corpus_row *row, GString *out)
{
    job *j = data;
    const lt_record *record = row->record;
    const char *text = record->skipped || record->from_assistant ? "" : record->text;
    g_autoptr(lt_clean) clean = !record->asides && lt_text_is_clean(text, strlen(text))
                                    ? NULL
                                    : lt_clean_without(text, record->asides);
    size_t start = out->len;
    lt_rule_verdict *verdicts =
        (void *)(g_string_set_size(out, start + j->n_rules * sizeof(lt_rule_verdict))->str + start);
    lt_rules_judge(j->options->rules, clean ? clean->text : text, verdicts);
    const lt_label_count *tally = tally_of_label(j, verdicts);
    if (j->options->only && !g_strv_contains((const char *const *)j->options->only, tally->name))
        return;
    if (lt_row_member(record->fields, "label") || lt_row_member(record->fields, "labels"))
        j->replaced_labels = true;
    g_autoptr(lt_json) members = tally == &j->tallies[j->n_rules + 1] ? NULL : new_members(j, verdicts);
    lt_corpus_row_append(out, row, members ? members : j->unlabelled);
}

static bool collect(void *data, const void *entry, GError **error)
{
    const job *j = data;
    const lt_rule_verdict *verdicts = entry;
    tally_of_label(j, verdicts)->n_rows++;
    for (size_t i = 0; i < j->n_rules; i++) {
        j->tallies[i].n_among += verdicts[i] == LT_RULE_APPLIES;
        j->tallies[i].n_denied += verdicts[i] == LT_RULE_DENIED;
    }
    const char *row = (const char *)(verdicts + j->n_rules);
    return !*row || j->sink.put(j->sink.data, row, error);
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

GArray *lt_corpus_label(lt_inputs inputs, const lt_label_options *options, lt_row_sink sink, GError **error)
{
    size_t n_rules = lt_rules_count(options->rules);
    g_autoptr(GArray) counts =
        g_array_set_size(lt_array_new(sizeof(lt_label_count), NULL), n_rules + N_OTHER_TALLIES);
    lt_label_count *tallies = &g_array_index(counts, lt_label_count, 0);
    for (size_t i = 0; i < n_rules; i++)
        tallies[i] = (lt_label_count){lt_rules_label(options->rules, i), .is_rule = true};
    tallies[n_rules].name = "denied";
    tallies[n_rules + 1].name = options->otherwise ? options->otherwise : "none";
    job j = {.options = options, .sink = sink, .n_rules = n_rules, .tallies = tallies};
    g_autofree lt_rule_verdict *silence = g_new0(lt_rule_verdict, n_rules);
    g_autoptr(lt_json) unlabelled = j.unlabelled = new_members(&j, silence);
    lt_rounds rounds = {.task = "labelling",
                        .work = label_row,
                        .collect = collect,
                        .data = &j,
                        .added = (const char *[]){"label", "labels", "denied", NULL}};
    inputs.options.keep_fields = true;
    if (!check_only(&j, error) || !lt_rounds_run(&rounds, &inputs, error))
        return NULL;
    if (j.replaced_labels)
        lt_observer_warn(inputs.options.observer,
                         "the output has the rules' labels in place of the input's own");
    return g_steal_pointer(&counts);
}
