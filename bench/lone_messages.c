/* lone-messages MODEL: analyzes each line of standard input alone, and prints the seconds that it took. */
#include "input/intake.h"
#include "utterance/analyzer.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(lt_pool) pool = lt_pool_new(0);
    g_autoptr(lt_predictor) model = lt_predictor_open(argc > 1 ? argv[1] : NULL, LT_INT8, NULL, &error);
    g_autoptr(lt_analyzer) analyzer =
        model ? lt_analyzer_new((const lt_predictor *[]){model}, 1, pool, &error) : NULL;
    if (!analyzer) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    g_autofree char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        g_autoptr(lt_record) record = lt_record_new(g_strdup(g_strchomp(line)), 0);
        gint64 start_us = g_get_monotonic_time();
        json_object_put(lt_analyzer_run(analyzer, &record, 1, &(lt_analyze_options){0}));
        printf("%f\n", (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC);
    }
    return 0;
}
