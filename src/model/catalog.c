#include "model/catalog.h"

#include "base/file.h"
#include "model/folder.h"
#include "model/hub.h"
#include "model/snapshot.h"

static lt_catalog_entry *new_entry(const char *name, const char *kind, const char *folder,
                                   const char *weights_name)
{
    g_autofree char *weights = g_build_filename(folder, weights_name, NULL);
    lt_catalog_entry entry = {.name = g_strdup(name),
                              .kind = g_strdup(kind),
                              .revision = lt_snapshot_commit(folder),
                              .path = g_strdup(folder),
                              .weights_bytes = lt_file_size(weights),
                              .ready = LT_UNKNOWN};
    return g_memdup2(&entry, sizeof entry);
}

void lt_catalog_entry_free(lt_catalog_entry *entry)
{
    char *texts[] = {entry->name, entry->kind, entry->revision, entry->path, entry->sha256, entry->base_path};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    json_object_put(entry->config);
    g_free(entry);
}

static lt_json *load_checkpoint_config(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "config.json", NULL);
    return lt_json_load(path, error);
}

static lt_catalog_entry *checkpoint_entry(const char *name, const char *folder, const lt_json *config)
{
    return new_entry(name, lt_json_get_string(config, "model_type", NULL), folder, "model.safetensors");
}

static lt_catalog_entry *folder_entry(const char *name, const char *path, const lt_json *config)
{
    return new_entry(name ? name : "default", lt_json_get_string(config, "kind", NULL), path,
                     "weights.safetensors");
}

static void add_snapshot(void *entries, const char *name, const char *folder)
{
    g_autoptr(lt_json) config = load_checkpoint_config(folder, NULL);
    g_ptr_array_add(entries, checkpoint_entry(name, folder, config));
}

static int compare_paths(const void *one, const void *other)
{
    return g_ascii_strcasecmp((*(lt_catalog_entry *const *)one)->path,
                              (*(lt_catalog_entry *const *)other)->path);
}

GPtrArray *lt_catalog_list(void)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)lt_catalog_entry_free);
    lt_hub_list(add_snapshot, entries);
    g_ptr_array_sort(entries, compare_paths);
    g_autofree char *path = lt_folder_locate(NULL);
    g_autoptr(lt_json) config = lt_folder_read_config(path, NULL);
    if (config)
        g_ptr_array_insert(entries, 0, folder_entry(NULL, path, config));
    return entries;
}

static lt_catalog_entry *describe_checkpoint(const lt_hub_model *model, const lt_observer *observer,
                                             GError **error)
{
    g_autofree char *folder = lt_hub_resolve(model, observer, error);
    g_autoptr(lt_json) config = folder ? load_checkpoint_config(folder, error) : NULL;
    g_autofree char *sha256 = config ? lt_hub_weights_sha256(folder, error) : NULL;
    if (!sha256)
        return NULL;
    lt_catalog_entry *entry = checkpoint_entry(model->name, folder, config);
    entry->sha256 = g_steal_pointer(&sha256);
    entry->config = model->use == LT_HUB_REFRESH ? NULL : g_steal_pointer(&config);
    return entry;
}

/* Its name is NULL when the model is whole by itself. */
static lt_hub_model base_of(const lt_json *config, lt_hub_use use)
{
    lt_json *base =
        lt_json_get_bool(config, "needs_base", true) ? lt_json_get(config, "base", json_type_object) : NULL;
    return base ? lt_hub_read_pin(base, use) : (lt_hub_model){0};
}

static bool is_model_folder(const char *name, const char *path)
{
    return g_strcmp0(name, path) != 0 || lt_folder_exists(path);
}

lt_catalog_entry *lt_catalog_info(const char *name, GError **error)
{
    g_autofree char *path = lt_folder_locate(name);
    if (!is_model_folder(name, path))
        return describe_checkpoint(&(lt_hub_model){name, .use = LT_HUB_CACHE_ONLY}, NULL, error);
    g_autoptr(lt_folder) folder = lt_folder_open(path, NULL, error);
    if (!folder)
        return NULL;
    lt_catalog_entry *entry = folder_entry(name, path, folder->config);
    lt_hub_model base = base_of(folder->config, LT_HUB_CACHE_ONLY);
    entry->base_path = base.name ? lt_hub_resolve(&base, NULL, NULL) : NULL;
    entry->ready = !base.name || entry->base_path ? LT_YES : LT_NO;
    entry->config = json_object_get(folder->config);
    return entry;
}

lt_catalog_entry *lt_catalog_pull(const char *name, const char *revision, const lt_observer *observer,
                                  GError **error)
{
    g_autofree char *path = lt_folder_locate(name);
    if (!is_model_folder(name, path))
        return describe_checkpoint(&(lt_hub_model){name, revision, .use = LT_HUB_REFRESH}, observer, error);
    if (revision) {
        lt_fail(error, LT_ERROR_USAGE, "a revision goes with a hub name: a model folder pins its own base");
        return NULL;
    }
    g_autoptr(lt_json) config = lt_folder_read_config(path, error);
    if (!config)
        return NULL;
    lt_hub_model base = base_of(config, LT_HUB_REFRESH);
    return base.name ? describe_checkpoint(&base, observer, error) : folder_entry(name, path, config);
}
