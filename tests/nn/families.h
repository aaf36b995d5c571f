/* The tiny checkpoints that make_fixtures.py writes. */
#pragma once

#include "tests/support.h"

static const char *const test_families[] = {"bert", "distilbert", "roberta", "electra", "deberta"};

static inline const char *test_family_path(const char *family, const char *file)
{
    g_autofree char *name = g_build_filename("tests/nn/fixtures", family, file, NULL);
    return test_source_path(name);
}
