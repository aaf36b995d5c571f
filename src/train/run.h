/* The state of a run of the training loop, and its checkpoint. */
#pragma once

#include "train/loop.h"

typedef struct {
    const lt_trainee *trainee;
    const lt_schedule *schedule;
    lt_optimizer *optimizer;
    GArray *losses;      /* float, one for each step taken */
    GArray *validations; /* float, one for each epoch ended */
    float **best;        /* by parameter: its values after the best epoch, unless that was the last */
} lt_run;

bool lt_run_save(const lt_run *run, GError **error);
/* Takes up the schedule's checkpoint, if it is one of this run. */
bool lt_run_resume(lt_run *run, const lt_observer *observer, GError **error);
