/* Runs a model over many texts on all threads. A text's result does not depend on the others or on the thread
 * count. A text longer than the model takes is read in equal windows, whose results are averaged. */
#pragma once

#include "nn/model.h"

/* Valid UTF-8, usually from lt_clean_new. */
typedef struct {
    const char *text;
    size_t size;
    const char *context; /* what the text answers, for models trained with that; or NULL */
    size_t context_size;
} lt_text;

typedef struct {
    GArray *tokens;       /* lt_token, without the opening and closing ones */
    float *outputs;       /* [heads.n_outputs]: see lt_head_predict */
    float *token_outputs; /* [n_tokens, heads.n_token_outputs] */
    float *embedding;     /* [hidden] of length 1, if wanted */
    float *states;        /* [n_tokens, hidden], if wanted */
    /* If wanted: [layer][head][query][key] of the first window, with its opening and closing tokens. */
    float *attention;
    size_t attention_length;
    bool by_student; /* the outputs are the student's */
} lt_result;

/* Scratch for one caller at a time. The model and the pool are borrowed. */
typedef struct lt_runner lt_runner;

lt_runner *lt_runner_new(const lt_model *model, lt_pool *pool);
void lt_runner_free(lt_runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_runner, lt_runner_free)

/* One result for each text. They last until the next call. A few hundred texts a call keep all threads busy.
 */
const lt_result *lt_runner_run(lt_runner *runner, const lt_text *texts, size_t count, lt_wants wants);

/* Scales a vector to length 1. */
void lt_normalize(float *vector, size_t size);
