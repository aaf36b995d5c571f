#include "nn/exits.h"

float *lt_limits_read(const lt_heads *heads, const lt_json *by_head)
{
    float *limits = by_head ? g_new(float, heads->count) : NULL;
    for (size_t i = 0; limits && i < heads->count; i++)
        limits[i] = (float)lt_json_get_number(by_head, heads->items[i].name, NAN);
    return limits;
}

bool lt_exits_read(lt_network *network, const lt_json *config, GError **error)
{
    const lt_json *exits = lt_json_get(config, "exits", json_type_array);
    for (size_t i = 0, previous = 0; i < lt_json_length(exits); i++) {
        const lt_json *entry = json_object_array_get_idx(exits, i);
        size_t depth = lt_json_get_int(entry, "depth", 0);
        if (depth >= network->classifier.depth)
            break; /* its layers have been dropped */
        bool fits = i < G_N_ELEMENTS(network->exits) && depth > previous;
        if (!fits || network->heads.n_outputs == 0 || network->readout.pooling != LT_POOL_MEAN)
            return lt_fail(error, LT_ERROR_MODEL, "exit %zu does not fit the network", i + 1);
        lt_network_add_exit(network, depth)->limits =
            lt_limits_read(&network->heads, lt_json_get(entry, "limits", json_type_object));
        previous = depth;
    }
    return true;
}

void lt_limits_write(const lt_heads *heads, const float *limits, lt_json *object, const char *key)
{
    lt_json *by_head = limits ? lt_json_set_object(object, key) : NULL;
    for (size_t i = 0; by_head && i < heads->count; i++)
        if (!isnan(limits[i]))
            lt_json_set_number(by_head, heads->items[i].name, limits[i], 6);
}

void lt_exits_write(const lt_network *network, lt_json *config)
{
    lt_json *exits = network->n_exits ? lt_json_set_array(config, "exits") : NULL;
    for (const lt_classifier *exit = network->exits; exit < network->exits + network->n_exits; exit++) {
        lt_json *entry = lt_json_append_object(exits);
        lt_json_set_int(entry, "depth", (int64_t)exit->depth);
        lt_limits_write(&network->heads, exit->limits, entry, "limits");
    }
}
