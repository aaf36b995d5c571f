/* A fuzz target is a file here with one FUZZ(name), and a folder seeds/NAME. libFuzzer runs it under `make
 * fuzz`, and the test /fuzz/NAME replays its seeds. It runs in an empty scratch folder, must free what it
 * allocates, and reports a broken promise by asserting. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef void (*fuzz_target)(const uint8_t *data, size_t size);
void fuzz_register(const char *name, fuzz_target target);

#define FUZZ(name)                                                 \
    static void fuzz_##name(const uint8_t *data, size_t size);     \
    __attribute__((constructor)) static void add_fuzz_##name(void) \
    {                                                              \
        fuzz_register(#name, fuzz_##name);                         \
    }                                                              \
    static void fuzz_##name(const uint8_t *data, size_t size)

/* Puts the bytes in the scratch folder as a file with this name, by which a reader may choose its format.
 * Returns the name. */
const char *fuzz_file(const char *name, const void *data, size_t size);

/* Unpacks several files, joined as `tail -v -n +1 FILE...` prints them, into a fresh folder with this name.
 * Returns the name. A seed that is a folder reaches its target in that form. */
const char *fuzz_folder(const char *name, const void *data, size_t size);

/* A path in the source tree, which lives as long as the process. */
const char *fuzz_source_path(const char *name);

/* Asserts that there is an error, fit to be shown, exactly when a call has failed. */
void fuzz_check_outcome(gboolean succeeded, const GError *error);
