/* Clean-up before tokenising: styled letters, curly quotes and invisible characters become plain text, and
 * emoji stand apart from words. Every byte of the result knows where it came from. */
#pragma once

#include "base/aside.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *text;
    size_t size;
    uint32_t *origin; /* [size + 1]: the code point of the original that each byte came from */
} lt_clean;

/* `text` is valid UTF-8. Each of `omit` (in order; may be NULL) is left out; markup for what it stands for.
 */
lt_clean *lt_clean_new(const char *text, const lt_aside *omit, size_t n_omit);
/* Likewise, with an array of lt_aside or NULL. */
lt_clean *lt_clean_without(const char *text, const GArray *omit);
/* A quick test that clean-up would leave a text as it is: it is all ordinary ASCII. */
bool lt_text_is_clean(const char *text, size_t size);
void lt_clean_free(lt_clean *clean);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_clean, lt_clean_free)

/* Keeps the first `most` marks of each run of ASCII punctuation, and its double quotes. */
void lt_clean_shorten_punctuation(lt_clean *clean, size_t most);

/* Bytes of the clean text as code points of the original. */
lt_span lt_clean_locate(const lt_clean *clean, lt_span span);

/* Lower-cases valid UTF-8 in place. The few letters that would change their size stay, so offsets hold. */
void lt_text_lower(char *text);
