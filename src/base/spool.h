/* Groups byte strings by key, in memory that grows only with the number of keys. Past a limit they go to a
 * file in TMPDIR that only its owner can read and that has no name, so it is gone when the process ends. */
#pragma once

#include "base/error.h"

typedef struct lt_spool lt_spool;

/* `memory_bytes` of entries are held before the file is made; 0 is 64 MiB. */
lt_spool *lt_spool_new(size_t memory_bytes);
void lt_spool_free(lt_spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_spool, lt_spool_free)

/* The number of a key's group, which is made if it is new. Groups count from 0 in order of appearance. */
size_t lt_spool_group(lt_spool *spool, const char *key);
bool lt_spool_add(lt_spool *spool, size_t group, const void *data, size_t size, GError **error);

size_t lt_spool_n_groups(const lt_spool *spool);
const char *lt_spool_key(const lt_spool *spool, size_t group);
/* A group's entries as GBytes, in the order added. */
GPtrArray *lt_spool_read(const lt_spool *spool, size_t group, GError **error);
