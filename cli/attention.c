/* lowtide attention: a page of a model's attention. */
#include "jobs/utterance/attention.h"
#include "base/file.h"
#include "cli/chunks.h"
#include "cli/commands.h"
#include "output/model_pages.h"

/* A browser opens a page of this size without trouble. It holds about a thousand sentences. */
enum { MOST_PAGE_BYTES = 48 << 20 };

typedef struct {
    lt_inference *inference;
    GArray *views;
    size_t room_bytes;
} job;

static bool add_chunk(void *data, lt_record *const *records, size_t count, GError **error)
{
    job *j = data;
    for (size_t i = 0; i < count; i++) {
        if (records[i]->skipped || records[i]->from_assistant)
            continue;
        lt_utterance utterance = {records[i], .as_given = true};
        lt_utterances_prepare(&utterance, 1, NULL, NULL);
        bool fits = lt_attention_add_views(j->views, j->inference, &utterance, &j->room_bytes);
        lt_utterance_clear(&utterance);
        if (!fits)
            return lt_fail(error, LT_ERROR_INPUT,
                           "the page would pass %d MB after %u sentences; give fewer, or use `lowtide "
                           "analyze --attention`",
                           MOST_PAGE_BYTES >> 20, j->views->len);
    }
    return true;
}

bool cli_attention(cli_call *call, GError **error)
{
    char **texts = NULL;
    const lt_option options[] = {
        CLI_TEXT_OPTION(&texts),
        {"output", .placeholder = "FILE.html", .help = "The page to write", .required = true},
        {0},
    };
    if (!cli_parse(call, CLI_MODEL | CLI_INPUT | CLI_OUTPUT | CLI_THREADS, options,
                   "`lowtide analyze --attention` gives the words alone.", error) ||
        !cli_check_input(call, texts, error))
        return false;
    const char *path = g_str_equal(call->output, "-") ? "/dev/stdout" : call->output;
    if (!lt_draft_check(path, error))
        return false;
    g_autoptr(lt_predictor) model = lt_predictor_open(call->model, call->precision, call->observer, error);
    if (!model || !lt_attention_check(model, error))
        return false;
    g_autoptr(lt_inference) inference = lt_inference_new(model, call->pool);
    g_autoptr(GArray) views = lt_attention_views_new();
    job j = {.inference = inference, .views = views, .room_bytes = MOST_PAGE_BYTES};
    if (!cli_run_chunks(call, texts, &(cli_chunk_job){.task = "reading", .handle = add_chunk, .data = &j},
                        error))
        return false;
    if (views->len == 0)
        return lt_fail(error, LT_ERROR_INPUT, "the input has no words of a person's own to show");
    g_autoptr(lt_page) page = lt_attention_page(views, call->model ? call->model : "The default model");
    return lt_page_save(page, path, error);
}
