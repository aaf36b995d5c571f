/* Strings, numbered from 0 in order of first appearance. */
#pragma once

#include <glib.h>

typedef struct {
    GPtrArray *names; /* char *, by number; each stays where it is */
    GHashTable *numbers;
    GStringChunk *storage;
} lt_numbering;

lt_numbering lt_numbering_new(void);
void lt_numbering_clear(lt_numbering *numbering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_numbering, lt_numbering_clear)

/* The name's number; -1 when it has none. */
gssize lt_numbering_find(const lt_numbering *numbering, const char *name);
/* The name's number, which is new if need be. */
size_t lt_numbering_add(lt_numbering *numbering, const char *name);
