/* Where Lowtide's own files are. */
#pragma once

/* A file that ships with Lowtide, such as "models/default". It lies in the nearest share/lowtide above the
 * running program or library, so an installation can be moved. */
char *lt_data_path(const char *name);

/* A file that Lowtide can make again: under LOWTIDE_CACHE, or else lowtide in the user's cache folder. */
char *lt_cache_path(const char *name);
