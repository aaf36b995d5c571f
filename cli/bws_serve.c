/* lowtide bws serve: the annotation site, and the links that open it. */
#include "cli/commands.h"

#include "cli/listen.h"
#include "datasets/bws/database.h"
#include "datasets/bws/tables.h"
#include "output/bws_rows.h"
#include "server/bws_site.h"

enum { MAX_BODY_SIZE = 4096 };

static const char details[] =
    "The first run makes DATABASE from --design. Each run prints a private link for every annotator,\n"
    "and one for the study's owner. The links and the wording last from run to run.";

typedef struct {
    const char *design, *items, *question, *warning, *public_url;
    char **annotators, **renewed;
} settings;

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
    return (!given->question || lt_bws_set_wording(database, "question", given->question, error)) &&
           (!given->warning || lt_bws_set_wording(database, "warning", given->warning, error));
}

/* Clients will call the server by the public address's name. */
static char **allow_public_host(char **allowed_hosts, const char *url, GError **error)
{
    g_autofree char *host = NULL;
    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) || strpbrk(url, "?#")) {
        lt_fail(error, LT_ERROR_USAGE, "--public-url takes an address such as https://lab.example/study");
        return NULL;
    }
    g_autoptr(GStrvBuilder) hosts = g_strv_builder_new();
    if (allowed_hosts)
        g_strv_builder_addv(hosts, (const char **)allowed_hosts);
    g_strv_builder_add(hosts, host);
    return g_strv_builder_end(hosts);
}

typedef struct {
    const cli_call *call;
    const char *url;
} site;

static bool print_links(void *data, const GArray *people, GError **error)
{
    const cli_call *call = ((const site *)data)->call;
    const char *url = ((const site *)data)->url;
    g_autoptr(lt_writer) writer = cli_open_writer(call, error);
    if (!writer)
        return false;
    if (people->len == 1)
        lt_observer_warn(call->observer, "the study has no annotator yet; add each with --annotator NAME");
    return lt_bws_links_write(writer, people, url, error);
}

bool cli_bws_serve(cli_call *call, GError **error)
{
    settings given = {0};
    lt_http_options options = {
        .routes = lt_bws_routes, .own_credentials = true, .max_body_size = MAX_BODY_SIZE};
    const lt_option entries[] = {
        {"design", LT_OPTION_SOURCE, &given.design, "FILE", "The questions, from `bws design`"},
        {"items", LT_OPTION_SOURCE, &given.items, "FILE", "The texts, for a design that has only ids"},
        {"annotator", LT_OPTION_TEXTS, &given.annotators, "NAME", "Add this annotator; may be repeated",
         .letter = 'a'},
        {"renew", LT_OPTION_TEXTS, &given.renewed, "NAME", "Replace this person's link; may be repeated"},
        {"question", LT_OPTION_TEXT, &given.question, "TEXT", "What annotators are asked"},
        {"warning", LT_OPTION_TEXT, &given.warning, "TEXT", "The content warning"},
        {"public-url", LT_OPTION_TEXT, &given.public_url, "URL", "Where a proxy shows the site"},
        CLI_LISTEN_OPTIONS(options, "8765"),
        {0},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT, entries, details, error) ||
        !cli_expect_arguments(call, 1, 1, error))
        return false;
    g_auto(GStrv) hosts =
        given.public_url ? allow_public_host(options.allowed_hosts, given.public_url, error) : NULL;
    if (given.public_url && !(options.allowed_hosts = hosts))
        return false;
    g_autoptr(lt_bws_database) database = open_database(call, &given, error);
    if (!database || !update_study(database, &given, error))
        return false;
    options.data = database;
    g_autoptr(lt_http_server) server = lt_http_start(&options, error);
    if (!server)
        return false;
    site shown = {call, given.public_url ? given.public_url : lt_http_url(server)};
    if (!lt_bws_renew(database, given.renewed, print_links, &shown, error))
        return false;
    cli_listen(server);
    return true;
}
