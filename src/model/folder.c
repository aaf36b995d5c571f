/* A save writes every file into a staging folder, renames that folder to mark it complete, and then moves the
 * files into place. Whoever finds a complete staging folder finishes the moves, so the one rename decides
 * between the old model and the new. A lock on the folder keeps readers and writers apart. */
#include "model/folder.h"

#include "base/file.h"
#include "base/paths.h"
#include "model/checksum.h"

#include <fcntl.h>
#include <json_visit.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define CONFIG "lowtide.json"
#define WEIGHTS "weights.safetensors"
#define CHECKSUMS "further_checksums"
#define DEPENDENCY_FOLDER "symptom-model"
#define HOLDS_DEPENDENCY "holds_symptom_model"
#define STAGING ".lowtide-saving"
#define STAGED ".lowtide-saved"
enum { CHECKSUM_DIGITS = 16 };

char *lt_folder_locate(const char *name)
{
    return !name || g_str_equal(name, "default") ? lt_data_path("models/default") : g_strdup(name);
}

bool lt_folder_exists(const char *path)
{
    return lt_file_exists(path, CONFIG) || lt_file_exists(path, STAGED "/" CONFIG);
}

/* The old model's further files would be mistaken for the new one's. */
static void remove_old_files(const char *path)
{
    g_autofree char *config_path = g_build_filename(path, CONFIG, NULL);
    g_autoptr(lt_json) config = lt_json_load(config_path, NULL);
    lt_json *names = lt_json_get(config, "further_files", json_type_array);
    for (size_t i = 0; i < lt_json_length(names); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(names, i));
        if (!name || strchr(name, '/'))
            continue;
        g_autofree char *file = g_build_filename(path, name, NULL);
        unlink(file);
    }
    g_autofree char *dependency = g_build_filename(path, DEPENDENCY_FOLDER, NULL);
    if (lt_json_get_bool(config, HOLDS_DEPENDENCY, false))
        lt_file_remove_tree(dependency);
}

static bool move(const char *from_folder, const char *to_folder, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(from_folder, name, NULL);
    g_autofree char *to = g_build_filename(to_folder, name, NULL);
    return rename(from, to) == 0 || lt_fail_errno(error, to);
}

static bool finish_save(const char *path, GError **error)
{
    g_autofree char *staged = g_build_filename(path, STAGED, NULL);
    g_autoptr(GDir) entries = g_dir_open(staged, 0, NULL);
    if (!entries)
        return true;
    /* The config moves first: while it waits, no new file is in place that the removal could hit. */
    if (lt_file_exists(staged, CONFIG)) {
        remove_old_files(path);
        if (!move(staged, path, CONFIG, error))
            return false;
    }
    for (const char *name; (name = g_dir_read_name(entries));)
        if (lt_file_exists(staged, name) && !move(staged, path, name, error))
            return false;
    rmdir(staged);
    return true;
}

/* Names and labels reach the output, which is UTF-8 even if the config was saved as something else. Paths and
 * vocabularies are only looked up, so their bytes must stay. */
static int mend_text(lt_json *value, G_GNUC_UNUSED int flags, G_GNUC_UNUSED lt_json *parent, const char *key,
                     G_GNUC_UNUSED size_t *index, G_GNUC_UNUSED void *data)
{
    static const char *const vocabularies[] = {"words", "terms", "vocabulary", NULL};
    const char *text = json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
    if (!(key && g_strv_contains(vocabularies, key)) && !g_utf8_validate(text, -1, NULL) &&
        !g_file_test(text, G_FILE_TEST_EXISTS)) {
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        json_object_set_string(value, valid);
    }
    return JSON_C_VISIT_RETURN_CONTINUE;
}

static bool is_model_part(const char *path)
{
    static const char *const parts[] = {CONFIG,    "*config.json",   "*.safetensors",
                                        "*.model", "tokenizer.json", "*tokens*.json",
                                        "vocab.*", "merges.txt",     "modules.json"};
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    bool is_named_so = false;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        is_named_so |= g_pattern_match_simple(parts[i], name);
    return g_pattern_match_simple("*/models--*/blobs", folder) ||
           (is_named_so && (lt_folder_exists(folder) || lt_file_exists(folder, "config.json")));
}

bool lt_folder_owns_file(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return real && g_file_test(real, G_FILE_TEST_IS_REGULAR) && is_model_part(real);
}

lt_json *lt_folder_read_config(const char *path, GError **error)
{
    if (!lt_folder_exists(path)) {
        lt_fail(error, LT_ERROR_MODEL, "%s: %s", path,
                g_file_test(path, G_FILE_TEST_EXISTS) ? "not a Lowtide model folder: it has no " CONFIG
                                                      : "there is no such model folder");
        return NULL;
    }
    g_autofree char *config_path =
        g_build_filename(path, lt_file_exists(path, STAGED "/" CONFIG) ? STAGED : "", CONFIG, NULL);
    g_autoptr(lt_json) config = lt_json_load(config_path, error);
    if (!config)
        return NULL;
    json_c_visit(config, 0, mend_text, NULL);
    int64_t version = lt_json_get_int(config, "format_version", 0);
    if (version > LT_FOLDER_VERSION)
        lt_fail(error, LT_ERROR_MODEL, "%s: format %" G_GINT64_FORMAT " is newer than %d; upgrade Lowtide",
                config_path, version, LT_FOLDER_VERSION);
    else if (version < 1 || !lt_json_get_string(config, "kind", NULL))
        lt_fail(error, LT_ERROR_MODEL, "%s: damaged: it lacks format_version or kind", config_path);
    else
        return g_steal_pointer(&config);
    return NULL;
}

static bool fail_checksum(const char *path, const char *subject, GError **error)
{
    return lt_fail(error, LT_ERROR_MODEL,
                   "%s: %s checksum is not the one in " CONFIG "; copy or train the model again", path,
                   subject);
}

static bool open_weights(lt_folder *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, WEIGHTS, NULL);
    folder->weights = lt_tensors_open(path, error);
    g_autofree char *checksum = folder->weights ? lt_file_xxh3(path, error) : NULL;
    if (!checksum)
        return false;
    return g_str_equal(checksum, lt_json_get_string(folder->config, "weights_checksum", "")) ||
           fail_checksum(path, "the weights are damaged: their", error);
}

/* They are text, whose line ends Git may change on its way to Windows. */
static char *checksum_of_text(GBytes *bytes)
{
    size_t size;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autofree char *plain = g_malloc(size + 1);
    size_t n_kept = 0;
    for (size_t i = 0; i < size; i++) {
        plain[n_kept] = text[i];
        n_kept += text[i] != '\r';
    }
    return g_strdup_printf("%016jx", (uintmax_t)XXH3_64bits(plain, n_kept));
}

/* Half a vocabulary, or a tokenizer without its settings, would load and give other scores. JSON that is cut
 * off fails by itself, and may be edited, so it has no checksum. */
static bool check_further_file(const lt_folder *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    if (!lt_file_exists(folder->path, name))
        return lt_fail(error, LT_ERROR_MODEL, "%s: the model needs this file; copy the whole folder again",
                       path);
    const char *wanted = lt_json_get_string(json_object_object_get(folder->config, CHECKSUMS), name, NULL);
    if (!wanted)
        return true;
    g_autoptr(GBytes) bytes = lt_file_map(path, error);
    g_autofree char *found = bytes ? checksum_of_text(bytes) : NULL;
    return found && (g_str_equal(found, wanted) || fail_checksum(path, "the file is damaged: its", error));
}

static bool check_further_files(const lt_folder *folder, GError **error)
{
    lt_json *names = lt_json_get(folder->config, "further_files", json_type_array);
    for (size_t i = 0; i < lt_json_length(names); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(names, i));
        if (name && !check_further_file(folder, name, error))
            return false;
    }
    return true;
}

lt_folder *lt_folder_open(const char *path, const char *kind, GError **error)
{
    g_auto(lt_lock) lock = lt_lock_take(path, false);
    if (!finish_save(path, error))
        return NULL;
    g_autoptr(lt_folder) folder = g_new0(lt_folder, 1);
    folder->path = g_strdup(path);
    folder->config = lt_folder_read_config(path, error);
    if (!folder->config)
        return NULL;
    folder->kind = lt_json_get_string(folder->config, "kind", NULL);
    if (kind && !g_str_equal(kind, folder->kind)) {
        lt_fail(error, LT_ERROR_MODEL, "%s: the model is of kind `%s`, and this job needs kind `%s`", path,
                folder->kind, kind);
        return NULL;
    }
    return open_weights(folder, error) && check_further_files(folder, error) ? g_steal_pointer(&folder)
                                                                             : NULL;
}

char *lt_folder_find_dependency(const lt_folder *folder, const char *checksum)
{
    if (lt_json_get_bool(folder->config, HOLDS_DEPENDENCY, false))
        return g_build_filename(folder->path, DEPENDENCY_FOLDER, NULL);
    if (!lt_is_hex(checksum, CHECKSUM_DIGITS))
        return NULL;
    g_autofree char *relative = g_build_filename("models/retired", checksum, NULL),
                    *path = lt_data_path(relative);
    return lt_folder_exists(path) ? g_steal_pointer(&path) : NULL;
}

void lt_folder_free(lt_folder *folder)
{
    if (!folder)
        return;
    lt_tensors_free(folder->weights);
    json_object_put(folder->config);
    g_free(folder->path);
    g_free(folder);
}

static bool is_empty(const char *path)
{
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (!g_str_equal(name, STAGING))
            return false;
    return true;
}

bool lt_folder_check_target(const char *path, GError **error)
{
    if (!*path)
        return lt_fail(error, LT_ERROR_USAGE, "the model folder's name is empty");
    g_autofree char *nearest = g_canonicalize_filename(path, NULL);
    while (!g_file_test(nearest, G_FILE_TEST_EXISTS)) {
        g_autofree char *missing = nearest;
        nearest = g_path_get_dirname(missing);
    }
    if (!g_file_test(nearest, G_FILE_TEST_IS_DIR))
        return lt_fail(error, LT_ERROR_IO, "%s: is a file, where the model needs a folder", nearest);
    if (access(nearest, W_OK | X_OK) != 0)
        return lt_fail_errno(error, nearest);
    return lt_folder_exists(path) || is_empty(path) ||
           lt_fail(error, LT_ERROR_IO,
                   "%s: holds other files and no Lowtide model; name a new or empty folder", path);
}

static bool stage_files(const char *staging, lt_json *config, GHashTable *files, GError **error)
{
    json_object_object_del(config, "further_files");
    json_object_object_del(config, CHECKSUMS);
    if (!files || g_hash_table_size(files) == 0)
        return true;
    lt_json *listed = lt_json_set_array(config, "further_files"),
            *checksums = lt_json_set_object(config, CHECKSUMS);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        g_assert(!strchr(name->data, '/'));
        g_autofree char *path = g_build_filename(staging, name->data, NULL);
        GBytes *bytes = g_hash_table_lookup(files, name->data);
        if (!lt_file_save(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error))
            return false;
        json_object_array_add(listed, json_object_new_string(name->data));
        if (g_str_has_suffix(name->data, ".json"))
            continue;
        g_autofree char *checksum = checksum_of_text(bytes);
        lt_json_set_string(checksums, name->data, checksum);
    }
    return true;
}

static bool write_config(const char *folder, lt_json *config, GError **error)
{
    g_autofree char *path = g_build_filename(folder, CONFIG, NULL);
    g_autofree char *text = g_strconcat(lt_json_pretty(config), "\n", NULL);
    return lt_file_save(path, text, strlen(text), error);
}

static bool copy_file(const char *from_folder, const char *to_folder, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(from_folder, name, NULL),
                    *to = g_build_filename(to_folder, name, NULL);
    g_autoptr(GBytes) bytes = lt_file_map(from, error);
    return bytes && lt_file_save(to, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

/* The model's own files, and none that the user keeps beside them. */
static bool stage_dependency(const char *staging, const char *source, GError **error)
{
    g_autofree char *copy = g_build_filename(staging, DEPENDENCY_FOLDER, NULL);
    if (mkdir(copy, 0777) != 0)
        return lt_fail_errno(error, copy);
    g_autoptr(lt_json) config = lt_folder_read_config(source, error);
    bool copied = config && copy_file(source, copy, CONFIG, error) && copy_file(source, copy, WEIGHTS, error);
    const lt_json *names = lt_json_get(config, "further_files", json_type_array);
    for (size_t i = 0; copied && i < lt_json_length(names); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(names, i));
        copied = !name || strchr(name, '/') || copy_file(source, copy, name, error);
    }
    return copied;
}

typedef struct {
    const lt_tensors *weights;
    GHashTable *files;      /* or NULL */
    const char *dependency; /* or NULL */
    bool is_public;
} contents;

/* Each staged file gets the access of the one that it replaces, or else of the old model's config. With no
 * old model it is the owner's alone, unless `is_public`. */
static void set_access(const char *staging, const char *path, const char *old_config, bool is_public)
{
    g_autoptr(GDir) entries = g_dir_open(staging, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *staged = g_build_filename(staging, name, NULL),
                        *old = g_build_filename(path, name, NULL);
        bool is_folder = g_file_test(staged, G_FILE_TEST_IS_DIR);
        int descriptor = open(staged, O_RDONLY | O_CLOEXEC);
        if (!is_public && !is_folder)
            fchmod(descriptor, 0600);
        lt_file_copy_access(is_folder || g_file_test(old, G_FILE_TEST_EXISTS) ? old : old_config, descriptor);
        close(descriptor);
        if (is_folder)
            set_access(staged, old, old_config, is_public);
    }
}

static bool stage(const char *staging, lt_json *config, const contents *parts, GError **error)
{
    if (mkdir(staging, 0700) != 0)
        return lt_fail_errno(error, staging);
    if (parts->dependency && !stage_dependency(staging, parts->dependency, error))
        return false;
    g_autofree char *weights_path = g_build_filename(staging, WEIGHTS, NULL);
    if (!lt_tensors_save(parts->weights, weights_path, error) ||
        !stage_files(staging, config, parts->files, error))
        return false;
    g_autofree char *checksum = lt_file_xxh3(weights_path, error);
    if (!checksum)
        return false;
    lt_json_set_string(config, "weights_checksum", checksum);
    return write_config(staging, config, error);
}

static bool check_room_for_dependency(const char *path, GError **error)
{
    g_autoptr(lt_json) old = lt_folder_read_config(path, NULL);
    return !lt_file_exists(path, DEPENDENCY_FOLDER) || lt_json_get_bool(old, HOLDS_DEPENDENCY, false) ||
           lt_fail(error, LT_ERROR_IO,
                   "%s/" DEPENDENCY_FOLDER
                   ": the model needs this name; move it away, or name another folder",
                   path);
}

static bool save(const char *path, const char *kind, lt_json *config, const contents *parts, GError **error)
{
    if (!lt_folder_check_target(path, error))
        return false;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL), *parent = g_path_get_dirname(absolute);
    if (g_mkdir_with_parents(parent, 0777) != 0 ||
        g_mkdir_with_parents(path, parts->is_public ? 0777 : 0700) != 0)
        return lt_fail_errno(error, path);
    g_auto(lt_lock) lock = lt_lock_take(path, false);
    if (!finish_save(path, error) || (parts->dependency && !check_room_for_dependency(path, error)))
        return false;
    g_autofree char *staging = g_build_filename(path, STAGING, NULL);
    g_autofree char *staged = g_build_filename(path, STAGED, NULL);
    lt_file_remove_tree(staging);
    lt_json_set_int(config, "format_version", LT_FOLDER_VERSION);
    lt_json_set_string(config, "kind", kind);
    g_autofree char *old_config = g_build_filename(path, CONFIG, NULL);
    bool complete = stage(staging, config, parts, error);
    set_access(staging, path, old_config, parts->is_public);
    complete = complete && (rename(staging, staged) == 0 || lt_fail_errno(error, staged));
    lt_file_remove_tree(staging);
    return complete && finish_save(path, error);
}

bool lt_folder_save(const char *path, const char *kind, lt_json *config, const lt_tensors *weights,
                    GHashTable *files, GError **error)
{
    return save(path, kind, config, &(contents){.weights = weights, .files = files}, error);
}

bool lt_folder_save_public(const char *path, const char *kind, lt_json *config, const lt_tensors *weights,
                           GHashTable *files, GError **error)
{
    return save(path, kind, config, &(contents){.weights = weights, .files = files, .is_public = true},
                error);
}

bool lt_folder_save_dependent(const char *path, const char *kind, lt_json *config, const lt_tensors *weights,
                              const char *symptom_model, GError **error)
{
    if (symptom_model)
        lt_json_set_bool(config, HOLDS_DEPENDENCY, true);
    return save(path, kind, config, &(contents){.weights = weights, .dependency = symptom_model}, error);
}

bool lt_folder_save_config(const char *path, lt_json *config, GError **error)
{
    g_auto(lt_lock) lock = lt_lock_take(path, false);
    g_autoptr(lt_json) saved = finish_save(path, error) ? lt_folder_read_config(path, error) : NULL;
    if (!saved)
        return false;
    if (!g_str_equal(lt_json_get_string(saved, "weights_checksum", ""),
                     lt_json_get_string(config, "weights_checksum", "")))
        return lt_fail(error, LT_ERROR_IO, "%s: another run has replaced the model", path);
    return write_config(path, config, error);
}
