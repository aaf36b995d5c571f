#include "nn/lockstep.h"

#include "kernels/kernels.h"

enum { TILE_ROWS = 8 }; /* the kernels multiply this many rows at once */

static int longer_first(const void *left, const void *right)
{
    const lt_lockstep_member *a = left, *b = right;
    if (a->series->length != b->series->length)
        return a->series->length > b->series->length ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static size_t sort_members(lt_lockstep_member *members, const lt_time_series *sequences, size_t count)
{
    size_t n_members = 0;
    for (size_t i = 0, row = 0; i < count; row += sequences[i++].length)
        if (sequences[i].length > 0)
            members[n_members++] = (lt_lockstep_member){&sequences[i], i, row};
    if (n_members > 1)
        qsort(members, n_members, sizeof *members, longer_first);
    return n_members;
}

void lt_lockstep_arrange(lt_lockstep *lockstep, const lt_time_series *sequences, size_t count,
                         size_t alignment)
{
    lt_lockstep_clear(lockstep);
    lt_lockstep_member *members = lockstep->members = g_new(lt_lockstep_member, count);
    size_t n_members = sort_members(members, sequences, count), n_steps = 0;
    if (n_members == 0)
        return;
    size_t n_teams = lt_divide_up(n_members, LT_PANEL);
    size_t team_size = lt_round_up(lt_divide_up(n_members, n_teams), TILE_ROWS);
    for (size_t first = 0; first < n_members; first += team_size)
        n_steps += members[first].series->length;
    lockstep->teams = g_new(lt_team, n_teams);
    lt_team_step *steps = lockstep->steps = g_new(lt_team_step, n_steps);
    for (size_t first = 0; first < n_members; first += team_size) {
        lt_team team = {members + first, steps, members[first].series->length};
        lockstep->teams[lockstep->n_teams++] = team;
        for (size_t step = 0, left = MIN(team_size, n_members - first); step < team.n_steps; step++) {
            while (team.members[left - 1].series->length <= step)
                left--;
            *steps++ = (lt_team_step){lockstep->n_slots, left};
            lockstep->n_slots += lt_round_up(left, alignment);
        }
    }
}

void lt_lockstep_clear(lt_lockstep *lockstep)
{
    g_free(lockstep->teams);
    g_free(lockstep->members);
    g_free(lockstep->steps);
    *lockstep = (lt_lockstep){0};
}
