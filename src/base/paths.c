#include "base/paths.h"

#include <dlfcn.h>
#include <glib.h>
#include <link.h>

/* The shared library that holds this code, or the program when it is linked in. */
static char *own_file(void)
{
    static const char marker = 0;
    Dl_info info;
    struct link_map *object = NULL;
    dladdr1(&marker, &info, (void **)&object, RTLD_DL_LINKMAP);
    return realpath(object && object->l_name[0] ? object->l_name : "/proc/self/exe", NULL);
}

char *lt_data_path(const char *name)
{
    g_autofree char *folder = own_file();
    for (char *slash; folder && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        g_autofree char *data = g_strconcat(folder, "/share/lowtide", NULL);
        if (g_file_test(data, G_FILE_TEST_IS_DIR))
            return g_build_filename(data, name, NULL);
    }
    return g_build_filename("/usr/share/lowtide", name, NULL);
}

char *lt_cache_path(const char *name)
{
    const char *folder = g_getenv("LOWTIDE_CACHE");
    return folder && *folder ? g_build_filename(folder, name, NULL)
                             : g_build_filename(g_get_user_cache_dir(), "lowtide", name, NULL);
}
