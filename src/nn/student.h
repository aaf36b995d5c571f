/* A network's student: its lowest layers, with fewer heads and feed-forward columns, trained to answer as it
 * does. The student reads a text first, and the whole network reads only what it is unsure of. In a model
 * folder's config it is `student`, with its shape, `exits`, `limits` and `certainties`. */
#pragma once

#include "nn/network.h"

typedef struct {
    size_t n_layers, n_heads, inner;
} lt_student_size;

/* Adds a student without values, with the network's exits that lie within it. Its depth must be that of one
 * of the network's classifiers. */
bool lt_student_add(lt_network *network, lt_student_size size, GError **error);
/* Adds the student that the config describes, if any. */
bool lt_student_read(lt_network *network, const lt_json *config, GError **error);
/* Gives the new member of `config`. */
lt_json *lt_student_write(const lt_network *student, lt_json *config);

/* Whether its outputs for a text count: they are within its limits, and each head that has a certainty gives
 * some label at least that probability. A student without limits is never asked. */
bool lt_student_is_sure(const lt_network *student, const float *outputs);
/* Takes away its limits, and those of its exits. */
void lt_student_distrust(lt_network *student);
