/* GLib's locks are futexes in a library that ThreadSanitizer has not compiled, so it cannot see them order
 * anything. In its build, the linker sends our calls through here, where it is told. Nothing is suppressed.
 */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define WRAP(type, name, ...)        \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

WRAP(void, g_mutex_lock, GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

WRAP(gboolean, g_mutex_trylock, GMutex *mutex)
{
    gboolean taken = __real_g_mutex_trylock(mutex);
    if (taken)
        __tsan_acquire(mutex);
    return taken;
}

WRAP(void, g_mutex_unlock, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

WRAP(void, g_cond_wait, GCond *condition, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(condition, mutex);
    __tsan_acquire(mutex);
}

WRAP(gboolean, g_cond_wait_until, GCond *condition, GMutex *mutex, gint64 end_us)
{
    __tsan_release(mutex);
    gboolean signalled = __real_g_cond_wait_until(condition, mutex, end_us);
    __tsan_acquire(mutex);
    return signalled;
}

typedef struct {
    GOnce *once;
    GThreadFunc function;
    void *argument;
} first_call;

/* g_once() itself acquires the status, before it comes here. */
static void *call_and_release(void *data)
{
    const first_call *call = data;
    void *result = call->function(call->argument);
    __tsan_release((void *)&call->once->status);
    return result;
}

WRAP(void *, g_once_impl, GOnce *once, GThreadFunc function, void *argument)
{
    void *result = __real_g_once_impl(once, call_and_release, &(first_call){once, function, argument});
    __tsan_acquire((void *)&once->status);
    return result;
}
