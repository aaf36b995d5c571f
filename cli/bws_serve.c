/* lowtide bws serve: the annotation site, and the links that open it. */
#include "cli/commands.h"

#include "bws/database.h"
#include "bws/tables.h"
#include "cli/listen.h"
#include "server/bws_site.h"

enum { DEFAULT_PORT = 8765, MAX_BODY_SIZE = 4096 };

static const char details[] =
    "The first run makes DATABASE from --design. Each run prints a private link for every annotator,\n"
    "and one for the study's owner. The links and the wording last from run to run.";

typedef struct {
    char *design, *items, *question, *warning, *public_url;
    char **annotators, **renewed;
} settings;

static void settings_clear(settings *given)
{
    char *strings[] = {given->design, given->items, given->question, given->warning, given->public_url};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    g_strfreev(given->annotators);
    g_strfreev(given->renewed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(settings, settings_clear)

static lt_bws_database *open_database(const cli_call *call, const settings *given, GError **error)
{
    const char *path = call->arguments[0];
    if (!given->design && !lt_bws_is_database(path)) {
        lt_fail(error, LT_ERROR_USAGE,
                "%s is no study's database; make one: lowtide bws serve study.db --design FILE", path);
        return NULL;
    }
    g_autoptr(lt_bws_study) design =
        given->design ? lt_bws_read_design(given->design, &call->read, error) : NULL;
    if (given->design && !design)
        return NULL;
    if (design && given->items && !lt_bws_describe_items(design, given->items, &call->read, error))
        return NULL;
    return lt_bws_database_open(path, design, error);
}

static bool update_study(lt_bws_database *database, const settings *given, GError **error)
{
    for (char **name = given->annotators; name && *name; name++)
        if (!lt_bws_invite(database, g_strstrip(*name), error))
            return false;
    for (char **name = given->renewed; name && *name; name++)
        if (!lt_bws_renew(database, g_strstrip(*name), error))
            return false;
    return (!given->question || lt_bws_set_wording(database, "question", given->question, error)) &&
           (!given->warning || lt_bws_set_wording(database, "warning", given->warning, error));
}

/* Clients will call the server by the public address's name. */
static bool allow_public_host(lt_http_options *options, const char *url, GError **error)
{
    g_autofree char *host = NULL;
    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) || strpbrk(url, "?#"))
        return lt_fail(error, LT_ERROR_USAGE,
                       "--public-url takes an address such as https://lab.example/study");
    size_t count = options->allowed_hosts ? g_strv_length(options->allowed_hosts) : 0;
    options->allowed_hosts = g_renew(char *, options->allowed_hosts, count + 2);
    options->allowed_hosts[count] = g_steal_pointer(&host);
    options->allowed_hosts[count + 1] = NULL;
    return true;
}

static bool print_links(const cli_call *call, lt_bws_database *database, const char *url, GError **error)
{
    g_autoptr(lt_json) people = lt_bws_people(database, error);
    g_autoptr(lt_writer) writer = people ? cli_open_writer(call, NULL, NULL, error) : NULL;
    if (!writer)
        return false;
    if (lt_json_length(people) == 1)
        lt_observer_warn(call->observer, "the study has no annotator yet; add each with --annotator NAME");
    for (size_t i = 0; i < lt_json_length(people); i++) {
        lt_json *row = json_object_array_get_idx(people, i);
        g_autofree char *link =
            g_strconcat(url, g_str_has_suffix(url, "/") ? "" : "/", i == 0 ? "owner#" : "#",
                        lt_json_get_string(row, "token", ""), NULL);
        json_object_object_del(row, "token");
        lt_json_set_string(row, "link", link);
    }
    return lt_writer_put_all(writer, people, error);
}

static bool run(cli_call *call, GError **error)
{
    g_auto(settings) given = {0};
    g_auto(lt_http_options) options = {lt_bws_routes, .port = DEFAULT_PORT, .own_credentials = true,
                                       .max_body_size = MAX_BODY_SIZE};
    const GOptionEntry entries[] = {
        {"design", 0, 0, G_OPTION_ARG_FILENAME, &given.design, "The questions, from `bws design`", "FILE"},
        {"items", 0, 0, G_OPTION_ARG_FILENAME, &given.items, "The texts, for a design that has only ids",
         "FILE"},
        {"annotator", 'a', 0, G_OPTION_ARG_STRING_ARRAY, &given.annotators, "Add this annotator", "NAME"},
        {"renew", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.renewed, "Replace this person's link", "NAME"},
        {"question", 0, 0, G_OPTION_ARG_STRING, &given.question, "What annotators are asked", "TEXT"},
        {"warning", 0, 0, G_OPTION_ARG_STRING, &given.warning, "The content warning", "TEXT"},
        {"public-url", 0, 0, G_OPTION_ARG_STRING, &given.public_url, "Where a proxy shows the site", "URL"},
        CLI_LISTEN_ENTRIES(options),
        {NULL},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT, entries, details, error) ||
        !cli_expect_arguments(call, 1, 1, error) ||
        (given.public_url && !allow_public_host(&options, given.public_url, error)))
        return false;
    g_autoptr(lt_bws_database) database = open_database(call, &given, error);
    if (!database || !update_study(database, &given, error))
        return false;
    options.data = database;
    g_autoptr(lt_http_server) server = lt_http_start(&options, error);
    if (!server ||
        !print_links(call, database, given.public_url ? given.public_url : lt_http_url(server), error))
        return false;
    cli_listen(server);
    return true;
}

const cli_command cli_bws_serve = {"bws serve", "DATABASE", "Serve the Best-Worst Scaling annotation site",
                                   run};
