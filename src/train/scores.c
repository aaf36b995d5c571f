#include "train/scores.h"

#include <math.h>

lt_scores *lt_scores_new(const char *model)
{
    lt_scores scores = {.model = g_utf8_make_valid(model, -1),
                        .outputs = lt_array_new(sizeof(lt_summary), (GDestroyNotify)lt_summary_clear),
                        .rows_per_s = NAN};
    return g_memdup2(&scores, sizeof scores);
}

void lt_scores_free(lt_scores *scores)
{
    g_free(scores->model);
    g_array_unref(scores->outputs);
    g_free(scores->validity.title);
    g_free(scores->validity.totals.truth);
    g_free(scores->validity.totals.estimates);
    g_free(scores->validity.changes.truth);
    g_free(scores->validity.changes.estimates);
    g_strfreev(scores->validity.waves);
    g_free(scores);
}

lt_summary *lt_scores_add(lt_scores *scores, lt_output_path path, const lt_resampling *resampling)
{
    g_autofree char *name = path.set ? g_strjoin(" ", path.set, path.output, path.part, NULL)
                                     : g_strjoin(" ", path.output, path.part, NULL);
    lt_summary summary = lt_summary_new(name, resampling);
    summary.path = (lt_output_path){.output = g_intern_string(path.output),
                                    .set = g_intern_string(path.set),
                                    .part = g_intern_string(path.part)};
    return lt_array_add(scores->outputs, &summary);
}

static void store_measures(lt_json *json, const lt_summary *summary)
{
    lt_json *measures = lt_json_set_array(json, "measures");
    LT_FOR_EACH (const lt_measure, measure, summary->measures) {
        lt_json *entry = lt_json_append_object(measures);
        lt_json_set_string(entry, "measure", measure->name);
        lt_json_set_number(entry, "value", measure->value, measure->decimals);
        lt_json_set_number(entry, "low", measure->low, measure->decimals);
        lt_json_set_number(entry, "high", measure->high, measure->decimals);
        lt_json_set_number(entry, "constant", measure->constant, measure->decimals);
        if (summary->is_questionnaire) {
            lt_json_set_number(entry, "all_0", measure->all_0, measure->decimals);
            lt_json_set_number(entry, "all_1", measure->all_1, measure->decimals);
        }
    }
}

static void store_classes(lt_json *json, const GArray *classes)
{
    lt_json *entries = lt_json_set_array(json, "classes"), *confusion = NULL;
    LT_FOR_EACH (const lt_summary, class, classes) {
        lt_json *entry = lt_json_append_object(entries);
        lt_json_set_string(entry, "class", class->name);
        lt_json_set_number(entry, "rows", class->n_rows, 0);
        store_measures(entry, class);
        if (!class->n_chosen)
            continue;
        confusion = confusion ? confusion : lt_json_set_array(json, "confusion");
        lt_json *counts = json_object_new_array();
        json_object_array_add(confusion, counts);
        for (size_t i = 0; i < classes->len; i++)
            json_object_array_add(counts, json_object_new_int64((int64_t) class->n_chosen[i]));
    }
}

static lt_json *output_to_json(const lt_summary *output)
{
    if (output->n_rows == 0)
        return NULL;
    lt_json *json = json_object_new_object();
    if (isnan(output->n_rows)) {
        LT_FOR_EACH (const lt_measure, figure, output->measures)
            lt_json_set_number(json, figure->name, figure->value, figure->decimals);
        return json;
    }
    lt_json_set_number(json, "rows", output->n_rows, 0);
    lt_json_set_number(json, "groups", output->n_groups, 0);
    store_measures(json, output);
    if (output->classes->len > 0)
        store_classes(json, output->classes);
    return json;
}

/* The object under this key, made if need be; without a key, `outer` itself. */
static lt_json *enter(lt_json *outer, const char *key)
{
    lt_json *inner = key ? json_object_object_get(outer, key) : outer;
    return inner ? inner : lt_json_set_object(outer, key);
}

void lt_scores_store(const lt_scores *scores, lt_json *config)
{
    lt_json *all = lt_json_set_object(config, "scores");
    LT_FOR_EACH (const lt_summary, output, scores->outputs) {
        lt_output_path path = output->path;
        lt_json *owner = enter(enter(all, path.set), path.part ? path.output : NULL);
        lt_json_set(owner, path.part ? path.part : path.output, output_to_json(output));
    }
}

void lt_scores_drop_blanks(lt_scores *scores)
{
    for (size_t i = scores->outputs->len; i-- > 0;) {
        const lt_summary *output = lt_output_at(scores, i);
        for (size_t m = output->measures->len; isnan(output->n_rows) && m-- > 0;)
            if (isnan(lt_measure_at(output, m)->value))
                g_array_remove_index(output->measures, m);
        if (output->measures->len == 0)
            g_array_remove_index(scores->outputs, i);
    }
}
