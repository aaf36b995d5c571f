/* Grows one decision tree, by Gini impurity or squared error. */
#pragma once

#include "learn/bins.h"
#include "learn/methods.h"

/* Three links. Children come after their parent, the right one straight after the left. */
typedef struct {
    int32_t feature;   /* -1 for a leaf */
    int32_t left;      /* where a row goes when its feature is at most the threshold */
    int32_t parameter; /* the place of the threshold, or of a leaf's outputs */
} lt_tree_node;

typedef struct {
    GArray *nodes;      /* lt_tree_node; the first is the root */
    GArray *parameters; /* float */
} lt_tree;

/* A random forest's tree takes the best thresholds on a bootstrap sample; an extra tree takes random ones on
 * all the rows. `number` chooses the random stream. */
lt_tree lt_tree_grow(const lt_fit_job *job, const lt_bins *bins, bool extra, size_t number);
