/* Files that are read whole, and files that appear whole or not at all. */
#pragma once

#include "base/error.h"

#include <stdio.h>

/* Maps a file read-only. */
GBytes *lt_file_map(const char *path, GError **error);

/* Whether a folder holds `name`, with links followed. */
bool lt_file_exists(const char *folder, const char *name);
/* A small text file without the white space around it; NULL when it cannot be read. */
char *lt_file_read_trimmed(const char *path);
/* In bytes; 0 for a missing file. */
size_t lt_file_size(const char *path);

/* An exclusive lock on a file or folder, which ends with the process at the latest. Taking it waits for the
 * holder. Where the path or its file system allows no lock, the work goes on without one. */
typedef int lt_lock;
lt_lock lt_lock_take(const char *path, bool create);
void lt_lock_release(lt_lock lock);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(lt_lock, lt_lock_release, -1)

/* A pipe, a device, or a file that the shell has opened for the program, as behind /dev/stdout. It is only
 * added to, and never emptied or replaced. */
bool lt_file_is_stream(const char *path);
/* For writing; -1 with errno set. */
int lt_file_open_stream(const char *path);

/* Lets those at an open file who may get at `path`, if that exists, and nobody else. */
void lt_file_copy_access(const char *path, int descriptor);

/* A file being written beside its path. Freed without a commit, it leaves nothing. It takes the place and the
 * permissions of the file that the path leads to; a stream is written directly. */
typedef struct lt_draft lt_draft;

lt_draft *lt_draft_open(const char *path, GError **error);
/* Whether one could be opened, and the file is not write-protected: finds a wrong path before the work. */
bool lt_draft_check(const char *path, GError **error);
/* Writes to the stream need no checks of their own: the commit reports any that failed. */
FILE *lt_draft_stream(lt_draft *draft);
/* Whether all writes so far went through: a long job asks, so as not to go on in vain. */
bool lt_draft_is_sound(const lt_draft *draft, GError **error);
/* Flushes to disk and renames into place. */
bool lt_draft_commit(lt_draft *draft, GError **error);
void lt_draft_free(lt_draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_draft, lt_draft_free)

/* Writes a whole file through a draft. */
bool lt_file_save(const char *path, const void *data, size_t size, GError **error);

/* A file in TMPDIR that only its owner can read and that has no name; -1 on an error. */
int lt_temporary_open(GError **error);
/* The error for a read or write of one that has just failed. */
bool lt_fail_temporary(GError **error);

/* Removes a file, or a folder with all that it holds. Links are not followed. */
void lt_file_remove_tree(const char *path);
