/* Decides between a folder, the cache and the hub, and says what to do when none of them has the model. */
#include "model/hub.h"

#include "base/file.h"
#include "model/hub_settings.h"
#include "model/repository.h"
#include "model/snapshot.h"

#include <unistd.h>

char *lt_hub_weights_sha256(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LT_HUB_WEIGHTS, NULL);
    g_autofree char *hash = lt_snapshot_hub_hash(folder, LT_HUB_WEIGHTS);
    return lt_is_hex(hash, 64) ? g_steal_pointer(&hash) : lt_file_sha256_if_touched(path, error);
}

bool lt_hub_verify_weights(const char *folder, const char *name, const char *pinned, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LT_HUB_WEIGHTS, NULL);
    g_autofree char *hash = lt_snapshot_hub_hash(folder, LT_HUB_WEIGHTS);
    const char *wanted = pinned ? pinned : lt_is_hex(hash, 64) ? hash : NULL;
    g_autofree char *found = wanted ? lt_file_hash_cached(path, LT_SHA256_DIGITS, error) : NULL;
    if (found && !g_str_equal(found, wanted))
        return lt_fail(
            error, LT_ERROR_MODEL,
            "%s: damaged or replaced (its SHA-256 should be %s); `lowtide model pull %s` fetches it again",
            path, wanted, name);
    return found || !wanted;
}

lt_hub_model lt_hub_read_pin(const lt_json *base, lt_hub_use use)
{
    return (lt_hub_model){.name = lt_json_get_string(base, "name", ""),
                          .revision = lt_json_get_string(base, "revision", NULL),
                          .sha256 = lt_json_get_string(base, "sha256", NULL),
                          .use = use,
                          .files = lt_json_get(base, "files", json_type_object)};
}

bool lt_hub_write_pin(const char *folder, lt_json *base, GError **error)
{
    g_autofree char *commit = lt_snapshot_commit(folder), *sha256 = lt_hub_weights_sha256(folder, error);
    lt_json *files = sha256 ? lt_snapshot_pin_files(folder, error) : NULL;
    lt_json_set_string(base, "revision", commit);
    lt_json_set_string(base, "sha256", sha256);
    lt_json_set(base, "files", files);
    return files != NULL;
}

static bool check_pin(const lt_hub_model *model, const char *sha256, GError **error)
{
    return g_ascii_strcasecmp(sha256, model->sha256) == 0 ||
           lt_fail(error, LT_ERROR_MODEL,
                   "%s: " LT_HUB_WEIGHTS
                   " is not the one that this model was trained on: its SHA-256 is %s, not %s",
                   model->name, sha256, model->sha256);
}

static bool check_folder(const lt_hub_model *model, const char *folder, GError **error)
{
    const char *missing = lt_snapshot_missing_part(folder);
    if (missing)
        return lt_fail(error, LT_ERROR_MODEL, "%s: the model has no %s", model->name, missing);
    if (!model->sha256)
        return true;
    g_autofree char *sha256 = lt_hub_weights_sha256(folder, error);
    return sha256 && check_pin(model, sha256, error);
}

/* The usable snapshot of a commit or a branch; NULL when there is none. */
static char *find_snapshot(const lt_repository *self, const char *revision)
{
    g_autofree char *reference = g_build_filename(self->path, "refs", revision, NULL);
    g_autofree char *commit = lt_is_hex(revision, 40) ? g_strdup(revision) : lt_file_read_trimmed(reference);
    if (!lt_is_hex(commit, 40))
        return NULL;
    g_autofree char *snapshot = g_build_filename(self->path, "snapshots", commit, NULL);
    return check_folder(self->model, snapshot, NULL) ? g_steal_pointer(&snapshot) : NULL;
}

static bool explain_refusal(lt_repository *self, long status, GError **error)
{
    lt_remote_file config;
    if (!lt_repository_describe(self, LT_HUB_CONFIG, &config, error))
        return false;
    if (config.status == LT_HTTP_OK)
        return lt_fail(error, LT_ERROR_MODEL,
                       "%s: the model has no " LT_HUB_WEIGHTS ", and other formats are not read",
                       self->model->name);
    return lt_fail(
        error, LT_ERROR_MODEL,
        "%s: there is no such folder, and the hub gives no such model (HTTP %ld); check the name, or "
        "set HF_TOKEN for a private or gated model",
        self->model->name, status);
}

/* Finds the commit by asking for the weights, so that a wrong model is refused before anything is fetched. */
static bool find_commit(lt_repository *self, GError **error)
{
    lt_remote_file weights;
    if (!lt_repository_describe(self, LT_HUB_WEIGHTS, &weights, error))
        return false;
    /* Some mirrors serve only main. With the pinned weights, it is as good. */
    if (weights.status != LT_HTTP_OK && self->model->sha256 && !g_str_equal(self->revision, "main")) {
        self->revision = "main";
        return find_commit(self, error);
    }
    if (weights.status != LT_HTTP_OK)
        return explain_refusal(self, weights.status, error);
    g_strlcpy(self->commit, weights.commit, sizeof self->commit);
    return !self->model->sha256 || !lt_is_hex(weights.hash, 64) ||
           check_pin(self->model, weights.hash, error);
}

static bool check_sound(const lt_hub_model *model, const char *folder, const GError *cause, GError **error)
{
    const char *damaged = lt_snapshot_find_damage(folder, model->files);
    if (damaged && folder == model->name)
        return lt_fail(error, LT_ERROR_MODEL, "%s/%s: missing, damaged or changed; copy the folder again",
                       folder, damaged);
    return !damaged ||
           lt_fail(error, LT_ERROR_MODEL,
                   "%s/%s: missing or damaged, and not fetched again (%s); run `lowtide model pull "
                   "%s` online",
                   folder, damaged, cause ? cause->message : "the hub was not asked", model->name);
}

static bool check_fetched(const lt_hub_model *model, const char *snapshot, GError **error)
{
    const char *other = lt_snapshot_find_damage(snapshot, model->files);
    if (other)
        return lt_fail(error, LT_ERROR_MODEL,
                       "%s: the hub's %s is not the one that this model was trained on", model->name, other);
    return check_folder(model, snapshot, error);
}

static char *fetch(lt_repository *self, GError **error)
{
    if (!find_commit(self, error))
        return NULL;
    g_autofree char *snapshot = lt_repository_snapshot(self);
    bool whole = lt_repository_fetch_all(self, error) && check_fetched(self->model, snapshot, error) &&
                 lt_repository_save_reference(self, error);
    return whole ? g_steal_pointer(&snapshot) : NULL;
}

static void explain_absence(const lt_repository *self, const char *cause, GError **error)
{
    lt_fail(error, LT_ERROR_NETWORK,
            "%s is not cached and cannot be fetched (%s); try again online, or run `lowtide model pull "
            "%s%s%s` on a connected machine and copy %s from its cache into %s, following links (cp -rL)",
            self->model->name, cause, self->model->name, self->model->revision ? " --revision " : "",
            self->model->revision ? self->model->revision : "", self->name, self->cache);
}

static void aim_at(lt_repository *self, const char *snapshot)
{
    g_strlcpy(self->commit, strrchr(snapshot, '/') + 1, sizeof self->commit);
    self->revision = self->commit;
}

/* From the same commit, so that scores stay as they were. Some mirrors serve it only as main. */
static bool mend(lt_repository *self, const char *snapshot, GError **error)
{
    lt_remote_file config;
    aim_at(self, snapshot);
    if (!lt_repository_describe(self, LT_HUB_CONFIG, &config, error))
        return false;
    if (config.status != LT_HTTP_OK)
        self->revision = "main";
    return lt_repository_fetch_all(self, error);
}

/* A snapshot that another program made may lack files that only Lowtide reads. */
static void complete_snapshot(lt_repository *self, const char *snapshot)
{
    aim_at(self, snapshot);
    g_autoptr(GError) cause = NULL;
    if (access(self->path, W_OK) == 0 && !lt_repository_fetch_unknown(self, &cause))
        lt_observer_warn(self->observer,
                         "%s: used as cached, since the hub could not be asked for its optional files (%s); "
                         "HF_HUB_OFFLINE=1 skips the asking",
                         self->model->name, cause->message);
}

static bool is_hub_word(const char *word)
{
    return *word && *word != '.' && *word != '-' && !strstr(word, "--") && !strstr(word, "..") &&
           word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-")] == '\0';
}

static bool is_hub_name(const char *name)
{
    g_auto(GStrv) words = g_strsplit(name, "/", 2);
    return words[0] && is_hub_word(words[0]) && (!words[1] || is_hub_word(words[1]));
}

/* "models/defualt" is a slip, and a folder's name may be private: it is not sent anywhere. */
static bool is_inside_folder(const char *name)
{
    g_autofree char *parent = g_path_get_dirname(name);
    return strchr(name, '/') && g_file_test(parent, G_FILE_TEST_IS_DIR);
}

static char *refuse_path(const char *name, GError **error)
{
    lt_fail(error, LT_ERROR_MODEL, "%s: %s", name,
            g_file_test(name, G_FILE_TEST_EXISTS) ? "is a file; name the folder that holds the model"
                                                  : "there is no such model folder");
    return NULL;
}

/* A snapshot of main with the pinned files is as good as the pinned commit. */
static char *find_cached(const lt_repository *self)
{
    char *snapshot = find_snapshot(self, self->model->revision ? self->model->revision : "main");
    if (snapshot || !self->model->sha256)
        return snapshot;
    g_autofree char *latest = find_snapshot(self, "main");
    return latest && !lt_snapshot_find_damage(latest, self->model->files) ? g_steal_pointer(&latest) : NULL;
}

static char *fetch_or_explain(lt_repository *self, GError **error)
{
    g_autoptr(GError) cause = NULL;
    char *snapshot = fetch(self, &cause);
    if (snapshot)
        return snapshot;
    if (!g_error_matches(cause, LT_ERROR, LT_ERROR_NETWORK))
        g_propagate_error(error, g_steal_pointer(&cause));
    else if ((snapshot = find_cached(self)))
        lt_observer_warn(self->observer, "%s: kept as cached (%s)", self->model->name, cause->message);
    else
        explain_absence(self, cause->message, error);
    return snapshot;
}

static char *resolve_name(lt_repository *self, GError **error)
{
    const lt_hub_model *model = self->model;
    bool online = model->use != LT_HUB_CACHE_ONLY && !lt_hub_is_offline();
    g_autofree char *snapshot = find_cached(self);
    if (snapshot && lt_snapshot_find_damage(snapshot, model->files)) {
        g_autoptr(GError) cause = NULL;
        const char *asked = self->revision;
        if (online)
            mend(self, snapshot, &cause);
        self->revision = asked;
        if (!check_sound(model, snapshot, cause, error))
            return NULL;
    }
    if (snapshot && online && model->use == LT_HUB_REFRESH)
        return fetch_or_explain(self, error);
    if (snapshot && online)
        complete_snapshot(self, snapshot);
    if (snapshot)
        return g_steal_pointer(&snapshot);
    if (!model->revision && (is_inside_folder(model->name) || g_file_test(model->name, G_FILE_TEST_EXISTS)))
        return refuse_path(model->name, error);
    if (online)
        return fetch_or_explain(self, error);
    if (model->use == LT_HUB_CACHE_ONLY)
        lt_fail(error, LT_ERROR_MODEL, "%s: is no folder, and not cached; `lowtide model pull %s` fetches it",
                model->name, model->name);
    else
        explain_absence(self, "HF_HUB_OFFLINE is set", error);
    return NULL;
}

char *lt_hub_resolve(const lt_hub_model *model, const lt_observer *observer, GError **error)
{
    if (g_file_test(model->name, G_FILE_TEST_IS_DIR))
        return check_folder(model, model->name, error) && check_sound(model, model->name, NULL, error)
                   ? g_strdup(model->name)
                   : NULL;
    if (!is_hub_name(model->name))
        return refuse_path(model->name, error);
    if (model->revision && !is_hub_word(model->revision)) {
        lt_fail(error, LT_ERROR_MODEL, "%s: its revision is not a commit, branch or tag", model->name);
        return NULL;
    }
    g_auto(lt_repository) self;
    lt_repository_init(&self, model, observer);
    return resolve_name(&self, error);
}

static void list_snapshots(const char *cache, const char *repository_name, lt_hub_visitor visit, void *data)
{
    g_auto(GStrv) words = g_strsplit(repository_name + strlen(LT_REPOSITORY_PREFIX), "--", 0);
    g_autofree char *name = g_strjoinv("/", words);
    g_autofree char *snapshots = g_build_filename(cache, repository_name, "snapshots", NULL);
    g_autoptr(GDir) commits = g_dir_open(snapshots, 0, NULL);
    for (const char *commit; commits && (commit = g_dir_read_name(commits));) {
        g_autofree char *snapshot = g_build_filename(snapshots, commit, NULL);
        if (!lt_snapshot_missing_part(snapshot))
            visit(data, name, snapshot);
    }
}

void lt_hub_list(lt_hub_visitor visit, void *data)
{
    g_autofree char *cache = lt_hub_cache_path();
    g_autoptr(GDir) repositories = g_dir_open(cache, 0, NULL);
    for (const char *name; repositories && (name = g_dir_read_name(repositories));)
        if (g_str_has_prefix(name, LT_REPOSITORY_PREFIX))
            list_snapshots(cache, name, visit, data);
}
