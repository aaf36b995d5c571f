/* Checksums of files, in hexadecimal. Files are read in blocks, so their size costs no memory. */
#pragma once

#include "base/error.h"

/* A hash is known by its length: SHA-256, or the name that Git gives to a file's contents. */
enum { LT_SHA256_DIGITS = 64, LT_GIT_DIGITS = 40 };

char *lt_file_hash(const char *path, size_t n_digits, GError **error);
/* Likewise, remembered in Lowtide's cache under a fast checksum of the contents. */
char *lt_file_hash_cached(const char *path, size_t n_digits, GError **error);
/* Likewise, but a file that has not been touched since is not even read, so a disk's decay goes unseen. */
char *lt_file_sha256_if_touched(const char *path, GError **error);
/* Whether the file exists and has this hash, of either kind. It is remembered likewise. */
bool lt_file_has_hash(const char *path, const char *hash);
/* 64 bits, fast enough to check at every start. */
char *lt_file_xxh3(const char *path, GError **error);

/* Whether the text is exactly `length` lower-case hexadecimal digits. Takes NULL. */
bool lt_is_hex(const char *text, size_t length);
