/* The context of a sentence: what was said before it, as one text that the model reads beside it. Each part
 * opens with a mark that says whether it is the writer's own. Training and scoring both build it here. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Each appends a part, or the end of a long one. The text is clean, as from lt_clean_new. */
void lt_context_add_own(GString *context, const char *text, size_t size);
void lt_context_add_other(GString *context, const char *text, size_t size);

/* A writer's latest sentence with suicidal language, while later sentences are still read with it. */
typedef struct {
    char *context; /* from lt_context_of_disclosure, or NULL */
    size_t reach;  /* how many more sentences */
} lt_disclosure;

/* An empty one. It counts its references, with g_rc_box_acquire. */
lt_disclosure *lt_disclosure_new(void);
void lt_disclosure_unref(lt_disclosure *disclosure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_disclosure, lt_disclosure_unref)

/* Puts an earlier disclosure of the writer's, itself a context, in front, unless it is there already.
 * A mark then opens the context, so that the model need not find the disclosure again. */
void lt_context_add_disclosure(GString *context, const char *disclosure);
/* Takes that mark away, as if the disclosure had not been recognised. */
void lt_context_unmark_disclosure(GString *context);
/* A sentence with suicidal language, as later sentences get it. A short answer comes with its question. */
char *lt_context_of_disclosure(const char *context, const char *sentence, size_t size);

/* Whether it opens with the other party's words. */
bool lt_context_opens_with_other(const char *context);
/* Whether the other party's last turn in it has a question mark. It may be NULL. */
bool lt_context_holds_question(const char *context);

/* The last few messages of a conversation. */
typedef struct lt_dialogue lt_dialogue;

lt_dialogue *lt_dialogue_new(void);
void lt_dialogue_free(lt_dialogue *dialogue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_dialogue, lt_dialogue_free)

/* `text` is as the user gave it. Messages without a speaker are taken to alternate between two. */
void lt_dialogue_add(lt_dialogue *dialogue, const char *speaker, const char *text);
/* For the speaker's next message: the other party's whole last turn and the speaker's own last few
 * messages, in order. NULL if nothing was said. */
char *lt_dialogue_context(const lt_dialogue *dialogue, const char *speaker);

/* What a turn of a conversation follows. Zeroed, it stands for a text that follows nothing. */
typedef struct {
    char *previous_turn;       /* the other party's words just before it, or NULL */
    char *context;             /* from lt_dialogue_context; NULL: the previous turn is all that is known */
    lt_disclosure *disclosure; /* its speaker's, which scoring reads and updates in the order of the turns */
} lt_preceding;

void lt_preceding_clear(lt_preceding *preceding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_preceding, lt_preceding_clear)
