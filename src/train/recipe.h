/* A recipe is a named way from data to a model folder. Each job defines its own; the command lists them. */
#pragma once

#include "base/pool.h"
#include "formats/reader.h"
#include "train/scores.h"

typedef enum {
    LT_SETTING_FLAG,
    LT_SETTING_COUNT,
    LT_SETTING_NUMBER,
    /* The rest are stored as text. */
    LT_SETTING_TEXT,
    LT_SETTING_LIST,    /* with commas between; it grows when its option is repeated */
    LT_SETTING_SOURCE,  /* a file to read, which no result may overwrite */
    LT_SETTING_SOURCES, /* a list of such files */
} lt_setting_kind;

/* Becomes the option --NAME of `lowtide train RECIPE`. */
typedef struct {
    const char *name;
    lt_setting_kind kind;
    const char *fallback; /* may be NULL */
    const char *help;
    double least, most;      /* of a count or a number */
    const char *placeholder; /* for the value in the help  */
    const char *option;      /* the option's name, where model folders know the setting by another */
} lt_setting;

const char *lt_setting_option(const lt_setting *setting);

/* The value of one of the settings that lt_recipe_settings gave. A name that is not among them is a slip, and
 * asserts. Without a value, a text is NULL, a list is empty and a number is NAN. */
const char *lt_setting_text(const lt_json *settings, const char *name);
char **lt_setting_list(const lt_json *settings, const char *name);
double lt_setting_number(const lt_json *settings, const char *name);
size_t lt_setting_count(const lt_json *settings, const char *name);
bool lt_setting_flag(const lt_json *settings, const char *name);

typedef struct lt_recipe lt_recipe;

typedef struct {
    const lt_recipe *recipe;
    char **data; /* the files or folders given; ends with NULL */
    const char *output;
    uint64_t seed;
    lt_json *settings; /* as the model's config will store them; read one with lt_setting_text and the like */
    lt_read_options read;
    lt_pool *pool;
    const lt_observer *observer;
    lt_scores *scores; /* gains those of the model, which the recipe then stores in its record */
} lt_train_request;

struct lt_recipe {
    const char *name, *arguments, *summary;
    const lt_setting *settings[4]; /* tables, each ending with a NULL name */
    const char *defaults;          /* where the recipe differs from the fallbacks: "epochs=5 batch-size=8" */
    /* Trains, adds what it learnt of the run to `record` (see lt_recipe_run), and saves that as the config.
     */
    bool (*run)(const lt_train_request *request, lt_json *record, GError **error);
    const void *data; /* tells apart the recipes that share a `run` */
};

/* A setting's default in this recipe, or NULL. */
char *lt_recipe_default(const lt_recipe *recipe, const lt_setting *setting);

/* The settings from the texts that the user gave, by name, and the defaults. */
lt_json *lt_recipe_settings(const lt_recipe *recipe, const lt_json *given, GError **error);

/* Checks the output, then runs the recipe. The record starts with `recipe`, `seed` and `settings`; by custom
 * a recipe adds `data` (rows and checksum), `training` (from lt_train) and `scores`. */
lt_json *lt_recipe_run(const lt_train_request *request, GError **error);
