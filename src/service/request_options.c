/* A request's options, its limits, and its life. */
#include "service/request.h"

#include "service/json_options.h"
#include "text/sentences.h"

#include <stdatomic.h>

/* To explain a sentence, it is scored once more for each of its words. Attention lists as many words. */
enum { BY_WORD_WEIGHT = 16 };
enum { SENTENCES_PER_RECORD = 5, MAX_SENTENCE_WORDS = 56, MAX_NAME_BYTES = 512 };
/* Long requests share a budget of a few times the largest text. Sentences and records count as some bytes. */
enum { TEXTS_HELD = 4, BYTES_PER_SENTENCE = 64, BYTES_PER_RECORD = 128, SMALL_BYTES = 64 << 10 };

G_DEFINE_QUARK(lowtide_service, lt_service_error)

bool lt_fail_abandoned(GError **error)
{
    g_set_error_literal(error, LT_SERVICE_ERROR, LT_SERVICE_ABANDONED, "the request was abandoned");
    return false;
}

static void note_warning(void *warnings, const char *message)
{
    g_ptr_array_add(warnings, g_utf8_make_valid(message, -1));
}

lt_observer lt_request_observer(GPtrArray *warnings)
{
    return (lt_observer){.warning = note_warning, .data = warnings, .for_request = true};
}

static bool read_options(lt_request *request, const lt_json *given, const char *const *others, GError **error)
{
    g_autoptr(GArray) table = lt_option_table_new();
    lt_options_add_job(table, &request->options, &request->read);
    if (!lt_options_read_json(table, given, others, request->strings, error))
        return false;
    if (request->limits && request->options.scale && strpbrk(request->options.scale, "./"))
        return lt_fail(error, LT_ERROR_USAGE, "--scale takes a name, such as phq9, and no path");
    request->options.history.max_course_steps = request->limits ? request->limits->max_records : 0;
    return lt_job_options_settle(&request->options, &request->read, error);
}

lt_request *lt_request_new(const lt_json *given, const char *const *others, lt_job job,
                           lt_request_limits *limits, GError **error)
{
    g_autoptr(lt_request) request = g_new(lt_request, 1);
    *request = (lt_request){.options = {.job = job, .whom.observer = &request->observer},
                            .read = {.read_dates = job == LT_JOB_HISTORY, .observer = &request->observer},
                            .records = g_ptr_array_new_with_free_func((GDestroyNotify)lt_record_free),
                            .warnings = g_ptr_array_new_with_free_func(g_free),
                            .strings = lt_option_strings_new(),
                            .limits = limits};
    request->observer = lt_request_observer(request->warnings);
    return read_options(request, given, others, error) ? g_steal_pointer(&request) : NULL;
}

void lt_request_free(lt_request *request)
{
    if (request->limits)
        request->limits->n_bytes_held -= request->n_bytes_held;
    g_ptr_array_unref(request->records);
    g_ptr_array_unref(request->strings);
    g_ptr_array_unref(request->warnings);
    g_free(request);
}

size_t lt_request_weight(const lt_request *request)
{
    return request->options.analyze.explain || request->options.analyze.attention ? BY_WORD_WEIGHT : 1;
}

static size_t count_sentences(const lt_record *record)
{
    g_autoptr(lt_clean) clean = lt_clean_new(record->text, NULL, 0);
    g_autoptr(GArray) spans = lt_sentences_split(clean->text, clean->size, MAX_SENTENCE_WORDS);
    return spans->len;
}

/* Results repeat these: with each turn, and with each sentence that a history quotes. */
static bool check_names(const lt_record *record, GError **error)
{
    const char *names[] = {record->id ? lt_json_text(record->id) : NULL, record->person, record->conversation,
                           record->speaker};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i] && strlen(names[i]) > MAX_NAME_BYTES) {
            g_set_error(error, LT_SERVICE_ERROR, LT_SERVICE_TOO_LARGE, "an id or a name may have %d bytes",
                        MAX_NAME_BYTES);
            return false;
        }
    return true;
}

static bool check_size(lt_request *request, const lt_record *record, GError **error)
{
    const lt_request_limits *limits = request->limits;
    size_t weight = lt_request_weight(request), max_bytes = limits->max_text_bytes / weight,
           max_sentences = limits->max_records * SENTENCES_PER_RECORD;
    request->n_bytes += lt_record_size(record);
    if (request->records->len <= limits->max_records && request->n_bytes <= max_bytes &&
        (request->n_sentences += count_sentences(record)) <= max_sentences)
        return true;
    g_set_error(
        error, LT_SERVICE_ERROR, LT_SERVICE_TOO_LARGE,
        "a request%s may hold %zu rows, %zu sentences and %zu bytes; send it in parts, or use the command",
        weight > 1 ? " with `explain` or `attention`" : "", limits->max_records, max_sentences, max_bytes);
    return false;
}

/* A small request, like one that is alone, always finds room. */
static bool find_room(lt_request *request, GError **error)
{
    size_t own = request->n_bytes * lt_request_weight(request) + request->n_sentences * BYTES_PER_SENTENCE +
                 (size_t)request->records->len * BYTES_PER_RECORD;
    if (own <= SMALL_BYTES)
        return true;
    size_t more = own - request->n_bytes_held,
           all = atomic_fetch_add(&request->limits->n_bytes_held, more) + more;
    request->n_bytes_held = own;
    if (all == own || all <= TEXTS_HELD * request->limits->max_text_bytes)
        return true;
    g_set_error_literal(error, LT_SERVICE_ERROR, LT_SERVICE_BUSY,
                        "the server holds too much text; try again");
    return false;
}

bool lt_request_add(lt_request *request, lt_record *record, GError **error)
{
    g_ptr_array_add(request->records, record);
    request->text_bytes += strlen(record->text);
    return !request->limits ||
           (check_names(record, error) && check_size(request, record, error) && find_room(request, error));
}
