/* api-calls JOB INPUT SECONDS: repeats a call of the C API, and prints its best time. INPUT holds a JSON
 * request, or for `embed` a text a line, or is a recording. */
#include <glib.h>
#include <lowtide.h>
#include <stdio.h>

typedef struct {
    const char *path;
    char *content;
    lowtide_model *model;
    lowtide_embedder *embedder;
    lowtide_error *error;
} job;

static void analyze(job *j)
{
    lowtide_result_free(lowtide_analyze(j->model, j->content, &j->error));
}

static void history(job *j)
{
    lowtide_result_free(lowtide_history(j->model, j->content, &j->error));
}

static void embed(job *j)
{
    g_auto(GStrv) texts = g_strsplit(j->content, "\n", -1);
    size_t count = g_strv_length(texts);
    g_autofree float *vectors = g_new(float, lowtide_embedder_size(j->embedder) * count);
    lowtide_embed(j->embedder, (const char *const *)texts, count, vectors, &j->error);
}

static void voice(job *j)
{
    lowtide_result_free(lowtide_voice(&j->path, 1, NULL, &j->error));
}

static int repeat(void (*call)(job *), job *j, double repeat_for_s)
{
    if (call == embed)
        j->embedder = lowtide_embedder_open(NULL, &j->error);
    else if (call != voice)
        j->model = lowtide_open(NULL, &j->error);
    double best_s = G_MAXDOUBLE;
    for (double total_s = 0; !j->error && total_s < repeat_for_s;) {
        gint64 start_us = g_get_monotonic_time();
        call(j);
        double took_s = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
        total_s += best_s < G_MAXDOUBLE ? took_s : 0; /* the first call is cold */
        best_s = MIN(best_s, took_s);
    }
    if (j->error)
        fprintf(stderr, "%s\n", j->error->message);
    else
        printf("%f\n", best_s);
    return j->error != NULL;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*call)(job *j);
    } calls[] = {{"analyze", analyze}, {"history", history}, {"embed", embed}, {"voice", voice}};
    for (size_t i = 0; argc == 4 && i < G_N_ELEMENTS(calls); i++) {
        job j = {.path = argv[2]};
        if (g_str_equal(calls[i].name, argv[1]) &&
            (calls[i].call == voice || g_file_get_contents(j.path, &j.content, NULL, NULL)))
            return repeat(calls[i].call, &j, g_ascii_strtod(argv[3], NULL));
    }
    fputs("usage: api-calls analyze|history|embed|voice INPUT SECONDS\n", stderr);
    return 2;
}
