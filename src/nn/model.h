/* A network with its tokenizer, from a hub checkpoint or a Lowtide folder. Read-only once it is open, so any
 * number of threads can run it. */
#pragma once

#include "model/folder.h"
#include "model/hub.h"
#include "nn/family.h"

/* The `kind` of a model folder that holds an encoder. */
#define LT_ENCODER_KIND "encoder"

typedef enum { LT_INT8, LT_FP32 } lt_precision;

/* Reads "int8" or "fp32"; NULL is int8. */
bool lt_precision_parse(const char *name, lt_precision *precision, GError **error);

typedef struct {
    char *name;
    lt_folder *folder; /* NULL for a hub checkpoint */
    char *base_folder; /* holds config.json and the tokenizer */
    lt_json *base_config;
    const lt_family *family;
    lt_tokenizer *tokenizer;
    bool lower_case; /* it was trained on lower case, whatever its tokenizer does */
    size_t n_layers; /* above 0: it keeps only this many of its base's layers, the lowest */
    lt_network *network;
    lt_tensors *packed; /* the int8 weights, mapped from the cache */
    GPtrArray *buffers; /* or in memory, in the run that packs them */
} lt_model;

/* A folder or a hub name; NULL or "default" is the model that ships with Lowtide. */
lt_model *lt_model_open(const char *name, lt_precision precision, const lt_observer *observer,
                        GError **error);
void lt_model_free(lt_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_model, lt_model_free)

/* The lt_token of a text. */
GArray *lt_model_tokenize(const lt_model *model, const char *text, size_t size);
/* Into how many equal windows a text must be cut for the model to take it. */
size_t lt_model_count_windows(const lt_model *model, size_t n_tokens);
/* The index, `from` or later, of a word's first piece; the number of tokens if there is none. */
size_t lt_token_of_word(const GArray *tokens, lt_span word, size_t from);

/* How much of a base model to train. */
typedef struct {
    int rank;             /* above 0: adapters of this rank, with the norms and biases; 0: every weight */
    size_t frozen_layers; /* the lowest layers to leave as they are; with all of them, only heads learn */
    size_t n_layers;      /* above 0: drop the layers above so many */
    bool mean_pooling;    /* the heads read the mean of the tokens, not the first */
    size_t exit_every;    /* above 0, with mean pooling: an early exit after each so many layers */
    bool lower_case;
    double dropout;   /* below 0: the base model's own */
    double head_rate; /* multiplies the learning rate of the heads */
    uint64_t seed;
} lt_adaptation;

/* A base checkpoint in fp32 with fresh heads, ready to train. Or a Lowtide folder that adapts a base and has
 * these heads: it goes on from its own weights, and sets `rank`, `frozen_layers` and `mean_pooling` to its
 * own. */
lt_model *lt_model_start(const char *base, const lt_heads *heads, lt_adaptation *adaptation,
                         const lt_observer *observer, GError **error);
/* Writes a started model's trained weights as a model folder, adding its description to `config`. A model
 * with every weight trained needs its base no more. */
bool lt_model_save(const lt_model *model, const char *path, lt_json *config, lt_dtype dtype, GError **error);

/* Writes a folder's model as it was, with the student that it has been given. `record` tells of its training.
 */
bool lt_model_save_student(const lt_model *model, const char *path, lt_json *record, GError **error);

/* Writes an fp32 model with one head as a checkpoint that `transformers` loads. The folder must be new or
 * empty. */
bool lt_model_export(const lt_model *model, const char *path, GError **error);

/* For the files of this folder. */
bool lt_model_read_base(lt_model *model, const lt_hub_model *base, const lt_heads *heads,
                        const lt_observer *observer, GError **error);
bool lt_model_read_folder(lt_model *model, const lt_observer *observer, GError **error);
char *lt_model_base_weights(const lt_model *model);
bool lt_model_verify_base(const lt_model *model, GError **error);
