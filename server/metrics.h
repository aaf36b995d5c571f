/* Counts and times of replies, in Prometheus's text format. Any thread may call. */
#pragma once

#include <glib.h>

typedef struct lt_metrics lt_metrics;

lt_metrics *lt_metrics_new(void);
void lt_metrics_free(lt_metrics *metrics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_metrics, lt_metrics_free)

/* `route` must never come from a request, whose path could hold anything. */
void lt_metrics_add_reply(lt_metrics *metrics, const char *route, unsigned status, double duration_s);

typedef enum {
    LT_COUNT_FLAGS,
    LT_COUNT_KINDS,
    LT_COUNT_SKIPS,
    LT_COUNT_REPLIES,
    LT_DURATIONS,
    LT_N_METRIC_FAMILIES
} lt_metric_family;
/* The format gives what follows the family's name. Each text of it is a series, so none may come from a
 * request. */
void lt_metrics_add(lt_metrics *metrics, lt_metric_family family, double amount, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

typedef struct {
    const char *name, *type, *help;
    size_t value;
} lt_metrics_figure;

/* With the process's memory, and the caller's own figures. */
char *lt_metrics_text(lt_metrics *metrics, const lt_metrics_figure *figures, size_t n_figures);
