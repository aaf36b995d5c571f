/* Redirects are followed here and not by libcurl: the hub describes a large file in the redirect itself, and
 * older libcurls pass credentials on to another port of the same host. */
#include "model/download.h"

#include "base/file.h"
#include "model/checksum.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <unistd.h>

enum { MAX_REDIRECTS = 10, MAX_ATTEMPTS = 4, CONNECT_TIMEOUT_S = 10, STALL_TIMEOUT_S = 120 };
enum { MAX_RETRIES = 5, LONGEST_BACKOFF_S = 8, LONGEST_WAIT_S = 300, LARGEST_DOCUMENT = 16 << 20 };
enum {
    HTTP_PARTIAL = 206,
    HTTP_REDIRECT = 300,
    HTTP_REFUSED = 400,
    HTTP_TIMEOUT = 408,
    HTTP_TOO_MANY = 429,
    HTTP_SERVER_ERROR = 500,
};
#define PARTIAL ".incomplete"

struct lt_download {
    CURL *curl;
    GUri *endpoint;
    struct curl_slist *authorization;
    const lt_observer *observer;
    GHashTable *headers; /* of the last response, by lower-case name */
};

/* The stream that a body is appended to. */
typedef struct {
    lt_download *download;
    FILE *stream;
    size_t size, total;
    bool started;
    const char *task; /* NULL for a document, which shows no progress and may not pass `total` */
} sink;

static long status_of(const lt_download *download)
{
    long status = 0;
    curl_easy_getinfo(download->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t take_header(const char *line, G_GNUC_UNUSED size_t one, size_t size, void *headers)
{
    const char *colon = memchr(line, ':', size);
    if (colon)
        g_hash_table_insert(headers, g_ascii_strdown(line, colon - line),
                            g_strstrip(g_strndup(colon + 1, line + size - colon - 1)));
    return size;
}

static size_t take_body(const char *bytes, G_GNUC_UNUSED size_t one, size_t size, void *data)
{
    sink *file = data;
    long status = status_of(file->download);
    if (status != LT_HTTP_OK && status != HTTP_PARTIAL)
        return size;
    /* A server that ignores the range sends the file from its start. */
    if (!file->started && file->size > 0 && status == LT_HTTP_OK && ftruncate(fileno(file->stream), 0) == 0)
        file->size = 0;
    file->started = true;
    file->size += size;
    if (!file->task && file->size > file->total)
        return 0;
    if (file->task && file->size < file->total) {
        char note[32];
        g_snprintf(note, sizeof note, "%.0f MB", (double)file->total / 1e6);
        lt_observer_progress(file->download->observer, file->task, file->size, file->total, note);
    }
    return fwrite(bytes, 1, size, file->stream);
}

lt_download *lt_download_new(const char *endpoint, const char *token, const lt_observer *observer)
{
    lt_download *download = g_new0(lt_download, 1);
    download->endpoint = g_uri_parse(endpoint, G_URI_FLAGS_PARSE_RELAXED, NULL);
    download->observer = observer;
    download->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (token) {
        g_autofree char *line =
            g_strdup_printf("Authorization: Bearer %.*s", (int)strcspn(token, "\r\n"), token);
        download->authorization = curl_slist_append(NULL, line);
    }
    CURL *curl = download->curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "lowtide/" LT_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, download->headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    const char *certificates = g_getenv("SSL_CERT_FILE");
    if (certificates && *certificates)
        curl_easy_setopt(curl, CURLOPT_CAINFO, certificates);
    return download;
}

void lt_download_free(lt_download *download)
{
    curl_easy_cleanup(download->curl);
    curl_slist_free_all(download->authorization);
    g_hash_table_unref(download->headers);
    g_clear_pointer(&download->endpoint, g_uri_unref);
    g_free(download);
}

static bool is_same_origin(GUri *one, GUri *other)
{
    return other && g_str_equal(g_uri_get_scheme(one), g_uri_get_scheme(other)) &&
           g_strcmp0(g_uri_get_host(one), g_uri_get_host(other)) == 0 &&
           g_uri_get_port(one) == g_uri_get_port(other);
}

static bool request_once(lt_download *download, const char *url, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || !g_strv_contains((const char *[]){"https", "http", NULL}, g_uri_get_scheme(uri)))
        return lt_fail(error, LT_ERROR_NETWORK, "the hub's address is not an http(s) URL (see HF_ENDPOINT)");
    curl_easy_setopt(download->curl, CURLOPT_URL, url);
    curl_easy_setopt(download->curl, CURLOPT_HTTPHEADER,
                     is_same_origin(uri, download->endpoint) ? download->authorization : NULL);
    g_hash_table_remove_all(download->headers);
    CURLcode code = curl_easy_perform(download->curl);
    return code == CURLE_OK ||
           lt_fail(error, LT_ERROR_NETWORK, "%s: %s", g_uri_get_host(uri), curl_easy_strerror(code));
}

/* Without a sink, asks for the headers alone, and stops at the first response that describes the file. */
static bool follow_redirects(lt_download *download, const char *url, sink *file, GError **error)
{
    curl_easy_setopt(download->curl, file ? CURLOPT_HTTPGET : CURLOPT_NOBODY, 1L);
    curl_easy_setopt(download->curl, CURLOPT_WRITEDATA, file);
    g_autofree char *range = file && file->size ? g_strdup_printf("%zu-", file->size) : NULL;
    curl_easy_setopt(download->curl, CURLOPT_RANGE, range);
    g_autoptr(GString) target = g_string_new(url);
    for (int hop = 0; hop < MAX_REDIRECTS; hop++) {
        if (!request_once(download, target->str, error))
            return false;
        const char *next = NULL;
        curl_easy_getinfo(download->curl, CURLINFO_REDIRECT_URL, &next);
        if (!next || (!file && g_hash_table_contains(download->headers, "x-linked-etag")))
            return true;
        g_string_assign(target, next);
    }
    return lt_fail(error, LT_ERROR_NETWORK, "the hub redirects without end");
}

static const char *header(const lt_download *download, const char *name, const char *fallback)
{
    const char *value = g_hash_table_lookup(download->headers, name);
    return value ? value : fallback;
}

static bool may_pass(long status)
{
    return status == HTTP_TIMEOUT || status == HTTP_TOO_MANY || status >= HTTP_SERVER_ERROR;
}

/* What the server asks for, or else 1, 2, 4, 8, 8 seconds. */
static curl_off_t seconds_to_wait(const lt_download *download, int n_retries)
{
    curl_off_t seconds = MIN(1 << n_retries, LONGEST_BACKOFF_S);
    const char *reset = strstr(header(download, "ratelimit", ""), ";t=");
    if (header(download, "retry-after", NULL))
        curl_easy_getinfo(download->curl, CURLINFO_RETRY_AFTER, &seconds);
    else if (reset && status_of(download) == HTTP_TOO_MANY)
        seconds = g_ascii_strtoll(reset + strlen(";t="), NULL, 10);
    return seconds;
}

static bool request(lt_download *download, const char *url, sink *file, GError **error)
{
    for (int n_retries = 0; follow_redirects(download, url, file, error); n_retries++) {
        long status = status_of(download), seconds = (long)seconds_to_wait(download, n_retries);
        if (!may_pass(status))
            return true;
        if (n_retries == MAX_RETRIES || seconds > LONGEST_WAIT_S)
            return lt_fail(error, LT_ERROR_NETWORK, "the hub is busy or out of order: HTTP %ld", status);
        if (seconds > 0) {
            lt_observer_warn(download->observer, "the hub answered HTTP %ld; trying again in %ld s", status,
                             seconds);
            g_usleep((gulong)seconds * G_USEC_PER_SEC);
        }
    }
    return false;
}

bool lt_download_describe(lt_download *download, const char *url, lt_remote_file *file, GError **error)
{
    if (!request(download, url, NULL, error))
        return false;
    *file = (lt_remote_file){.status = status_of(download)};
    const char *commit = header(download, "x-repo-commit", NULL);
    if (lt_is_hex(commit, 40) && g_str_equal(header(download, "x-error-code", ""), "EntryNotFound"))
        g_strlcpy(file->commit, commit, sizeof file->commit);
    if (file->status >= HTTP_REFUSED)
        return true;
    const char *length = file->status < HTTP_REDIRECT ? header(download, "content-length", "0") : "0";
    file->size = g_ascii_strtoull(header(download, "x-linked-size", length), NULL, 10);
    file->status = LT_HTTP_OK;
    const char *tag = header(download, "x-linked-etag", header(download, "etag", ""));
    g_autofree char *hash = g_strstrip(g_strdelimit(g_strdup(tag), "W/\"", ' '));
    /* Both become file names. */
    if (!lt_is_hex(commit, 40) || !(lt_is_hex(hash, 40) || lt_is_hex(hash, 64)))
        return lt_fail(error, LT_ERROR_NETWORK,
                       "the server named no commit and checksum, as a model hub does (see HF_ENDPOINT)");
    g_strlcpy(file->commit, commit, sizeof file->commit);
    g_strlcpy(file->hash, hash, sizeof file->hash);
    return true;
}

lt_json *lt_download_json(lt_download *download, const char *url)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    sink document = {.download = download, .stream = open_memstream(&text, &size), .total = LARGEST_DOCUMENT};
    bool received = request(download, url, &document, NULL) && status_of(download) == LT_HTTP_OK;
    fclose(document.stream);
    return received ? json_tokener_parse(text) : NULL;
}

static bool append_rest(lt_download *download, const char *url, const char *path, size_t total,
                        const char *task, GError **error)
{
    sink file = {.download = download,
                 .stream = fopen(path, "abe"),
                 .size = lt_file_size(path),
                 .total = total,
                 .task = task};
    if (!file.stream)
        return lt_fail_errno(error, path);
    bool received = request(download, url, &file, error);
    if (fflush(file.stream) != 0 || ferror(file.stream) || fsync(fileno(file.stream)) != 0) {
        g_clear_error(error);
        received = lt_fail_errno(error, path);
    }
    fclose(file.stream);
    lt_observer_progress(download->observer, task, total, total, NULL);
    long status = status_of(download);
    return received &&
           (status < HTTP_REDIRECT || lt_fail(error, LT_ERROR_NETWORK, "the hub answered HTTP %ld", status));
}

static bool attempt(lt_download *download, const char *url, const lt_remote_file *file, const char *path,
                    const char *task, GError **error)
{
    /* Nothing is left to ask for in a file of full size, and nothing is known of one without a size. */
    if (lt_file_size(path) >= file->size)
        unlink(path);
    if (!append_rest(download, url, path, file->size, task, error))
        return false;
    g_autofree char *hash = lt_file_hash(path, strlen(file->hash), error);
    if (!hash || g_str_equal(hash, file->hash))
        return hash != NULL;
    unlink(path);
    return lt_fail(error, LT_ERROR_NETWORK, "what arrived does not match its checksum");
}

/* What this and other programs have fetched of a file, and may still be fetching. */
static GPtrArray *list_partials(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *hash = g_path_get_basename(path);
    GPtrArray *partials = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_prefix(name, hash) && g_str_has_suffix(name, PARTIAL))
            g_ptr_array_add(partials, g_build_filename(folder, name, NULL));
    return partials;
}

/* By a copy, since the longest may have a writer. Whatever goes wrong here, the checksum finds. */
static void start_from_longest(const char *path, const char *own)
{
    g_autoptr(GPtrArray) partials = list_partials(path);
    const char *longest = own;
    for (guint i = 0; i < partials->len; i++)
        if (lt_file_size(partials->pdata[i]) > lt_file_size(longest))
            longest = partials->pdata[i];
    int from = open(longest, O_RDONLY | O_CLOEXEC),
        to = open(own, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    while (copy_file_range(from, NULL, to, NULL, 1 << 30, 0) > 0)
        continue;
    close(to);
    close(from);
}

static bool fetch_whole(lt_download *download, const char *url, const lt_remote_file *file, const char *own,
                        const char *task, GError **error)
{
    for (int n_attempts = 1;; n_attempts++) {
        g_autoptr(GError) cause = NULL;
        if (attempt(download, url, file, own, task, &cause))
            return true;
        bool is_worth_another = cause->code == LT_ERROR_NETWORK && !may_pass(status_of(download));
        if (n_attempts == MAX_ATTEMPTS || !is_worth_another) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
    }
}

bool lt_download_fetch(lt_download *download, const char *url, const lt_remote_file *file, const char *path,
                       const char *task, GError **error)
{
    g_autofree char *id = g_uuid_string_random(), *own = g_strconcat(path, ".", id, PARTIAL, NULL),
                    *paused = g_strconcat(path, ".paused" PARTIAL, NULL);
    start_from_longest(path, own);
    bool fetched = fetch_whole(download, url, file, own, task, error) &&
                   (rename(own, path) == 0 || lt_fail_errno(error, path));
    /* A run that finished first has removed this one's file. */
    if (!fetched && !lt_file_has_hash(path, file->hash)) {
        rename(own, paused);
        return false;
    }
    g_clear_error(error);
    g_autoptr(GPtrArray) partials = list_partials(path);
    for (guint i = 0; i < partials->len; i++)
        unlink(partials->pdata[i]);
    return true;
}
