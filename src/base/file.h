/* Files that are read whole, and files that appear whole or not at all. */
#pragma once

#include "base/error.h"

#include <stdio.h>

/* Maps a file read-only. */
GBytes *lt_file_map(const char *path, GError **error);

/* A file being written under a temporary name beside its path. Freed without a commit, it leaves nothing. */
typedef struct lt_draft lt_draft;

lt_draft *lt_draft_open(const char *path, GError **error);
/* Writes to the stream need no checks of their own: the commit reports any that failed. */
FILE *lt_draft_stream(lt_draft *draft);
/* Flushes to disk and renames into place. */
bool lt_draft_commit(lt_draft *draft, GError **error);
void lt_draft_free(lt_draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_draft, lt_draft_free)

/* Writes a whole file through a draft. */
bool lt_file_save(const char *path, const void *data, size_t size, GError **error);

/* Removes a file, or a folder with all that it holds. Links are not followed. */
void lt_file_remove_tree(const char *path);
