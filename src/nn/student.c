#include "nn/student.h"

#include "nn/exits.h"

static bool add_bare(lt_network *network, lt_student_size size, GError **error)
{
    lt_encoder_shape shape = network->encoder.shape;
    if (shape.max_distance || network->heads.n_token_outputs || network->readout.pooling != LT_POOL_MEAN)
        return lt_fail(error, LT_ERROR_MODEL,
                       "a student needs mean pooling, and a base without relative positions (not DeBERTa)");
    bool ends_at_classifier = false;
    for (size_t i = 0; i <= network->n_exits; i++)
        ends_at_classifier |= lt_network_classifier(network, i)->depth == size.n_layers;
    if (!ends_at_classifier)
        return lt_fail(error, LT_ERROR_MODEL,
                       "a student has all %zu layers, or as many as lie before one of the early exits",
                       shape.n_layers);
    if (size.n_heads < 1 || size.n_heads > shape.n_heads || size.inner < 1 || size.inner > shape.inner)
        return lt_fail(error, LT_ERROR_MODEL,
                       "a student has 1 to %zu heads and 1 to %zu feed-forward columns", shape.n_heads,
                       shape.inner);
    shape.n_layers = size.n_layers;
    shape.n_heads = size.n_heads;
    shape.inner = size.inner;
    lt_network_add_student(network, &shape);
    return true;
}

bool lt_student_add(lt_network *network, lt_student_size size, GError **error)
{
    if (!add_bare(network, size, error))
        return false;
    for (size_t i = 0; i < network->n_exits && network->exits[i].depth < size.n_layers; i++)
        lt_network_add_exit(network->student, network->exits[i].depth);
    return true;
}

bool lt_student_read(lt_network *network, const lt_json *config, GError **error)
{
    const lt_json *described = lt_json_get(config, "student", json_type_object);
    if (!described)
        return true;
    lt_student_size size = {.n_layers = lt_json_get_int(described, "layers", 0),
                            .n_heads = lt_json_get_int(described, "heads", 0),
                            .inner = lt_json_get_int(described, "columns", 0)};
    if (!add_bare(network, size, error) || !lt_exits_read(network->student, described, error))
        return false;
    network->student->classifier.limits =
        lt_limits_read(&network->heads, lt_json_get(described, "limits", json_type_object));
    network->student->classifier.certainties =
        lt_limits_read(&network->heads, lt_json_get(described, "certainties", json_type_object));
    return true;
}

lt_json *lt_student_write(const lt_network *student, lt_json *config)
{
    lt_json *described = lt_json_set_object(config, "student");
    lt_json_set_int(described, "layers", (int64_t)student->encoder.shape.n_layers);
    lt_json_set_int(described, "heads", (int64_t)student->encoder.shape.n_heads);
    lt_json_set_int(described, "columns", (int64_t)student->encoder.shape.inner);
    lt_exits_write(student, described);
    lt_limits_write(&student->heads, student->classifier.limits, described, "limits");
    lt_limits_write(&student->heads, student->classifier.certainties, described, "certainties");
    return described;
}

bool lt_student_is_sure(const lt_network *student, const float *outputs)
{
    const float *certainties = student->classifier.certainties;
    for (size_t i = 0; certainties && i < student->heads.count; i++)
        if (!isnan(certainties[i]) && lt_head_certainty(&student->heads.items[i], outputs) < certainties[i])
            return false;
    return lt_heads_within(&student->heads, outputs, student->classifier.limits);
}

void lt_student_distrust(lt_network *student)
{
    for (size_t i = 0; i <= student->n_exits; i++)
        g_clear_pointer(&lt_network_classifier(student, i)->limits, g_free);
    g_clear_pointer(&student->classifier.certainties, g_free);
}
