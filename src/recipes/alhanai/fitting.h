/* Fits an interview model: first the view of each branch, then its method. */
#pragma once

#include "recipes/alhanai/study.h"

/* What is being learnt from, and how. */
typedef struct {
    const lt_study *study;
    const lt_json *settings;
    uint64_t seed;
    size_t question_size; /* of a question's embedding */
    lt_pool *pool;
    const lt_observer *observer;
    bool minds_order; /* the model reads runs of responses */
} lt_fitting;

lt_interview_model *lt_interview_model_fit(const lt_interview_design *design, const lt_fitting *fitting,
                                           GError **error);

/* One for each lt_interview_method, in linear.c and sequence.c. `inputs` has the whole study's responses.
 * They set each branch's window too. */
typedef bool lt_method_fit(lt_interview_model *model, const lt_model_inputs *inputs,
                           const lt_fitting *fitting, GError **error);
lt_method_fit lt_context_free_fit, lt_weighted_fit, lt_pooled_fit, lt_sequence_fit;

/* Each response as an example: its person's outcome, and its share of that person's weight. */
typedef struct {
    float *targets, *weights;
    size_t *people;
} lt_response_labels;

lt_response_labels lt_response_labels_of(const lt_study *study, lt_response_view_kind kind);
void lt_response_labels_clear(lt_response_labels *labels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_response_labels, lt_response_labels_clear)

/* questions.c: a row for each group of questions, with its weight and then its centre. `values` has the
 * model's value for each response. */
lt_matrix *lt_questions_fit(const lt_fitting *fitting, double least_similarity, const float *values,
                            const lt_response_labels *labels, GError **error);

/* selection.c: sets the view's columns, from all its standardised rows. */
bool lt_response_view_select(lt_response_view *view, const lt_matrix *rows, const lt_fitting *fitting,
                             GError **error);
