/* Packing and multiplying panels of floats, and of bfloat16 where the instruction set has it. */
#include "kernels/isa/operations.h"

#ifndef LT_ISA_AVX512BF16 /* never reached: a word then always holds one float */
#define vf_dot_bf16(sum, a, b) (sum)
#define vf_join_bf16(a, b) (a)
#define vf_pair_bf16(a, b) (a)
#endif

enum { PREFETCH_ROWS = 16, PREFETCH_FLOATS = 96 };

INLINE void pack_along(uint32_t *panel, const float *source, size_t stride, size_t width, size_t depth,
                       size_t per_word)
{
    size_t n_words = (depth + per_word - 1) / per_word;
    for (size_t column = 0; column < LT_PANEL; column += LANES)
        for (size_t word = 0; word < n_words; word += LANES) {
            vf square[LANES];
            UNROLLED (size_t i = 0; i < LANES; i++) {
                square[i] = (vf){0};
                if (column + i >= width)
                    continue;
                const float *row = source + (column + i) * stride;
                size_t at = word * per_word;
                UNROLLED (size_t part = 0; part < per_word; part++)
                    prefetch(row, at + part * LANES + PREFETCH_FLOATS);
                square[i] = vf_load_at(row, at, depth);
                if (per_word == 2)
                    square[i] = vf_join_bf16(square[i], vf_load_at(row, at + LANES, depth));
            }
            vf_transpose(square);
            UNROLLED (size_t i = 0; i < LANES; i++)
                if (word + i < n_words)
                    vf_store(panel + (word + i) * LT_PANEL + column, square[i]);
        }
}

INLINE void pack_across(uint32_t *panel, const float *source, size_t stride, size_t width, size_t depth,
                        size_t per_word)
{
    for (size_t at = 0; at < depth; at += per_word, panel += LT_PANEL) {
        const float *row = source + at * stride;
        UNROLLED (size_t column = 0; column < LT_PANEL; column += LANES) {
            UNROLLED (size_t part = 0; part < per_word; part++)
                prefetch(row, (PREFETCH_ROWS + part) * stride + column);
            vf words = vf_load_at(row, column, width);
            if (per_word == 2)
                words =
                    vf_pair_bf16(words, at + 1 < depth ? vf_load_at(row + stride, column, width) : (vf){0});
            vf_store(panel + column, words);
        }
    }
}

/* Rows past the block's last are zeros in the panel: they are computed and not stored. */
INLINE void multiply_tile(const lt_block_float *block, size_t row, size_t column, size_t n_vectors,
                          size_t per_word)
{
    const size_t n_rows = block->n_rows - row, n_columns = block->n_columns, stride = block->out_stride;
    float *out = block->out + row * stride;
    vf sums[FLOAT_ROWS][FLOAT_VECTORS];
    UNROLLED (size_t v = 0, at = column; v < n_vectors; v++, at += LANES) {
        vf bias = block->bias ? vf_load_at(block->bias, at, n_columns) : (vf){0};
        UNROLLED (size_t r = 0; r < FLOAT_ROWS; r++) {
            prefetch(out, (r + FLOAT_ROWS) * stride + at);
            sums[r][v] =
                block->accumulate && r < n_rows ? bias + vf_load_at(out + r * stride, at, n_columns) : bias;
        }
    }
    const uint32_t *a = block->rows + row, *b = block->columns + column;
    for (size_t left = block->n_words; left > 0; left--, a += LT_PANEL, b += LT_PANEL) {
        vf right[FLOAT_VECTORS];
        UNROLLED (size_t v = 0; v < n_vectors; v++)
            right[v] = vf_load(b + v * LANES);
        UNROLLED (size_t r = 0; r < FLOAT_ROWS; r++) {
            vf word = (vf)vi_load_word(a + r);
            UNROLLED (size_t v = 0; v < n_vectors; v++)
                sums[r][v] = per_word == 2 ? vf_dot_bf16(sums[r][v], word, right[v])
                                           : vf_fma(word, right[v], sums[r][v]);
        }
    }
    UNROLLED (size_t r = 0; r < FLOAT_ROWS; r++)
        UNROLLED (size_t v = 0; v < n_vectors; v++)
            if (r < n_rows)
                vf_store_at(out + r * stride, column + v * LANES, n_columns, sums[r][v]);
}

/* The last columns take a narrower tile if they fit in it: widths are often powers of two. */
INLINE void multiply(const lt_block_float *block, size_t per_word)
{
    for (size_t column = 0; column < block->n_columns; column += FLOAT_VECTORS * LANES)
        for (size_t row = 0; row < block->n_rows; row += FLOAT_ROWS)
            if (column + LANES + LANES < block->n_columns)
                multiply_tile(block, row, column, FLOAT_VECTORS, per_word);
            else if (column + LANES < block->n_columns)
                multiply_tile(block, row, column, 2, per_word);
            else
                multiply_tile(block, row, column, 1, per_word);
}

#define FLOAT_KERNELS(name, per_word)                                                            \
    static void name##_along(uint32_t *panel, const float *source, size_t stride, size_t width,  \
                             size_t depth)                                                       \
    {                                                                                            \
        pack_along(panel, source, stride, width, depth, per_word);                               \
    }                                                                                            \
    static void name##_across(uint32_t *panel, const float *source, size_t stride, size_t width, \
                              size_t depth)                                                      \
    {                                                                                            \
        pack_across(panel, source, stride, width, depth, per_word);                              \
    }                                                                                            \
    static void name##_multiply(const lt_block_float *block)                                     \
    {                                                                                            \
        multiply(block, per_word);                                                               \
    }                                                                                            \
    const lt_float_kernels ISA(name) = {per_word, name##_along, name##_across, name##_multiply}

FLOAT_KERNELS(fp32, 1);
#ifdef LT_ISA_AVX512BF16
FLOAT_KERNELS(bf16, 2);
#endif
