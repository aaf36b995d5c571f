#include "jobs/utterance/embedder.h"

#include "jobs/utterance/detector.h"

void lt_embed_records(lt_runner *runner, size_t hidden, lt_record *const *records, size_t count, float *out,
                      const char **skipped)
{
    g_autoptr(GPtrArray) cleaned = g_ptr_array_new_with_free_func((GDestroyNotify)lt_clean_free);
    g_autofree lt_text *texts = g_new(lt_text, count);
    for (size_t i = 0; i < count; i++) {
        skipped[i] = records[i]->skipped;
        if (skipped[i])
            continue;
        lt_clean *clean = lt_record_clean(records[i]);
        texts[cleaned->len] = (lt_text){clean->text, clean->size};
        g_ptr_array_add(cleaned, clean);
    }
    const lt_result *next = lt_runner_run(runner, texts, cleaned->len, LT_WANT_EMBEDDING);
    for (size_t i = 0; i < count; i++, out += hidden) {
        const lt_result *result = skipped[i] ? NULL : next++;
        if (result && result->tokens->len == 0)
            skipped[i] = lt_record_why_empty(records[i]);
        for (size_t d = 0; d < hidden; d++)
            out[d] = skipped[i] ? NAN : result->embedding[d];
    }
}
