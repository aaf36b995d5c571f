#include "train/provenance.h"

#include "base/array.h"
#include "io/walk.h"
#include "model/checksum.h"
#include "model/folder.h"

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *hash_folder(const char *folder, GError **error)
{
    g_auto(GStrv) paths = lt_files_under(folder, error);
    if (!paths)
        return NULL;
    qsort(paths, g_strv_length(paths), sizeof(char *), compare_paths);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (char **path = paths; *path; path++) {
        const char *inner = *path + strlen(folder);
        g_autofree char *hash = lt_file_hash(*path, LT_SHA256_DIGITS, error);
        if (!hash)
            return NULL;
        g_string_append_printf(lines, "%s  %s\n", hash, inner + strspn(inner, "/"));
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, lines->str, -1);
}

static bool add_file(GArray *files, lt_file_role role, const char *name, const char *path, GError **error)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR),
         is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    char *hash = is_folder ? hash_folder(path, error)
                 : is_file ? lt_file_hash(path, LT_SHA256_DIGITS, error)
                           : NULL;
    lt_used_file file = {.role = role, .name = g_utf8_make_valid(name, -1), .sha256 = hash};
    g_array_append_val(files, file);
    return hash || !(is_folder || is_file);
}

static bool add_files(GArray *files, lt_file_role role, char *const *paths, GError **error)
{
    for (; paths && *paths; paths++)
        if (!add_file(files, role, *paths, *paths, error))
            return false;
    return true;
}

static char *quote_words(char *const *words)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (; *words; words++) {
        bool is_plain =
            **words && !(*words)[strspn(*words, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=.,/:+")];
        g_autofree char *quoted = g_shell_quote(*words);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", is_plain ? *words : quoted);
    }
    return g_utf8_make_valid(line->str, -1);
}

lt_provenance *lt_provenance_new(const lt_evaluation_request *request, char *const *models, char *const *runs,
                                 char *const *arguments, GError **error)
{
    GArray *files = lt_array_new(sizeof(lt_used_file), NULL);
    g_autoptr(lt_provenance) provenance = g_new(lt_provenance, 1);
    *provenance = (lt_provenance){.seed = request->seed, .arguments = quote_words(arguments), .files = files};
    for (; models && *models; models++) {
        g_autofree char *folder = lt_folder_locate(*models);
        if (!add_file(files, LT_FILE_MODEL, *models, folder, error))
            return NULL;
    }
    bool is_whole = add_files(files, LT_FILE_RUN, runs, error) &&
                    add_file(files, LT_FILE_TRUTH, request->truth, request->truth, error) &&
                    add_files(files, LT_FILE_DATA, request->data, error);
    return is_whole ? g_steal_pointer(&provenance) : NULL;
}

void lt_provenance_free(lt_provenance *provenance)
{
    LT_FOR_EACH (const lt_used_file, file, provenance->files) {
        g_free(file->name);
        g_free(file->sha256);
    }
    g_array_unref(provenance->files);
    g_free(provenance->arguments);
    g_free(provenance);
}
