#include "datasets/corpus/label.h"

#include "base/array.h"
#include "datasets/corpus/rounds.h"
#include "text/clean.h"

/* What a slice of the records gave. */
typedef struct {
    GArray *verdicts;    /* lt_rule_verdict: for each record, one for each rule */
    GString *rows;       /* JSON, each with a NUL after it */
    lt_json *unlabelled; /* what most rows gain, made once */
    bool replaced_labels;
} part;

typedef struct {
    const lt_label_options *options;
    lt_row_sink sink;
    size_t n_rules;
    lt_label_count *tallies; /* one for each rule, then for denied and for other rows */
    part *parts;
    bool replaced_labels;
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

static lt_json *members_for(const job *j, part *own, const lt_rule_verdict *verdicts)
{
    if (tally_of_label(j, verdicts) != &j->tallies[j->n_rules + 1])
        return new_members(j, verdicts);
    if (!own->unlabelled) {
        own->unlabelled = new_members(j, verdicts);
        lt_json_set_text(own->unlabelled, g_strdup(lt_json_text(own->unlabelled)));
    }
    return json_object_get(own->unlabelled);
}

/* Owned: what the record's row gains; NULL if it is left out. */
static lt_json *judge(const job *j, part *own, const lt_record *record)
{
    g_array_set_size(own->verdicts, own->verdicts->len + j->n_rules);
    lt_rule_verdict *verdicts =
        &g_array_index(own->verdicts, lt_rule_verdict, own->verdicts->len - j->n_rules);
    const char *text = record->skipped || record->from_assistant ? "" : record->text;
    g_autoptr(lt_clean) clean = !record->asides && lt_text_is_clean(text, strlen(text))
                                    ? NULL
                                    : lt_clean_without(text, record->asides);
    lt_rules_judge(j->options->rules, clean ? clean->text : text, verdicts);
    const char *label = tally_of_label(j, verdicts)->name;
    if (j->options->only && !g_strv_contains((const char *const *)j->options->only, label))
        return NULL;
    return members_for(j, own, verdicts);
}

static void label_record(void *data, size_t slice, const lt_record *record, G_GNUC_UNUSED size_t file_index)
{
    part *own = &((const job *)data)->parts[slice];
    g_autoptr(lt_json) members = judge(data, own, record);
    if (!members)
        return;
    if (json_object_object_get(record->fields, "label") || json_object_object_get(record->fields, "labels"))
        own->replaced_labels = true;
    lt_record_append_row(own->rows, record, members);
    g_string_append_c(own->rows, '\0');
}

static void label_flat_row(void *data, size_t slice, const lt_flat_row *row)
{
    part *own = &((const job *)data)->parts[slice];
    g_autoptr(lt_json) members = judge(data, own, &row->record);
    if (!members)
        return;
    size_t joint = g_string_append_len(own->rows, row->json, (gssize)row->size)->len;
    lt_json_append(own->rows, members);
    own->rows->str[joint] = ',';
    g_string_append_c(own->rows, '\0');
}

static bool collect(void *data, size_t slice, GError **error)
{
    job *j = data;
    part *own = &j->parts[slice];
    for (size_t first = 0; first < own->verdicts->len; first += j->n_rules) {
        const lt_rule_verdict *verdicts = &g_array_index(own->verdicts, lt_rule_verdict, first);
        tally_of_label(j, verdicts)->n_rows++;
        for (size_t i = 0; i < j->n_rules; i++) {
            j->tallies[i].n_among += verdicts[i] == LT_RULE_APPLIES;
            j->tallies[i].n_denied += verdicts[i] == LT_RULE_DENIED;
        }
    }
    j->replaced_labels |= own->replaced_labels;
    g_array_set_size(own->verdicts, 0);
    bool put = true;
    for (size_t at = 0; put && at < own->rows->len; at += strlen(own->rows->str + at) + 1)
        put = lt_row_sink_put_text(&j->sink, own->rows->str + at, error);
    g_string_truncate(own->rows, 0);
    return put;
}

static bool label_all(job *j, lt_inputs *inputs, GError **error)
{
    size_t n_parts = lt_rounds_n_slices(j->options->pool);
    g_autofree part *parts = j->parts = g_new(part, n_parts);
    for (size_t i = 0; i < n_parts; i++)
        parts[i] = (part){g_array_new(FALSE, FALSE, sizeof(lt_rule_verdict)), g_string_new(NULL)};
    inputs->options.keep_fields = true;
    bool done = lt_rounds_run(&(lt_rounds){.task = "labelling",
                                           .work = label_record,
                                           .work_on_flat = label_flat_row,
                                           .added = (const char *[]){"label", "labels", "denied", NULL},
                                           .collect = collect,
                                           .data = j},
                              inputs, j->options->pool, error);
    for (size_t i = 0; i < n_parts; i++) {
        g_array_unref(parts[i].verdicts);
        g_string_free(parts[i].rows, TRUE);
        json_object_put(parts[i].unlabelled);
    }
    return done;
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

GArray *lt_corpus_label(lt_inputs *inputs, const lt_label_options *options, lt_row_sink sink, GError **error)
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
    if (!check_only(&j, error) || !label_all(&j, inputs, error))
        return NULL;
    if (j.replaced_labels)
        lt_observer_warn(inputs->options.observer,
                         "the output has the rules' labels in place of the input's own");
    return g_steal_pointer(&counts);
}
