/* What English function words and abbreviations say about where a sentence can end. */
#pragma once

#include <stddef.h>

typedef enum {
    LT_ROLE_SUBJECT = 1 << 0,       /* can hardly be anything but the start of a clause: "i", "she's" */
    LT_ROLE_MAYBE_SUBJECT = 1 << 1, /* starts a clause when an auxiliary follows: "it", "nothing" */
    LT_ROLE_DETERMINER = 1 << 2,
    LT_ROLE_AUXILIARY = 1 << 3,
    LT_ROLE_NEGATION = 1 << 4,
    LT_ROLE_LINK = 1 << 5,          /* joins main clauses, or opens one: "but", "anyway" */
    LT_ROLE_SUBORDINATOR = 1 << 6,  /* "because", "if" */
    LT_ROLE_LEADS_ON = 1 << 7,      /* needs what follows: "to", "very" */
    LT_ROLE_TAKES_CLAUSE = 1 << 8,  /* governs the clause after it: "think", "said" */
    LT_ROLE_TITLE = 1 << 9,         /* its full stop ends nothing: "Dr" */
    LT_ROLE_ABBREVIATION = 1 << 10, /* its full stop may end the sentence too: "etc" */
} lt_word_role;

/* The lt_word_role flags of a word, in any case, with or without its apostrophe. */
unsigned lt_word_roles(const char *word, size_t size);
