/* A file that lies on disk, in an archive or in memory. */
#pragma once

#include "io/stream.h"

typedef struct {
    char *path;
    char *member;  /* NULL on disk */
    char *name;    /* for messages; valid UTF-8 */
    GBytes *bytes; /* in memory, where it has no path */
} lt_file_ref;

/* A path, or "-", that is borrowed for one call. Its name is the path as it is. */
#define LT_FILE_AT(where) (&(lt_file_ref){.path = (char *)(where), .name = (char *)lt_source_name(where)})

lt_file_ref *lt_file_ref_new(const char *path, const char *member);
lt_file_ref *lt_file_ref_of_bytes(GBytes *bytes, const char *name);
/* Takes NULL. */
lt_file_ref *lt_file_ref_copy(const lt_file_ref *ref);
void lt_file_ref_free(lt_file_ref *ref);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_file_ref, lt_file_ref_free)

lt_source *lt_file_ref_open(const lt_file_ref *ref, GError **error);
lt_stream *lt_file_ref_stream(const lt_file_ref *ref, const char *encoding, GError **error);
/* A descriptor of a temporary copy that has no name, for a reader that must seek; -1 on an error. */
int lt_file_ref_spool(const lt_file_ref *ref, GError **error);
int lt_source_spool(lt_source *source, const char *name, GError **error);
