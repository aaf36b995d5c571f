#include "jobs/history/probes.h"

#include "learn/matrix.h"

static const double LEAST_RANGE = 0.01;
static const float FULL_TONE = 0.3F; /* a difference in nearness */

/* Encoders differ in how near they put unrelated sentences: these find that out. */
static const char *const unrelated[] = {
    "The bus leaves at half past six.",
    "I made soup for dinner.",
    "Has anyone seen the new film?",
    "My laptop needs a new battery.",
    "They won the match in extra time.",
    "Thanks, that makes sense.",
    "We are painting the kitchen this weekend.",
    "I think the second option is cheaper.",
};

typedef struct {
    size_t item;
    bool healthy;
    char variant;
} label;

struct lt_probes {
    const lt_scale *scale;
    GArray *labels;
    size_t width;
    double *embeddings; /* a row for each label */
    double *axis;  /* from the mean healthy sentence to the mean probe, scaled so that they are 2 apart */
    double middle; /* where the axis has its 0 */
    double unrelated_cosine;
};

static void add_text(lt_probes *probes, GPtrArray *cleans, const char *text, label about)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_ptr_array_add(cleans, lt_clean_new(valid, NULL, 0));
    g_array_append_val(probes->labels, about);
}

static void find_axis(lt_probes *probes)
{
    size_t width = probes->width, counts[2] = {0};
    g_autofree double *means = g_new0(double, 2 * width);
    for (size_t i = 0; i < probes->labels->len; i++)
        counts[g_array_index(probes->labels, label, i).healthy]++;
    for (size_t i = 0; i < probes->labels->len; i++) {
        bool healthy = g_array_index(probes->labels, label, i).healthy;
        for (size_t j = 0; j < width; j++)
            means[healthy * width + j] += probes->embeddings[i * width + j] / (double)counts[healthy];
    }
    double squared_length = 0;
    probes->axis = g_new0(double, width);
    for (size_t j = 0; counts[true] > 0 && j < width; j++)
        squared_length += pow(probes->axis[j] = means[j] - means[width + j], 2);
    for (size_t j = 0; squared_length > 0 && j < width; j++) {
        probes->axis[j] *= 2 / squared_length;
        probes->middle += probes->axis[j] * (means[j] + means[width + j]) / 2;
    }
}

lt_probes *lt_probes_new(const lt_scale *scale, lt_detector *detector)
{
    lt_probes *probes = g_new(lt_probes, 1);
    *probes = (lt_probes){.scale = scale,
                          .labels = g_array_new(FALSE, FALSE, sizeof(label)),
                          .width = detector->model->encoder->network->encoder.shape.hidden};
    g_autoptr(GPtrArray) cleans = g_ptr_array_new_with_free_func((GDestroyNotify)lt_clean_free);
    for (size_t i = 0; i < scale->n_items; i++) {
        const lt_item *item = &scale->items[i];
        for (size_t p = 0; p < item->probes->len; p++) {
            const lt_probe *probe = &g_array_index(item->probes, lt_probe, p);
            add_text(probes, cleans, probe->text,
                     (label){.item = i, .healthy = false, .variant = probe->variant});
        }
        for (size_t h = 0; h < item->healthy->len; h++)
            add_text(probes, cleans, item->healthy->pdata[h], (label){i, true});
    }
    size_t count = cleans->len;
    for (size_t i = 0; i < G_N_ELEMENTS(unrelated); i++)
        g_ptr_array_add(cleans, lt_clean_new(unrelated[i], NULL, 0));
    g_autofree lt_text *texts = g_new(lt_text, cleans->len);
    for (size_t i = 0; i < cleans->len; i++)
        texts[i] = (lt_text){((lt_clean *)cleans->pdata[i])->text, ((lt_clean *)cleans->pdata[i])->size};
    const lt_result *results = lt_inference_run(detector->inference, texts, cleans->len, LT_WANT_EMBEDDING);
    probes->embeddings = g_new0(double, count * probes->width);
    for (size_t i = 0; i < count; i++) {
        double *embedding = probes->embeddings + i * probes->width;
        lt_row_add_to((lt_row){probes->width, results[i].embedding}, 1, embedding);
        for (size_t other = count; other < cleans->len; other++)
            probes->unrelated_cosine +=
                lt_row_dot((lt_row){probes->width, results[other].embedding}, embedding);
    }
    probes->unrelated_cosine /= (double)(count * G_N_ELEMENTS(unrelated));
    find_axis(probes);
    return probes;
}

void lt_probes_free(lt_probes *probes)
{
    g_array_unref(probes->labels);
    g_free(probes->embeddings);
    g_free(probes->axis);
    g_free(probes);
}

size_t lt_probes_width(const lt_probes *probes)
{
    return probes->width;
}

/* Opposite complaints, such as too much sleep and too little, lie close together, and one probe may be near
 * to both. So all of a variant's probes count, beside its nearest. */
static double likeness_to_variant(const lt_probes *probes, const double *cosines, size_t item, char variant)
{
    double nearest = -1, total = 0, count = 0;
    for (size_t i = 0; i < probes->labels->len; i++) {
        const label *about = &g_array_index(probes->labels, label, i);
        if (about->item != item || about->variant != variant)
            continue;
        nearest = MAX(nearest, cosines[i]);
        total += cosines[i];
        count++;
    }
    return count > 0 ? nearest + total / count : -INFINITY;
}

/* 0 for an item without letters. */
static char nearest_variant(const lt_probes *probes, const double *cosines, size_t item)
{
    double best = -INFINITY;
    char variant = 0;
    for (const char *letter = probes->scale->items[item].variants; *letter; letter++) {
        double likeness = likeness_to_variant(probes, cosines, item, *letter);
        if (likeness > best) {
            best = likeness;
            variant = *letter;
        }
    }
    return variant;
}

void lt_probes_compare(const lt_probes *probes, const float *embedding, lt_nearness *nearness)
{
    g_autofree double *cosines = g_new(double, probes->labels->len);
    for (size_t i = 0; i < probes->labels->len; i++)
        cosines[i] = lt_row_dot((lt_row){probes->width, embedding}, probes->embeddings + i * probes->width);
    for (size_t i = 0; i < probes->scale->n_items; i++)
        nearness[i] = (lt_nearness){
            .complaint = -1, .healthy = -1, .any = -1, .variant = nearest_variant(probes, cosines, i)};
    for (size_t i = 0; i < probes->labels->len; i++) {
        const label *about = &g_array_index(probes->labels, label, i);
        lt_nearness *own = &nearness[about->item];
        float near =
            (float)((cosines[i] - probes->unrelated_cosine) / MAX(1 - probes->unrelated_cosine, LEAST_RANGE));
        own->any = MAX(own->any, near);
        if (about->healthy)
            own->healthy = MAX(own->healthy, near);
        else
            own->complaint = MAX(own->complaint, near);
    }
}

float lt_probes_tone(const lt_probes *probes, const lt_nearness *nearness)
{
    float complaint = -1, healthy = -1;
    for (size_t i = 0; i < probes->scale->n_items; i++) {
        complaint = MAX(complaint, nearness[i].complaint);
        healthy = MAX(healthy, nearness[i].healthy);
    }
    return healthy > -1 ? (complaint - healthy) / FULL_TONE : 0;
}

float lt_probes_mean_tone(const lt_probes *probes, const float *embedding)
{
    return (float)(lt_row_dot((lt_row){probes->width, embedding}, probes->axis) - probes->middle);
}
