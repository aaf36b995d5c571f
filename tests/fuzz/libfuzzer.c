/* One program holds every target, and $LOWTIDE_FUZZ names the one to run. */
#include "tests/fuzz/fuzz.h"

static fuzz_target chosen;

void fuzz_register(const char *name, fuzz_target target)
{
    if (g_strcmp0(name, g_getenv("LOWTIDE_FUZZ")) == 0)
        chosen = target;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!chosen)
        g_error("$LOWTIDE_FUZZ names no target");
    chosen(data, size);
    return 0;
}
