/* learn-jobs JOB INPUT OUTPUT: one job for learn.py. Arrays come and go as safetensors; texts come a line
 * each. */
#include "learn/lda.h"
#include "learn/learner.h"
#include "learn/tsne.h"
#include "learn/word2vec.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name, *input, *output;
    lt_pool *pool;
} job;

static void check(bool succeeded, const GError *error)
{
    if (!succeeded) {
        fprintf(stderr, "learn-jobs: %s\n", error->message);
        exit(1);
    }
}

static lt_matrix *read_matrix(const job *j, const char *name)
{
    GError *error = NULL;
    g_autoptr(lt_tensors) tensors = lt_tensors_open(j->input, &error);
    check(tensors, error);
    const lt_tensor *tensor = lt_tensors_find(tensors, name);
    g_assert(tensor && tensor->rank == 2);
    lt_matrix *matrix = lt_matrix_new(tensor->shape[0], tensor->shape[1]);
    bool read = lt_tensors_read_floats(tensors, name, matrix->values, tensor->count, &error);
    check(read, error);
    return matrix;
}

/* From the tensors NAME.shape, and NAME.entries of row, column and value. */
static lt_matrix *read_sparse(const job *j, const char *name)
{
    g_autofree char *shape_name = g_strconcat(name, ".shape", NULL);
    g_autofree char *entries_name = g_strconcat(name, ".entries", NULL);
    g_autoptr(lt_matrix) shape = read_matrix(j, shape_name), entries = read_matrix(j, entries_name);
    lt_matrix *matrix = lt_matrix_new_sparse(shape->values[0], shape->values[1], entries->n_rows);
    for (size_t i = 0; i < entries->n_rows; i++) {
        const float *entry = lt_matrix_row(entries, i).values;
        matrix->starts[(size_t)entry[0] + 1]++;
        matrix->columns[i] = entry[1];
        matrix->values[i] = entry[2];
    }
    for (size_t i = 0; i < matrix->n_rows; i++)
        matrix->starts[i + 1] += matrix->starts[i];
    return matrix;
}

static void write_matrix(const job *j, const lt_matrix *matrix)
{
    GError *error = NULL;
    g_autoptr(lt_tensors) tensors = lt_tensors_new();
    lt_tensors_add(tensors, "result", LT_F32, matrix->n_rows, matrix->n_columns, matrix->values);
    bool saved = lt_tensors_save(tensors, j->output, &error);
    check(saved, error);
}

static void run_learner(job *j)
{
    bool sparse = g_str_has_prefix(j->name, "sparse_");
    lt_matrix *(*read)(const job *, const char *) = sparse ? read_sparse : read_matrix;
    g_autoptr(lt_matrix) train = read(j, "train"), test = read(j, "test"),
                         classes = read_matrix(j, "classes");
    GError *error = NULL;
    lt_examples examples = {train, classes->values};
    for (size_t i = 0; i < train->n_rows; i++)
        examples.n_classes = MAX(examples.n_classes, (size_t)classes->values[i] + 1);
    g_autoptr(lt_learner) learner = lt_learner_fit(
        lt_learner_defaults(j->name + (sparse ? strlen("sparse_") : 0)), &examples, 1, j->pool, &error);
    check(learner, error);
    g_autofree float *probabilities = lt_learner_predict(learner, test, j->pool);
    write_matrix(j, &(lt_matrix){test->n_rows, examples.n_classes, probabilities});
}

static void run_tsne(job *j)
{
    g_autoptr(lt_matrix) points = read_matrix(j, "points");
    GError *error = NULL;
    g_autoptr(lt_matrix) map = lt_tsne(points, &(lt_tsne_options){0}, j->pool, &error);
    check(map, error);
    write_matrix(j, map);
}

static void run_lda(job *j)
{
    g_autoptr(lt_matrix) counts = read_sparse(j, "counts");
    GError *error = NULL;
    g_autoptr(lt_lda) lda =
        lt_lda_fit(counts, &(lt_lda_options){.n_topics = 25, .n_passes = 3}, j->pool, &error);
    check(lda, error);
    write_matrix(j, lt_lda_topics(lda));
}

static char **read_lines(const job *j)
{
    GError *error = NULL;
    g_autofree char *text = NULL;
    bool read = g_file_get_contents(j->input, &text, NULL, &error);
    check(read, error);
    return g_strsplit_set(text, "\n", -1);
}

static lt_documents *make_documents(char **lines)
{
    lt_documents *documents = lt_documents_new();
    for (; *lines; lines++)
        lt_documents_add(documents, *lines);
    return documents;
}

static void run_word2vec(job *j)
{
    g_auto(GStrv) lines = read_lines(j);
    GError *error = NULL;
    g_autoptr(lt_documents) documents = make_documents(lines);
    lt_word2vec_options options = {.skip_gram = strcmp(j->name, "skip_gram") == 0};
    g_autoptr(lt_word_vectors) vectors = lt_word2vec_fit(documents, &options, j->pool, &error);
    check(vectors, error);
    bool written = lt_word_vectors_write(vectors, j->output, &error);
    check(written, error);
}

static void run_doc2vec(job *j)
{
    g_auto(GStrv) lines = read_lines(j);
    GError *error = NULL;
    g_autoptr(lt_documents) documents = make_documents(lines);
    lt_word2vec_options options = {.window = 3, .min_count = 3, .n_epochs = 20};
    g_autoptr(lt_doc2vec) model = lt_doc2vec_fit(documents, &options, j->pool, &error);
    check(model, error);
    g_autoptr(lt_matrix) vectors =
        lt_doc2vec_infer(model, (const char **)lines, g_strv_length(lines), j->pool);
    write_matrix(j, vectors);
}

static const struct {
    const char *name;
    void (*run)(job *j);
} jobs[] = {{"tsne", run_tsne},
            {"lda", run_lda},
            {"cbow", run_word2vec},
            {"skip_gram", run_word2vec},
            {"doc2vec", run_doc2vec}};

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: learn-jobs JOB INPUT OUTPUT\n", stderr);
        return 2;
    }
    g_autoptr(lt_pool) pool = lt_pool_new(0);
    void (*run)(job *) = run_learner;
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        if (strcmp(jobs[i].name, argv[1]) == 0)
            run = jobs[i].run;
    run(&(job){argv[1], argv[2], argv[3], pool});
    return 0;
}
