/* Arranges a batch for a recurrent layer. The sequences are sorted, longest first, and cut into teams that
 * take their steps together; a sequence that ends leaves its team. What a team computes at one step lies in
 * consecutive slots. */
#pragma once

#include "nn/lstm.h"

typedef struct {
    const lt_time_series *series;
    size_t index;     /* in the batch */
    size_t first_row; /* when the batch's sequences lie end to end */
} lt_lockstep_member;

typedef struct {
    size_t first_slot, n_members;
} lt_team_step;

typedef struct {
    const lt_lockstep_member *members;
    const lt_team_step *steps;
    size_t n_steps;
} lt_team;

/* Start it zeroed. Empty sequences are in no team. */
typedef struct {
    size_t n_teams, n_slots;
    lt_team *teams;
    lt_lockstep_member *members;
    lt_team_step *steps;
} lt_lockstep;

/* A team has at most LT_PANEL members, and each step's first slot is a multiple of `alignment`. */
void lt_lockstep_arrange(lt_lockstep *lockstep, const lt_time_series *sequences, size_t count,
                         size_t alignment);
void lt_lockstep_clear(lt_lockstep *lockstep);

static inline size_t lt_team_slot(const lt_team *team, size_t member, size_t step)
{
    return team->steps[step].first_slot + member;
}

/* The step at which the other direction reads what this one reads at `step`. */
static inline size_t lt_team_mirror(const lt_team *team, size_t member, size_t step)
{
    return team->members[member].series->length - 1 - step;
}
