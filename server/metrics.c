#include "server/metrics.h"

#include "base/json.h"
#include "base/numbering.h"

#include <math.h>
#include <unistd.h>

enum { DECIMALS = 6 };

static const struct {
    const char *name, *type, *help;
} families[LT_N_METRIC_FAMILIES] = {
    [LT_COUNT_FLAGS] = {"lowtide_flags_total", "counter", "Texts with this flag."},
    [LT_COUNT_KINDS] = {"lowtide_suicidal_kinds_total", "counter",
                        "Texts with this kind of suicidal language."},
    [LT_COUNT_SKIPS] = {"lowtide_skips_total", "counter", "Texts that were skipped for this reason."},
    [LT_COUNT_REPLIES] = {"lowtide_requests_total", "counter", "Replies, by route and status."},
    [LT_DURATIONS] = {"lowtide_request_duration_seconds", "histogram",
                      "From a request's headers to its reply."},
};

struct lt_metrics {
    GRecMutex lock;
    lt_numbering series[LT_N_METRIC_FAMILIES];
    GArray *values[LT_N_METRIC_FAMILIES]; /* a double for each series */
};

lt_metrics *lt_metrics_new(void)
{
    lt_metrics *metrics = g_new0(lt_metrics, 1);
    g_rec_mutex_init(&metrics->lock);
    for (size_t i = 0; i < LT_N_METRIC_FAMILIES; i++) {
        metrics->series[i] = lt_numbering_new();
        metrics->values[i] = g_array_new(FALSE, TRUE, sizeof(double));
    }
    return metrics;
}

void lt_metrics_free(lt_metrics *metrics)
{
    for (size_t i = 0; i < LT_N_METRIC_FAMILIES; i++) {
        lt_numbering_clear(&metrics->series[i]);
        g_array_unref(metrics->values[i]);
    }
    g_rec_mutex_clear(&metrics->lock);
    g_free(metrics);
}

void lt_metrics_add(lt_metrics *metrics, lt_metric_family family, double amount, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *series = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&metrics->lock);
    size_t index = lt_numbering_add(&metrics->series[family], series);
    g_array_set_size(metrics->values[family], metrics->series[family].names->len);
    g_array_index(metrics->values[family], double, index) += amount;
}

void lt_metrics_add_reply(lt_metrics *metrics, const char *route, unsigned status, double duration_s)
{
    static const char *const bounds_s[] = {"0.001", "0.0025", "0.005", "0.01", "0.025", "0.05",
                                           "0.1",   "0.25",   "1.0",   "5.0",  "30.0",  "+Inf"};
    /* So that nobody sees half of it. */
    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&metrics->lock);
    lt_metrics_add(metrics, LT_COUNT_REPLIES, 1, "{route=\"%s\",status=\"%u\"}", route, status);
    for (size_t i = 0; i < G_N_ELEMENTS(bounds_s); i++)
        lt_metrics_add(metrics, LT_DURATIONS, duration_s <= g_ascii_strtod(bounds_s[i], NULL),
                       "_bucket{route=\"%s\",le=\"%s\"}", route, bounds_s[i]);
    lt_metrics_add(metrics, LT_DURATIONS, duration_s, "_sum{route=\"%s\"}", route);
    lt_metrics_add(metrics, LT_DURATIONS, 1, "_count{route=\"%s\"}", route);
}

static void describe(GString *text, const char *name, const char *type, const char *help)
{
    g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_family(GString *text, const lt_metrics *metrics, lt_metric_family family)
{
    const GPtrArray *series = metrics->series[family].names;
    if (series->len > 0 || family >= LT_COUNT_REPLIES)
        describe(text, families[family].name, families[family].type, families[family].help);
    for (size_t i = 0; i < series->len; i++) {
        char number[LT_NUMBER_SIZE];
        double value = g_array_index(metrics->values[family], double, i);
        lt_number_format(number, value, value == floor(value) ? 0 : DECIMALS);
        g_string_append_printf(text, "%s%s %s\n", families[family].name, (char *)series->pdata[i], number);
    }
}

static void write_figure(GString *text, const lt_metrics_figure *figure)
{
    describe(text, figure->name, figure->type, figure->help);
    g_string_append_printf(text, "%s %zu\n", figure->name, figure->value);
}

/* The second number of statm is the resident pages. */
static void write_memory(GString *text)
{
    g_autofree char *pages = NULL;
    const char *second =
        g_file_get_contents("/proc/self/statm", &pages, NULL, NULL) ? strchr(pages, ' ') : NULL;
    if (second)
        write_figure(
            text, &(lt_metrics_figure){.name = "process_resident_memory_bytes",
                                       .type = "gauge",
                                       .help = "Resident memory size in bytes.",
                                       .value = g_ascii_strtoull(second, NULL, 10) * (size_t)getpagesize()});
}

char *lt_metrics_text(lt_metrics *metrics, const lt_metrics_figure *figures, size_t n_figures)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < n_figures; i++)
        write_figure(text, &figures[i]);
    write_memory(text);
    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&metrics->lock);
    for (lt_metric_family family = 0; family < LT_N_METRIC_FAMILIES; family++)
        write_family(text, metrics, family);
    return g_string_free(text, FALSE);
}
