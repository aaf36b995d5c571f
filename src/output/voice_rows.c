#include "output/voice_rows.h"

#include "output/voice_figures.h"
#include "voice/columns.h"

#include <math.h>

enum { STATISTIC_DECIMALS = 5, MEASURE_DECIMALS = 3, FRAME_TIME_DECIMALS = 2, CLOSURE_DECIMALS = 5 };

static bool is_measured(const lt_voice_job *job, size_t feature)
{
    return lt_voice_has_family(job->options.families, lt_voice_feature_at(feature)->family);
}

static bool has_all_statistics(const lt_voice_job *job)
{
    return job->unit != LT_VOICE_BY_FILE || job->all_statistics;
}

/* Extremes and higher moments rest on a few frames, and a linear statistic of an angle means little. Left in,
 * they make a classifier on a small corpus worse. */
static bool is_stable(size_t feature, lt_voice_statistic statistic)
{
    if (feature >= LT_VOICE_HMPDM && feature < LT_VOICE_HMPDD)
        return false;
    if (feature == LT_VOICE_VOICED || lt_voice_feature_at(feature)->family == LT_FAMILY_PHASE)
        return statistic == LT_VOICE_MEAN;
    return statistic == LT_VOICE_MEAN || statistic == LT_VOICE_SD ||
           (statistic == LT_VOICE_MEDIAN && feature == LT_VOICE_F0);
}

/* A whole file's latency needs a second speaker to be told apart. */
static bool has_measure(const lt_voice_job *job, lt_voice_measure measure)
{
    bool one_speaker = !job->collections && !job->each_channel && job->options.channel <= 0;
    return !(measure == LT_VOICE_LATENCY_S && job->unit == LT_VOICE_BY_FILE && one_speaker);
}

/* ---- What is missing ---- */

/* The names that lack a value, under each reason in the order of its first use. */
typedef struct {
    lt_voice_reason reasons[LT_N_VOICE_REASONS];
    size_t n_reasons;
    const char *names[LT_N_VOICE_REASONS][LT_VOICE_N_FEATURES + LT_VOICE_N_MEASURES + 1];
    size_t n_names[LT_N_VOICE_REASONS];
} gaps;

static void add_gap(gaps *found, lt_voice_reason reason, const char *name)
{
    if (reason == LT_VOICE_PRESENT)
        return;
    if (found->n_names[reason] == 0)
        found->reasons[found->n_reasons++] = reason;
    found->names[reason][found->n_names[reason]++] = name;
}

/* A family that is missing whole, for one reason, goes by its own name. */
static void add_feature_gaps(gaps *found, const lt_voice_job *job, const guint8 reasons[LT_VOICE_N_FEATURES])
{
    for (size_t first = 0, end; first < LT_VOICE_N_FEATURES; first = end) {
        lt_voice_family family = lt_voice_feature_at(first)->family;
        bool alike = true;
        for (end = first; end < LT_VOICE_N_FEATURES && lt_voice_feature_at(end)->family == family; end++)
            alike &= reasons[end] == reasons[first];
        for (size_t i = first; is_measured(job, first) && i < (alike ? first + 1 : end); i++)
            add_gap(found, reasons[i], alike ? lt_voice_family_names[family] : lt_voice_feature_at(i)->name);
    }
}

static void add_description_gaps(gaps *found, const lt_voice_job *job, const lt_voice_description *voice)
{
    guint8 reasons[LT_VOICE_N_FEATURES] = {0};
    for (size_t i = 0; i < LT_VOICE_N_FEATURES; i++)
        if (voice->feature_reasons[i] != LT_MISSING_SPREAD || has_all_statistics(job))
            reasons[i] = voice->feature_reasons[i];
    /* Without columns of their own, the phase means go unmentioned unless their whole family is missing. */
    if (!has_all_statistics(job))
        memset(reasons + LT_VOICE_HMPDM, reasons[LT_VOICE_HMPDD], LT_VOICE_HMPDD - LT_VOICE_HMPDM);
    add_feature_gaps(found, job, reasons);
    for (int i = 0; i < LT_VOICE_N_MEASURES; i++)
        if (has_measure(job, i))
            add_gap(found, voice->measure_reasons[i], lt_voice_measure_names[i]);
}

static void find_gaps(gaps *found, const lt_voice_job *job, const lt_voice_row *row)
{
    if (row->frame)
        add_feature_gaps(found, job, row->frame->reasons);
    if (row->description)
        add_description_gaps(found, job, row->description);
    if (row->embedding && isnan(row->embedding[0]))
        add_gap(found, LT_MISSING_SPEECH, LT_EMBEDDING_FAMILY);
}

char *lt_voice_missing_text(const lt_voice_job *job, const lt_voice_row *row)
{
    gaps found = {0};
    find_gaps(&found, job, row);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < found.n_reasons; i++) {
        lt_voice_reason reason = found.reasons[i];
        g_string_append(g_string_append(text, i > 0 ? "; " : ""), lt_voice_reason_texts[reason]);
        for (size_t k = 0; k < found.n_names[reason]; k++)
            g_string_append(g_string_append(text, k > 0 ? ", " : ": "), found.names[reason][k]);
    }
    return g_string_free(text, FALSE);
}

static void add_missing_json(lt_json *json, const lt_voice_job *job, const lt_voice_row *row)
{
    gaps found = {0};
    find_gaps(&found, job, row);
    lt_json *missing = lt_json_set_object(json, "missing");
    for (size_t i = 0; i < found.n_reasons; i++) {
        lt_voice_reason reason = found.reasons[i];
        lt_json *names = lt_json_set_array(missing, lt_voice_reason_texts[reason]);
        for (size_t k = 0; k < found.n_names[reason]; k++)
            lt_json_append_text(names, found.names[reason][k]);
    }
}

/* ---- Every number, for JSON or for CSV ---- */

/* Has one of the two. */
typedef struct {
    lt_json *json;
    lt_cells *cells;
} sink;

static void add_number(sink out, const char *name, double value, int decimals)
{
    if (out.cells)
        lt_cells_add_number(out.cells, name, value, decimals);
    else
        json_object_object_add_ex(out.json, name, lt_json_new_number(value, decimals),
                                  JSON_C_OBJECT_ADD_KEY_IS_NEW);
}

/* A row that was skipped has no numbers. */
static double unless_skipped(const lt_voice_row *row, double value)
{
    return row->skipped ? NAN : value;
}

static void add_channel(sink out, const char *name, const lt_voice_row *row)
{
    add_number(out, name, row->channel > 0 ? (double)row->channel : NAN, 0);
}

static void add_time(sink out, const char *name, const lt_voice_row *row)
{
    add_number(out, name, unless_skipped(row, row->time_s),
               row->frame ? FRAME_TIME_DECIMALS : CLOSURE_DECIMALS);
}

static void add_feature(sink out, const char *name, const lt_voice_frame *frame, size_t feature)
{
    add_number(out, name, frame ? frame->values[feature] : NAN, lt_voice_feature_at(feature)->decimals);
}

static void add_frame(sink out, const lt_voice_job *job, const lt_voice_frame *frame)
{
    for (size_t i = 0; i < LT_VOICE_N_FEATURES; i++)
        if (is_measured(job, i))
            add_feature(out, lt_voice_feature_at(i)->name, frame, i);
    add_number(out, "speech", frame ? (double)frame->speech : NAN, 0);
}

static void add_description(sink out, const lt_voice_job *job, const lt_voice_description *voice)
{
    for (int i = 0; i < LT_VOICE_N_MEASURES; i++)
        if (has_measure(job, i))
            add_number(out, lt_voice_measure_names[i], voice ? voice->measures[i] : NAN,
                       i == LT_VOICE_SYLLABLES || i == LT_VOICE_PAUSES ? 0 : MEASURE_DECIMALS);
    for (size_t i = 0; i < LT_VOICE_N_FEATURES; i++)
        for (int s = 0; is_measured(job, i) && s < LT_VOICE_N_STATISTICS; s++) {
            if (!has_all_statistics(job) && !is_stable(i, s))
                continue;
            g_autofree char *name =
                g_strconcat(lt_voice_feature_at(i)->name, "_", lt_voice_statistic_names[s], NULL);
            add_number(out, name, voice ? voice->statistics[i][s] : NAN, STATISTIC_DECIMALS);
        }
}

static void add_embedding(sink out, const lt_voice_job *job, const float *embedding)
{
    for (size_t i = 0; i < job->embedding_size; i++) {
        g_autofree char *name = g_strdup_printf(LT_EMBEDDING_FAMILY "_%zu", i);
        add_number(out, name, embedding ? embedding[i] : NAN, STATISTIC_DECIMALS);
    }
}

static void add_numbers(sink out, const lt_voice_job *job, const lt_voice_row *row)
{
    switch (job->unit) {
    case LT_VOICE_BY_FILE:
        add_number(out, "duration_s", unless_skipped(row, row->duration_s), MEASURE_DECIMALS);
        add_description(out, job, row->description);
        add_embedding(out, job, row->embedding);
        break;
    case LT_VOICE_BY_RESPONSE:
        add_number(out, "response", unless_skipped(row, (double)row->response + 1), 0);
        add_number(out, "start_s", unless_skipped(row, row->turn.start_s), MEASURE_DECIMALS);
        add_number(out, "end_s", unless_skipped(row, row->turn.end_s), MEASURE_DECIMALS);
        add_description(out, job, row->description);
        add_embedding(out, job, row->embedding);
        break;
    case LT_VOICE_BY_FRAME:
        add_time(out, "time_s", row);
        add_frame(out, job, row->frame);
        break;
    case LT_VOICE_BY_CLOSURE:
        add_time(out, "time_s", row);
        break;
    }
}

lt_json *lt_voice_row_to_json(const lt_voice_job *job, const lt_voice_row *row)
{
    lt_json *json = json_object_new_object();
    g_autofree char *file = g_utf8_make_valid(row->path, -1);
    lt_json_set_string(json, "file", file);
    if (job->each_channel)
        add_channel((sink){.json = json}, "channel", row);
    if (row->skipped) {
        lt_json_set_string(json, "skipped", row->skipped);
        return json;
    }
    add_numbers((sink){.json = json}, job, row);
    if (job->unit != LT_VOICE_BY_CLOSURE)
        add_missing_json(json, job, row);
    return json;
}

static lt_cells *csv_cells(const lt_voice_job *job, const lt_voice_row *row)
{
    lt_cells *cells = lt_cells_new();
    lt_cells_take_text(cells, "file", g_utf8_make_valid(row->path, -1));
    if (job->each_channel)
        add_channel((sink){.cells = cells}, "channel", row);
    add_numbers((sink){.cells = cells}, job, row);
    if (job->unit == LT_VOICE_BY_RESPONSE || job->unit == LT_VOICE_BY_FRAME)
        lt_cells_take_text(cells, "missing",
                           row->skipped ? g_strdup(row->skipped) : lt_voice_missing_text(job, row));
    return cells;
}

/* ---- The table ---- */

static void add_frame_to_table(lt_cells *cells, const lt_voice_job *job, const lt_voice_frame *frame)
{
    static const struct {
        const char *title;
        size_t feature;
        int width;
    } columns[] = {{"F0 Hz", LT_VOICE_F0, 7},          {"F1 Hz", LT_VOICE_FORMANT, 6},
                   {"F2 Hz", LT_VOICE_FORMANT + 1, 6}, {"dB", LT_VOICE_LOUDNESS, 7},
                   {"HNR dB", LT_VOICE_HNR, 6},        {"NAQ", LT_VOICE_NAQ, 6}};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if (is_measured(job, columns[i].feature)) {
            add_feature((sink){.cells = cells}, columns[i].title, frame, columns[i].feature);
            lt_cells_style(cells, columns[i].width, NULL);
        }
}

static void add_description_to_table(lt_cells *cells, const lt_voice_job *job, const lt_voice_row *row)
{
    static const struct {
        lt_voice_figure figure;
        int width;
    } columns[] = {
        {{.title = "wait s", .decimals = 2, .feature = -1, .index = LT_VOICE_LATENCY_S}, 6},
        {{.title = "talk s", .decimals = 1, .feature = -1, .index = LT_VOICE_SPEECH_S}, 6},
        {{.title = "syl/s", .decimals = 1, .feature = -1, .index = LT_VOICE_SPEAKING_RATE}, 5},
        {{.title = "pauses", .decimals = 0, .feature = -1, .index = LT_VOICE_PAUSES}, 6},
        {{.title = "F0 Hz", .decimals = 0, .feature = LT_VOICE_F0, .index = LT_VOICE_MEDIAN}, 5},
        {{.title = "SD st", .decimals = 1, .feature = -1, .index = LT_VOICE_F0_SD_SEMITONES}, 5},
        {{.title = "jit %", .decimals = 2, .feature = LT_VOICE_JITTER, .index = LT_VOICE_MEAN}, 5},
        {{.title = "shim %", .decimals = 1, .feature = LT_VOICE_SHIMMER, .index = LT_VOICE_MEAN}, 6},
        {{.title = "HNR", .decimals = 1, .feature = LT_VOICE_HNR, .index = LT_VOICE_MEAN}, 4},
    };
    bool by_response = job->unit == LT_VOICE_BY_RESPONSE;
    if (by_response) {
        lt_cells_add_fixed(cells, "start s", unless_skipped(row, row->turn.start_s), 2);
        lt_cells_style(cells, 7, NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        const lt_voice_figure *figure = &columns[i].figure;
        bool is_shown = figure->feature < 0 ? by_response || figure->index != LT_VOICE_LATENCY_S
                                            : is_measured(job, (size_t)figure->feature);
        if (!is_shown)
            continue;
        lt_cells_add_fixed(cells, figure->title, lt_voice_figure_value(figure, row->description),
                           figure->decimals);
        lt_cells_style(cells, columns[i].width, NULL);
    }
}

static lt_cells *table_cells(const lt_voice_job *job, const lt_voice_row *row, bool names_file)
{
    lt_cells *cells = lt_cells_new();
    if (names_file)
        lt_cells_take_text(cells, "file", g_utf8_make_valid(row->path, -1));
    if (job->each_channel) {
        add_channel((sink){.cells = cells}, "ch", row);
        lt_cells_style(cells, 2, NULL);
    }
    if (job->unit <= LT_VOICE_BY_RESPONSE) {
        add_description_to_table(cells, job, row);
        return cells;
    }
    add_time((sink){.cells = cells}, "time s", row);
    lt_cells_style(cells, 10, NULL);
    if (job->unit == LT_VOICE_BY_FRAME)
        add_frame_to_table(cells, job, row->frame);
    return cells;
}

bool lt_voice_row_write(lt_writer *writer, const lt_voice_job *job, const lt_voice_row *row, bool names_file,
                        GError **error)
{
    if (lt_writer_is(writer, "table"))
        return lt_writer_take_cells(writer, table_cells(job, row, names_file), error);
    if (lt_writer_is(writer, "csv"))
        return lt_writer_take_cells(writer, csv_cells(job, row), error);
    return lt_writer_take(writer, lt_voice_row_to_json(job, row), error);
}

bool lt_voice_rows_end(lt_writer *writer, const lt_voice_job *job, GError **error)
{
    lt_writer_take_header(writer, csv_cells(job, &(lt_voice_row){.path = ""}));
    return lt_writer_flush(writer, error);
}
