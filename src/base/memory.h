/* Buffers for numerical work. All are released with g_free. */
#pragma once

#include <glib.h>

/* Uninitialised memory on a cache line, and on huge pages when it is large. */
void *lt_alloc_aligned(size_t size);
/* Aligned and zeroed. */
float *lt_floats_new(size_t count);

/* Scratch that grows to the largest size asked of it. Start it zeroed; growing discards the contents. */
typedef struct {
    void *data;
    size_t size;
} lt_buffer;

void *lt_buffer_reserve(lt_buffer *buffer, size_t size);
float *lt_buffer_floats(lt_buffer *buffer, size_t count);
float *lt_buffer_zeros(lt_buffer *buffer, size_t count);
void lt_buffer_clear(lt_buffer *buffer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_buffer, lt_buffer_clear)

static inline size_t lt_divide_up(size_t count, size_t step)
{
    return (count + step - 1) / step;
}

static inline size_t lt_round_up(size_t count, size_t step)
{
    return lt_divide_up(count, step) * step;
}
