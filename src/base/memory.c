#include "base/memory.h"

#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

void *lt_alloc_aligned(size_t size)
{
    size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    void *data = NULL;
    if (posix_memalign(&data, alignment, MAX(size, 1)) != 0)
        g_error("out of memory: %zu bytes wanted", size);
    if (alignment == HUGE_PAGE)
        madvise(data, size, MADV_HUGEPAGE);
    return data;
}

float *lt_floats_new(size_t count)
{
    return memset(lt_alloc_aligned(count * sizeof(float)), 0, count * sizeof(float));
}

void *lt_buffer_reserve(lt_buffer *buffer, size_t size)
{
    if (size > buffer->size || !buffer->data) {
        g_free(buffer->data);
        buffer->size = size + size / 8;
        buffer->data = lt_alloc_aligned(buffer->size);
    }
    return buffer->data;
}

float *lt_buffer_floats(lt_buffer *buffer, size_t count)
{
    return lt_buffer_reserve(buffer, count * sizeof(float));
}

float *lt_buffer_zeros(lt_buffer *buffer, size_t count)
{
    return memset(lt_buffer_floats(buffer, count), 0, count * sizeof(float));
}

void lt_buffer_clear(lt_buffer *buffer)
{
    g_free(buffer->data);
    *buffer = (lt_buffer){0};
}
