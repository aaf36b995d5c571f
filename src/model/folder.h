/* The one model-folder format: lowtide.json (`format_version`, `kind`, `weights_checksum`, and the kind's own
 * members) beside weights.safetensors. */
#pragma once

#include "base/json.h"
#include "model/tensors.h"

enum { LT_FOLDER_VERSION = 1 };

typedef struct {
    char *path;
    const char *kind;
    lt_json *config;
    lt_tensors *weights;
} lt_folder;

/* The default model's folder for NULL or "default"; else a copy of the name. */
char *lt_folder_locate(const char *name);

/* Whether the path holds a lowtide.json. */
bool lt_folder_exists(const char *path);

/* Whether a file is, or links to, a part of some model: of a folder, a checkpoint or the hub's cache. */
bool lt_folder_owns_file(const char *path);

/* The config alone, with its version checked. */
lt_json *lt_folder_read_config(const char *path, GError **error);

/* Refuses a newer format, damaged or missing files and, unless `kind` is NULL, another kind. */
lt_folder *lt_folder_open(const char *path, const char *kind, GError **error);
void lt_folder_free(lt_folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_folder, lt_folder_free)

/* Whether a save would be allowed and possible: ask before training. Only an empty folder or a model folder
 * is ever replaced. */
bool lt_folder_check_target(const char *path, GError **error);

/* Adds the common members to `config` and writes the folder. `files` (may be NULL) maps the names of further
 * files (without slashes) to their GBytes. A kill at any moment leaves the old model or the new one, whole;
 * other files that the user keeps in the folder stay. A model may hold words of its training text, so a new
 * one is readable by its owner alone. One that replaces another keeps that one's permissions. */
bool lt_folder_save(const char *path, const char *kind, lt_json *config, const lt_tensors *weights,
                    GHashTable *files, GError **error);

/* Likewise for a model that holds none of the user's words: the umask decides who may read it. */
bool lt_folder_save_public(const char *path, const char *kind, lt_json *config, const lt_tensors *weights,
                           GHashTable *files, GError **error);

/* Like lt_folder_save, for a model that stands on a symptom model. That model's folder, unless it is NULL, is
 * copied into a subfolder, so that the results stay the same whatever becomes of the original. The config
 * says so. */
bool lt_folder_save_dependent(const char *path, const char *kind, lt_json *config, const lt_tensors *weights,
                              const char *symptom_model, GError **error);
/* The path of that copy. Versions before 0.3 made none, so for their folders it is the retired default whose
 * weights have this checksum. NULL if there is neither; `checksum` may be NULL too. */
char *lt_folder_find_dependency(const lt_folder *folder, const char *checksum);

/* Replaces the config of a folder that was just saved with it, once there is more to say, such as scores. */
bool lt_folder_save_config(const char *path, lt_json *config, GError **error);
