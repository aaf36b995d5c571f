/* A student's first weights: the heads and feed-forward columns of its network that best stand in for all. */
#pragma once

#include "nn/network.h"

/* Gives values to the student of a network in fp32. `calibrate` runs the network on typical texts, through at
 * least the student's layers. */
void lt_prune_into_student(lt_network *network, void (*calibrate)(void *data), void *data);
