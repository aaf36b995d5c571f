#include "server/bws_site.h"

#include "datasets/bws/annotation.h"
#include "datasets/bws/reliability.h"
#include "output/bws_page.h"

static lt_json *welcome(lt_bws_database *database, int64_t person, const lt_json *request, GError **error)
{
    lt_json *reply = lt_bws_welcome(database, person, request, error);
    g_autofree char *help = g_utf8_make_valid(g_getenv("LOWTIDE_HELP") ? g_getenv("LOWTIDE_HELP") : "", -1);
    if (reply)
        lt_json_set_string(reply, "help", help);
    return reply;
}

static lt_json *overview(lt_bws_database *database, GError **error)
{
    g_autoptr(lt_bws_study) study = lt_bws_study_new();
    g_autoptr(lt_bws_progress) progress = lt_bws_progress_read(database, error);
    if (!progress || !lt_bws_database_read(database, study, error))
        return NULL;
    lt_bws_summary summary = lt_bws_summarize(study, 1, NULL);
    g_autoptr(lt_page) page = lt_bws_page(study, &summary, progress);
    lt_json *reply = json_object_new_object();
    lt_json_set_string(reply, "html", lt_page_body(page));
    return reply;
}

static lt_bws_action find_action(const char *path)
{
    static const struct {
        const char *path;
        lt_bws_action act;
    } actions[] = {
        {"/api/welcome", welcome},  {"/api/next", lt_bws_next}, {"/api/judge", lt_bws_judge},
        {"/api/skip", lt_bws_skip}, {"/api/undo", lt_bws_undo}, {"/api/reopen", lt_bws_reopen},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (g_str_equal(path, actions[i].path))
            return actions[i].act;
    return NULL;
}

enum { FOR_ANNOTATOR, FOR_OWNER };

static bool admit(const lt_http_request *request, lt_bws_database *database, int64_t *person, GError **error)
{
    bool owner_wanted = request->route->variant == FOR_OWNER;
    if (!owner_wanted && !find_action(request->path))
        return lt_http_fail(error, MHD_HTTP_NOT_FOUND, "there is no such action");
    if (!lt_bws_identify(database, lt_http_bearer(request), person, error))
        return false;
    if (*person == LT_BWS_STRANGER)
        return lt_http_fail(error, MHD_HTTP_UNAUTHORIZED,
                            "this link is not valid; copy the whole of it, or ask for a new one");
    return (*person == LT_BWS_OWNER) == owner_wanted ||
           lt_http_fail(error, MHD_HTTP_FORBIDDEN, "this page needs the link of %s",
                        owner_wanted ? "the study's owner" : "an annotator");
}

static lt_json *answer(const lt_http_request *request, lt_bws_database *database, GError **error)
{
    int64_t person = LT_BWS_STRANGER;
    if (!admit(request, database, &person, error))
        return NULL;
    if (person == LT_BWS_OWNER)
        return overview(database, error);
    g_autoptr(lt_json) body = lt_http_body_json(request, error);
    return body ? find_action(request->path)(database, person, body, error) : NULL;
}

static void serve(lt_http_request *request, void *database)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(lt_json) reply = answer(request, database, &error);
    if (reply)
        lt_http_reply_json(request, MHD_HTTP_OK, reply);
    else
        lt_http_reply_failure(request, error);
}

const lt_http_route lt_bws_routes[] = {
    {"POST", "/api/overview", serve, .variant = FOR_OWNER},
    {"POST", "/api/*", serve, .variant = FOR_ANNOTATOR},
    {"GET", "/", .asset = "bws.html"},
    {"GET", "/owner", .asset = "bws-owner.html"},
    {"GET", "/assets/*"},
    {NULL},
};
