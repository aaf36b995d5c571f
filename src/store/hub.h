/* Pretrained models by folder or hub name, shared with the standard Hugging Face cache. */
#pragma once

#include "base/error.h"
#include "base/observer.h"

typedef struct {
    const char *name;     /* a folder, or a hub name such as "owner/model" */
    const char *revision; /* a commit; NULL: whatever main is, or was when cached */
    const char *sha256;   /* of model.safetensors; NULL: not pinned */
} lt_hub_model;

/* The folder that holds config.json, model.safetensors and the tokenizer's files (and 1_Pooling/config.json,
 * where the model has one). What is already cached costs no network use and no hashing. */
char *lt_hub_resolve(const lt_hub_model *model, const lt_observer *observer, GError **error);

/* The commit that a resolved folder is a snapshot of; NULL for a folder of the user's. */
char *lt_hub_revision(const char *folder);

/* A file's SHA-256, in hexadecimal. */
char *lt_file_sha256(const char *path, GError **error);
