/* A network's early exits in a model folder's config: `exits`, each with its `depth` and, by head, `limits`.
 */
#pragma once

#include "nn/network.h"

/* Adds the exits that the config lists. */
bool lt_exits_read(lt_network *network, const lt_json *config, GError **error);
void lt_exits_write(const lt_network *network, lt_json *config);

/* A number for each head, NAN where the object names none; NULL without an object. */
float *lt_limits_read(const lt_heads *heads, const lt_json *by_head);
void lt_limits_write(const lt_heads *heads, const float *limits, lt_json *object, const char *key);
