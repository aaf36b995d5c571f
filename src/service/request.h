/* What a program asks of Lowtide, read into records and options: the common ground of the server and the
 * public API. Options have the command's names, with underscores: `text_column` for --text-column. */
#pragma once

#include "service/options.h"

/* For requests from people who are not the machine's owner. Each request is held to them, and all the long
 * ones together to a few times as much. */
typedef struct {
    size_t max_records, max_text_bytes;
    _Atomic size_t n_bytes_held; /* start it at 0 */
} lt_request_limits;

/* The error of a request past its limits, of one that found no time or room, and of one nobody waits for. */
#define LT_SERVICE_ERROR (lt_service_error_quark())
GQuark lt_service_error_quark(void);
typedef enum { LT_SERVICE_TOO_LARGE, LT_SERVICE_BUSY, LT_SERVICE_ABANDONED } lt_service_error_code;
/* Sets the last of those, and gives false. */
bool lt_fail_abandoned(GError **error);

typedef struct {
    lt_job_options options;
    lt_read_options read;
    GPtrArray *records; /* lt_record */
    size_t text_bytes;
    GPtrArray *warnings; /* strings: what was repaired, assumed or left out in reading */

    lt_pause caller; /* optional: asked now and then whether the result is still wanted */

    GPtrArray *strings; /* owns the options' values */
    lt_request_limits *limits;
    size_t n_bytes, n_sentences, n_bytes_held; /* counted against them */
    lt_observer observer;
    const lt_scale *scale; /* once a history has been run: the engine's scale for its rows */
} lt_request;

/* `json` is an object of options and one of these: `text`, a string or null, perhaps with an `id`; `texts`,
 * strings or nulls; `rows`, objects as in a JSON Lines file; `messages`, the turns of one conversation.
 * `limits` is borrowed, and may be NULL. With limits, `scale` cannot be a path either. */
lt_request *lt_request_from_json(lt_json *json, lt_job job, lt_request_limits *limits, GError **error);

/* From the bytes of any file that the commands read, or of a timed transcript. `name` hints at its format.
 * `options` is an object, whose numbers and booleans may be strings, as in a URL's query. */
lt_request *lt_request_from_file(GBytes *bytes, const char *name, lt_json *options, lt_job job,
                                 lt_request_limits *limits, GError **error);

/* A request without records. `others` (may be NULL) names the members that are no options, and ends with
 * NULL. */
lt_request *lt_request_new(const lt_json *given, const char *const *others, lt_job job,
                           lt_request_limits *limits, GError **error);
void lt_request_free(lt_request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_request, lt_request_free)

/* Adds the records of a file, as lt_request_from_file does. */
bool lt_request_read_file(lt_request *request, GBytes *bytes, const char *name, GError **error);
/* Appends each warning to an array of strings, which it borrows. */
lt_observer lt_request_observer(GPtrArray *warnings);

/* About how many times the usual work each of its bytes is. */
size_t lt_request_weight(const lt_request *request);
/* Takes the record, even on failure. */
bool lt_request_add(lt_request *request, lt_record *record, GError **error);
