/* Labels by keyword: for each label its words, the phrases that must come with one, and those that deny it.
 */
#pragma once

#include "base/error.h"

typedef enum { LT_RULE_SILENT, LT_RULE_APPLIES, LT_RULE_DENIED } lt_rule_verdict;

typedef struct lt_rules lt_rules;

/* A file, or the name of rules that ship with Lowtide; NULL is "dsm5". */
char *lt_rules_locate(const char *name);
lt_rules *lt_rules_load(const char *name, GError **error);
void lt_rules_free(lt_rules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_rules, lt_rules_free)

size_t lt_rules_count(const lt_rules *rules);
const char *lt_rules_label(const lt_rules *rules, size_t index);
/* The words to expand for a label, ending with NULL; or NULL. */
char *const *lt_rules_seeds(const lt_rules *rules, size_t index);

/* Sets a verdict for each label. Each sentence of the clean text is judged alone, and one in which a label
 * applies outweighs one that denies it. */
void lt_rules_judge(const lt_rules *rules, const char *text, lt_rule_verdict *verdicts);
