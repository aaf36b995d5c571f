/* One step of an LSTM cell for one sequence, forward and backward. */
#include "kernels/isa/operations.h"

enum { INPUT, FORGET, CANDIDATE, OUTPUT, N_GATES };
enum { CELLS_AHEAD = 2 }; /* a batch's cells lie in a row, and have left the caches by the backward pass */

INLINE vf vf_tanh(vf x)
{
    vf decay = vf_exp2(vf_abs(x) * (-2 * LOG2_E));
    return (vf)((vi)((1 - decay) / (1 + decay)) ^ ((vi)x & INT32_MIN));
}

INLINE vf vf_sigmoid(vf x)
{
    return vf_fma(vf_tanh(0.5F * x), vf_all(0.5F), vf_all(0.5F));
}

/* Over many steps, gradients and closed cells fade into denormals, which are slow. */
INLINE vf without_dust(vf x)
{
    return (vf)((vi)x & ~(vf_abs(x) < 1e-20F));
}

void ISA(lstm_cell)(const lt_cell *cell, float *hidden, size_t n)
{
    const lt_cell c = *cell;
    for (size_t at = 0; at < n; at += LANES) {
        vf gates[N_GATES];
        UNROLLED (size_t g = 0; g < N_GATES; g++) {
            vf x = vf_load_at(c.gates + g * n, at, n);
            gates[g] = g == CANDIDATE ? vf_tanh(x) : vf_sigmoid(x);
        }
        UNROLLED (size_t g = 0; g < N_GATES; g++)
            vf_store_at(c.gates + g * n, at, n, gates[g]);
        vf before = c.state_before ? vf_load_at(c.state_before, at, n) : (vf){0};
        vf state = without_dust(vf_fma(gates[FORGET], before, gates[INPUT] * gates[CANDIDATE]));
        vf_store_at(c.state, at, n, state);
        vf_store_at(hidden, at, n, gates[OUTPUT] * vf_tanh(state));
    }
}

void ISA(lstm_cell_backward)(const lt_cell *cell, float *gate_gradient, float *state_gradient,
                             const float *hidden_gradient, size_t n)
{
    const lt_cell c = *cell;
    for (size_t at = 0; at < n; at += LANES) {
        vf gates[N_GATES], slopes[N_GATES];
        UNROLLED (size_t g = 0; g < N_GATES; g++) {
            gates[g] = vf_load_at(c.gates + g * n, at, n);
            prefetch(c.gates, N_GATES * (CELLS_AHEAD * n + at) + g * LANES);
        }
        vf before = c.state_before ? vf_load_at(c.state_before, at, n) : (vf){0};
        vf squashed = vf_tanh(vf_load_at(c.state, at, n)), of_hidden = vf_load_at(hidden_gradient, at, n);
        vf of_state =
            vf_fma(of_hidden * gates[OUTPUT], 1 - squashed * squashed, vf_load_at(state_gradient, at, n));
        slopes[INPUT] = of_state * gates[CANDIDATE];
        slopes[FORGET] = of_state * before;
        slopes[CANDIDATE] = of_state * gates[INPUT];
        slopes[OUTPUT] = of_hidden * squashed;
        UNROLLED (size_t g = 0; g < N_GATES; g++) {
            vf derivative = (g == CANDIDATE ? vf_all(1) : gates[g]) - gates[g] * gates[g];
            vf_store_at(gate_gradient + g * n, at, n, without_dust(slopes[g] * derivative));
        }
        vf_store_at(state_gradient, at, n, without_dust(of_state * gates[FORGET]));
    }
}
