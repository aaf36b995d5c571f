/* Heads and columns are the inputs of a linear layer. They are chosen by forward selection: each step takes
 * those that explain most of the layer's output that is still unexplained. The layer is then refitted to the
 * chosen inputs by least squares. */
#include "nn/pruning.h"

#include "kernels/gemm.h"

/* The share of the mean variance that is added to each, lest a nearly constant input get a huge weight. */
static const double RIDGE = 1e-3;

/* Of a linear layer's inputs. */
typedef struct {
    size_t count;
    double *sums;
    float *products; /* [n_in, n_in] */
} moments;

static void gather_moments(const lt_linear *layer, const float *x, size_t n_rows)
{
    moments *seen = layer->watched;
    size_t n = layer->n_in;
    seen->count += n_rows;
    for (size_t i = 0; i < n_rows * n; i++)
        seen->sums[i % n] += x[i];
    g_auto(lt_buffer) scratch = {0};
    lt_gemm(&(lt_product){.m = n,
                          .n = n,
                          .k = n_rows,
                          .a = {.data = x, .stride = n, .transposed = true},
                          .b = {x, n},
                          .c = seen->products,
                          .c_stride = n,
                          .accumulate = true},
            &scratch, NULL);
}

static void start_watching(lt_linear *layer)
{
    moments seen = {.sums = g_new0(double, layer->n_in),
                    .products = g_new0(float, layer->n_in * layer->n_in)};
    layer->watch = gather_moments;
    layer->watched = g_memdup2(&seen, sizeof seen);
}

static void stop_watching(lt_linear *layer)
{
    moments *seen = g_steal_pointer(&layer->watched);
    layer->watch = NULL;
    g_free(seen->sums);
    g_free(seen->products);
    g_free(seen);
}

/* The normal equations: a row for each input, with its covariances with the inputs and then with the outputs.
 * Once an input is chosen, the last part of its row holds its weights. The other rows hold what is left. */
typedef struct {
    size_t n_in, n_out;
    double *cells;
} equations;

static double *row_of(const equations *e, size_t in)
{
    return e->cells + in * (e->n_in + e->n_out);
}

static double mean_of(const lt_linear *layer, size_t in)
{
    const moments *seen = layer->watched;
    return seen->sums[in] / (double)seen->count;
}

static equations set_up(const lt_linear *layer)
{
    const moments *seen = layer->watched;
    size_t n = layer->n_in;
    equations e = {.n_in = n, .n_out = layer->n_out, .cells = g_new0(double, n *(n + layer->n_out))};
    double variance = G_MINFLOAT;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            row_of(&e, i)[j] =
                seen->products[i * n + j] / (double)seen->count - mean_of(layer, i) * mean_of(layer, j);
        variance += row_of(&e, i)[i] / (double)n;
    }
    for (size_t i = 0; i < n; i++) {
        double *row = row_of(&e, i);
        row[i] += RIDGE * variance;
        for (size_t out = 0; out < e.n_out; out++)
            for (size_t j = 0; j < n; j++)
                row[n + out] += row[j] * layer->weight->values[out * n + j];
    }
    return e;
}

/* The variance of the outputs that the input would explain. */
static double gain_of(const equations *e, size_t in)
{
    const double *row = row_of(e, in);
    double squares = 0;
    for (size_t out = 0; out < e->n_out; out++)
        squares += row[e->n_in + out] * row[e->n_in + out];
    return squares / row[in];
}

/* A step of Gauss-Jordan elimination. */
static void eliminate(const equations *e, size_t in)
{
    size_t width = e->n_in + e->n_out;
    double *chosen = row_of(e, in), pivot = chosen[in];
    for (size_t j = 0; j < width; j++)
        chosen[j] /= pivot;
    for (size_t other = 0; other < e->n_in; other++) {
        double *row = row_of(e, other), factor = row[in];
        for (size_t j = 0; other != in && j < width; j++)
            row[j] -= factor * chosen[j];
    }
}

/* Inputs are chosen in groups of `group_size` neighbours. */
static size_t *choose_inputs(const equations *e, size_t count, size_t group_size)
{
    size_t *chosen = g_new0(size_t, count);
    g_autofree bool *is_taken = g_new0(bool, e->n_in);
    for (size_t n_chosen = 0; n_chosen < count;) {
        size_t best = 0;
        double most = -INFINITY;
        for (size_t first = 0; first < e->n_in; first += group_size) {
            double gain = is_taken[first] ? -INFINITY : 0;
            for (size_t in = first; !is_taken[first] && in < first + group_size; in++)
                gain += gain_of(e, in);
            if (gain > most)
                most = gain, best = first;
        }
        is_taken[best] = true;
        for (size_t in = best; in < best + group_size; in++)
            eliminate(e, chosen[n_chosen++] = in);
    }
    return chosen;
}

static void copy_parameter(lt_parameter *copy, const lt_parameter *source)
{
    lt_parameter_draw(copy, NULL, 0);
    memcpy(copy->values, source->values, lt_parameter_size(source) * sizeof(float));
}

/* Fits `narrow` to the outputs of `wide`, and gives the inputs that it keeps. */
static size_t *keep_inputs(lt_linear *narrow, const lt_linear *wide, size_t group_size)
{
    equations e = set_up(wide);
    size_t *kept = choose_inputs(&e, narrow->n_in, group_size);
    lt_parameter_draw(narrow->weight, NULL, 0);
    lt_parameter_draw(narrow->bias, NULL, 0);
    for (size_t out = 0; out < wide->n_out; out++) {
        double bias = wide->bias->values[out];
        for (size_t in = 0; in < wide->n_in; in++)
            bias += wide->weight->values[out * wide->n_in + in] * mean_of(wide, in);
        for (size_t in = 0; in < narrow->n_in; in++) {
            double weight = row_of(&e, kept[in])[e.n_in + out];
            narrow->weight->values[out * narrow->n_in + in] = (float)weight;
            bias -= weight * mean_of(wide, kept[in]);
        }
        narrow->bias->values[out] = (float)bias;
    }
    g_free(e.cells);
    return kept;
}

/* Keeps the same outputs of each of `n_parts` equal parts, such as the queries, keys and values. */
static void keep_outputs(lt_linear *narrow, const lt_linear *wide, const size_t *kept, size_t n_parts)
{
    lt_parameter_draw(narrow->weight, NULL, 0);
    lt_parameter_draw(narrow->bias, NULL, 0);
    size_t per_part = narrow->n_out / n_parts, n_in = wide->n_in;
    for (size_t out = 0; out < narrow->n_out; out++) {
        size_t source = out / per_part * (wide->n_out / n_parts) + kept[out % per_part];
        memcpy(narrow->weight->values + out * n_in, wide->weight->values + source * n_in,
               n_in * sizeof(float));
        narrow->bias->values[out] = wide->bias->values[source];
    }
}

static void prune_layer(lt_layer *narrow, const lt_layer *wide, size_t head_size)
{
    g_autofree size_t *of_heads = keep_inputs(&narrow->out, &wide->out, head_size);
    keep_outputs(&narrow->qkv, &wide->qkv, of_heads, 3);
    g_autofree size_t *columns = keep_inputs(&narrow->down, &wide->down, 1);
    keep_outputs(&narrow->up, &wide->up, columns, 1);
    copy_parameter(narrow->attention_norm.gain, wide->attention_norm.gain);
    copy_parameter(narrow->attention_norm.bias, wide->attention_norm.bias);
    copy_parameter(narrow->output_norm.gain, wide->output_norm.gain);
    copy_parameter(narrow->output_norm.bias, wide->output_norm.bias);
}

static void copy_classifier(lt_classifier *copy, const lt_classifier *source)
{
    copy_parameter(copy->pooler.weight, source->pooler.weight);
    copy_parameter(copy->pooler.bias, source->pooler.bias);
    copy_parameter(copy->output.weight, source->output.weight);
    copy_parameter(copy->output.bias, source->output.bias);
}

void lt_prune_into_student(lt_network *network, void (*calibrate)(void *data), void *data)
{
    lt_network *student = network->student;
    lt_layer *layers = network->encoder.layers;
    for (size_t i = 0; i < student->encoder.shape.n_layers; i++) {
        start_watching(&layers[i].out);
        start_watching(&layers[i].down);
    }
    calibrate(data);
    for (size_t i = 0; i < student->encoder.shape.n_layers; i++) {
        prune_layer(&student->encoder.layers[i], &layers[i], student->encoder.shape.head_size);
        stop_watching(&layers[i].out);
        stop_watching(&layers[i].down);
    }
    for (size_t i = 0; i <= student->n_exits; i++)
        copy_classifier(lt_network_classifier(student, i), lt_network_classifier(network, i));
}
