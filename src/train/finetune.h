/* Fine-tunes a base encoder on labelled texts: what every encoder recipe does between reading and saving. */
#pragma once

#include "train/loop.h"
#include "train/objective.h"

/* base, lora, freeze, mean-pooling, dropout, head-rate and fp32. A recipe also takes lt_schedule_settings. */
extern const lt_setting lt_finetune_settings[];

typedef struct {
    lt_dataset *train, *validation; /* with the same heads; the second may be NULL */
    lt_vary vary;                   /* may be NULL */
    double embedding_weight;        /* above 0: keeps the sentence embedding near the base model's */
    double
        base_share; /* of the starting weights in the result, which is their average with the trained ones */
    size_t n_layers, exit_every; /* as in lt_adaptation */
    bool lower_case;             /* the model reads every text in lower case */
} lt_finetune_job;

/* Gives the trained model, for an lt_runner and for lt_model_save. Adds `data` and `training` to the record.
 */
lt_model *lt_finetune(const lt_train_request *request, const lt_finetune_job *job, lt_json *record,
                      GError **error);
