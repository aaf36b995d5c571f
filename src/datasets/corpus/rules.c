/* A rules file has a group for each label. Texts and phrases alike are cut into lower-case
 * words with their contractions spelt out, so "I'm not", "im not" and "I am not" are the same to a rule. */
#include "datasets/corpus/rules.h"

#include "base/array.h"
#include "base/paths.h"
#include "datasets/corpus/rule_file.h"
#include "io/stream.h"
#include "learn/vocabulary.h"
#include "text/sentences.h"

#define HEADER_GROUP "rules"
enum { FORMAT_VERSION = 1, MAX_LABELS = 1000, MAX_PHRASE_WORDS = 16, OPENING_BYTES = 4, OPENING_BITS = 12 };
enum { GLANCE_BITS = 16, USUAL_WORD_BYTES = 32 };
enum { WORDS, REQUIRE, DENY, N_LISTS };

typedef struct {
    char **words;
    bool is_prefix[MAX_PHRASE_WORDS];
    size_t n_words;
} phrase;

typedef struct {
    char *label;
    GArray *seeds;          /* of strings; ends with NULL */
    unsigned keys_given;    /* a bit for each row of `keys` */
    GArray *lists[N_LISTS]; /* of phrase */
} rule;

struct lt_rules {
    GArray *rules;
    GHashTable *contractions;
    /* Most words start no rule's phrase, and a glance at them tells that. Rule i has the bit i % 64. */
    uint64_t by_word[1 << GLANCE_BITS], by_opening[1 << OPENING_BITS], by_any_word;
    bool opens_contraction[1 << OPENING_BITS];
};

/* Those that the endings below would get wrong, and those typed without an apostrophe. */
static const char *const contractions[][2] = {
    {"can't", "can not"},    {"cant", "can not"},   {"cannot", "can not"},    {"won't", "will not"},
    {"wont", "will not"},    {"ain't", "am not"},   {"aint", "am not"},       {"im", "i am"},
    {"ive", "i have"},       {"youre", "you are"},  {"theyre", "they are"},   {"it's", "it is"},
    {"he's", "he is"},       {"she's", "she is"},   {"that's", "that is"},    {"thats", "that is"},
    {"there's", "there is"}, {"what's", "what is"}, {"dont", "do not"},       {"doesnt", "does not"},
    {"didnt", "did not"},    {"isnt", "is not"},    {"arent", "are not"},     {"wasnt", "was not"},
    {"havent", "have not"},  {"hasnt", "has not"},  {"couldnt", "could not"}, {"wouldnt", "would not"},
    {"wanna", "want to"},    {"gonna", "going to"},
};
static const char *const endings[][2] = {{"n't", "not"},  {"'m", "am"},    {"'re", "are"}, {"'ve", "have"},
                                         {"'ll", "will"}, {"'d", "would"}, {"'s", "s"}};

/* A short word's last byte is repeated, which spares a branch that cannot be predicted. */
static inline size_t opening_of(const char *word, size_t size)
{
    uint32_t bytes = 0;
    for (size_t i = 0; i < OPENING_BYTES; i++)
        bytes = bytes << 8 | (guchar)word[MIN(i, size - 1)];
    return (uint32_t)((uint64_t)bytes * 0x9E3779B1) >> (32 - OPENING_BITS);
}

static size_t glance_at(const char *word, size_t size)
{
    return (opening_of(word, size) ^ (size * 0x9E37 + (size_t)(guchar)word[size - 1] * 0x79B1)) %
           (1 << GLANCE_BITS);
}

static uint64_t candidates_for(const lt_rules *rules, const char *word, size_t size)
{
    return rules->by_opening[opening_of(word, size)] | rules->by_word[glance_at(word, size)];
}

static void spell_out_contraction(const lt_rules *rules, GString *word)
{
    const char *whole = g_hash_table_lookup(rules->contractions, word->str);
    if (whole)
        g_string_assign(word, whole);
    for (size_t i = 0; !whole && i < G_N_ELEMENTS(endings); i++) {
        size_t size = strlen(endings[i][0]);
        if (word->len > size && memcmp(word->str + word->len - size, endings[i][0], size) == 0)
            g_string_append(g_string_append_c(g_string_truncate(word, word->len - size), ' '), endings[i][1]);
    }
}

static uint64_t candidates_among(const lt_rules *rules, const char *words)
{
    uint64_t candidates = 0;
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        candidates |= size > 0 ? candidates_for(rules, words, size) : 0;
    }
    return candidates;
}

/* Gives the bits of the rules whose phrases might be in the text. Appends its words, each with a space after
 * it, unless `out` is NULL. */
static uint64_t spell_out(const lt_rules *rules, const char *text, GString *out)
{
    g_autoptr(GString) word = g_string_sized_new(USUAL_WORD_BYTES);
    uint64_t candidates = rules->by_any_word;
    while (lt_word_next(&text, word)) {
        if (rules->opens_contraction[opening_of(word->str, word->len)] || strpbrk(word->str, "' ")) {
            spell_out_contraction(rules, word);
            candidates |= candidates_among(rules, word->str);
        } else {
            candidates |= candidates_for(rules, word->str, word->len);
        }
        if (out)
            g_string_append_c(g_string_append_len(out, word->str, (gssize)word->len), ' ');
    }
    return candidates;
}

static void clear_phrase(void *data)
{
    g_strfreev(((phrase *)data)->words);
}

static bool add_phrase(const lt_rules *rules, const char *text, GArray *list)
{
    g_auto(GStrv) parts = g_strsplit(text, "*", -1);
    g_autoptr(GString) spelt = g_string_new(NULL);
    phrase added = {0};
    for (char **part = parts; *part; part++) {
        size_t start = spelt->len;
        spell_out(rules, *part, spelt);
        for (size_t i = start; i < spelt->len; i++)
            added.n_words += spelt->str[i] == ' ';
        bool misplaced_star = part[1] && (spelt->len == start || g_str_has_suffix(*part, " ") ||
                                          (part[1][0] && part[1][0] != ' '));
        if (added.n_words > MAX_PHRASE_WORDS || added.n_words == 0 || misplaced_star)
            return false;
        added.is_prefix[added.n_words - 1] |= part[1] != NULL;
    }
    added.words = g_strsplit(spelt->str, " ", -1);
    g_array_append_val(list, added);
    return true;
}

static const struct {
    const char *key;
    size_t list;
} keys[] = {{"seeds", WORDS}, {"words", WORDS}, {"require", REQUIRE}, {"deny", DENY}};

static rule *find_rule(lt_rules *rules, const char *label)
{
    for (guint i = 0; i < rules->rules->len; i++)
        if (g_str_equal(lt_rules_label(rules, i), label))
            return &g_array_index(rules->rules, rule, i);
    rule own = {g_strdup(label), g_array_new(TRUE, FALSE, sizeof(char *))};
    for (size_t i = 0; i < N_LISTS; i++)
        own.lists[i] = lt_array_new(sizeof(phrase), clear_phrase);
    return lt_array_add(rules->rules, &own);
}

static bool take_list_item(const lt_rules *rules, rule *own, const lt_rule_item *item, GError **error)
{
    size_t found = 0;
    while (found < G_N_ELEMENTS(keys) && !g_str_equal(keys[found].key, item->key))
        found++;
    if (found == G_N_ELEMENTS(keys))
        return lt_fail(error, LT_ERROR_INPUT, "[%s] has `%s`, which is not seeds, words, require or deny",
                       own->label, item->key);
    if (!item->entry && own->keys_given & 1U << found)
        return lt_fail(error, LT_ERROR_INPUT, "[%s] has `%s` twice; join the lists", own->label, item->key);
    own->keys_given |= 1U << found;
    if (!item->entry)
        return true;
    /* Such marks would be passed over, and `sleep(less)?` be taken for the phrase "sleep less". */
    if (strpbrk(item->entry, strchr(item->entry, ' ') ? "#[]{}\\^=" : "#[]{}\\^=()?") ||
        strstr(item->entry, " / ") || !add_phrase(rules, item->entry, own->lists[keys[found].list]))
        return lt_fail(error, LT_ERROR_INPUT,
                       "entry %zu of `%s` in [%s] must be 1 to %d words, with * only at a word's end and no "
                       "other pattern; commas part the entries",
                       item->n_entry, item->key, own->label, MAX_PHRASE_WORDS);
    if (found == 0)
        g_array_append_vals(own->seeds, &(char *){g_strdup(item->entry)}, 1);
    return true;
}

static bool take_item(void *data, const lt_rule_item *item, GError **error)
{
    lt_rules *rules = data;
    rule *own = g_ascii_strcasecmp(item->group, HEADER_GROUP) == 0 ? NULL : find_rule(rules, item->group);
    if (!item->key)
        return (*item->group && rules->rules->len <= MAX_LABELS) ||
               lt_fail(error, LT_ERROR_INPUT, "a label needs a name, and there may be %d at most",
                       MAX_LABELS);
    if (own)
        return take_list_item(rules, own, item, error);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_str_equal(keys[i].key, item->key))
            return lt_fail(error, LT_ERROR_INPUT, "`%s` must stand under a label; [%s] is only the header",
                           item->key, item->group);
    return !item->entry || !g_str_equal(item->key, "version") ||
           g_ascii_strtod(item->entry, NULL) <= FORMAT_VERSION ||
           lt_fail(error, LT_ERROR_INPUT, "these rules are for a newer Lowtide");
}

static bool check_whole(const lt_rules *rules, const char *path, GError **error)
{
    for (guint i = 0; i < rules->rules->len; i++)
        if (g_array_index(rules->rules, rule, i).lists[WORDS]->len == 0)
            return lt_fail_at(error, path, 0, "[%s] needs `seeds` or `words`", lt_rules_label(rules, i));
    return rules->rules->len > 0 || lt_fail_at(error, path, 0, "has no [label]");
}

static uint64_t bit_of(size_t index)
{
    return UINT64_C(1) << index % 64;
}

static void index_openings(lt_rules *rules)
{
    for (size_t i = 0; i < rules->rules->len; i++) {
        LT_FOR_EACH (const phrase, p, g_array_index(rules->rules, rule, i).lists[WORDS]) {
            size_t size = strlen(p->words[0]);
            if (size == 0 || (p->is_prefix[0] && size < OPENING_BYTES))
                rules->by_any_word |= bit_of(i);
            else if (p->is_prefix[0])
                rules->by_opening[opening_of(p->words[0], size)] |= bit_of(i);
            else
                rules->by_word[glance_at(p->words[0], size)] |= bit_of(i);
        }
    }
}

static void clear_rule(void *data)
{
    rule *own = data;
    g_free(own->label);
    g_strfreev((char **)g_array_free(own->seeds, FALSE));
    for (size_t i = 0; i < N_LISTS; i++)
        g_array_unref(own->lists[i]);
}

char *lt_rules_locate(const char *name)
{
    g_autofree char *relative = g_strdup_printf("rules/%s.ini", name ? name : "dsm5"),
                    *shipped = lt_data_path(relative);
    bool own = name && (g_file_test(name, G_FILE_TEST_EXISTS) || !g_file_test(shipped, G_FILE_TEST_EXISTS));
    return g_strdup(own ? name : shipped);
}

lt_rules *lt_rules_load(const char *name, GError **error)
{
    g_autofree char *path = lt_rules_locate(name);
    g_autoptr(lt_rules) rules = g_new0(lt_rules, 1);
    rules->rules = lt_array_new(sizeof(rule), clear_rule);
    rules->contractions = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(contractions); i++) {
        const char *word = contractions[i][0];
        g_hash_table_insert(rules->contractions, (char *)word, (char *)contractions[i][1]);
        rules->opens_contraction[opening_of(word, strlen(word))] = true;
    }
    if (!lt_rule_file_read(path, take_item, rules, error) || !check_whole(rules, path, error))
        return NULL;
    index_openings(rules);
    return g_steal_pointer(&rules);
}

void lt_rules_free(lt_rules *rules)
{
    g_array_unref(rules->rules);
    g_hash_table_unref(rules->contractions);
    g_free(rules);
}

size_t lt_rules_count(const lt_rules *rules)
{
    return rules->rules->len;
}

const char *lt_rules_label(const lt_rules *rules, size_t index)
{
    return g_array_index(rules->rules, rule, index).label;
}

char *const *lt_rules_seeds(const lt_rules *rules, size_t index)
{
    const GArray *seeds = g_array_index(rules->rules, rule, index).seeds;
    return seeds->len > 0 ? (char *const *)seeds->data : NULL;
}

/* Spelt-out words, each of which ends with a space. */
typedef struct {
    const char **words;
    size_t count;
} sentence;

static bool matches_at(const phrase *wanted, const sentence *s, size_t start)
{
    if (s->words[start][0] != wanted->words[0][0] || start + wanted->n_words > s->count)
        return false;
    for (size_t i = 0; i < wanted->n_words; i++) {
        size_t size = strlen(wanted->words[i]);
        const char *word = s->words[start + i];
        if (strncmp(word, wanted->words[i], size) != 0 || (word[size] != ' ' && !wanted->is_prefix[i]))
            return false;
    }
    return true;
}

/* The words of the longest phrase that starts there, or 0. */
static size_t longest_at(const GArray *list, const sentence *s, size_t start)
{
    size_t longest = 0;
    for (size_t i = 0; i < list->len; i++)
        if (matches_at(&g_array_index(list, phrase, i), s, start))
            longest = MAX(longest, g_array_index(list, phrase, i).n_words);
    return longest;
}

static bool holds_any(const GArray *list, const sentence *s)
{
    for (size_t start = 0; start < s->count; start++)
        if (longest_at(list, s, start) > 0)
            return true;
    return false;
}

/* A denial that is only part of a required phrase is none: "can not" holds both "can" and "not". */
static bool is_denied(const rule *own, const sentence *s)
{
    for (size_t start = 0, earlier_end = 0; start < s->count; start++) {
        size_t denial = longest_at(own->lists[DENY], s, start),
               required = longest_at(own->lists[REQUIRE], s, start);
        if (denial > 0 && denial >= required && start + denial > earlier_end)
            return true;
        earlier_end = MAX(earlier_end, start + required);
    }
    return false;
}

static void judge_sentence(const lt_rules *rules, const GString *spelt, uint64_t candidates,
                           lt_rule_verdict *verdicts)
{
    g_autofree const char **words = g_new(const char *, spelt->len / 2);
    sentence s = {words};
    for (const char *at = spelt->str; *at; at = strchr(at, ' ') + 1)
        words[s.count++] = at;
    for (size_t i = 0; i < rules->rules->len; i++) {
        const rule *own = &g_array_index(rules->rules, rule, i);
        if (candidates & bit_of(i) && verdicts[i] != LT_RULE_APPLIES && holds_any(own->lists[WORDS], &s) &&
            (own->lists[REQUIRE]->len == 0 || holds_any(own->lists[REQUIRE], &s)))
            verdicts[i] = is_denied(own, &s) ? LT_RULE_DENIED : LT_RULE_APPLIES;
    }
}

void lt_rules_judge(const lt_rules *rules, const char *text, lt_rule_verdict *verdicts)
{
    for (size_t i = 0; i < rules->rules->len; i++)
        verdicts[i] = LT_RULE_SILENT;
    if (!spell_out(rules, text, NULL))
        return;
    size_t size = strlen(text);
    g_autoptr(GString) spelt = g_string_sized_new(size + OPENING_BYTES);
    g_autoptr(GArray) spans = lt_sentences_split(text, size, 0);
    LT_FOR_EACH (const lt_span, span, spans) {
        g_autofree char *part = g_strndup(text + span->start, span->end - span->start);
        uint64_t candidates = spell_out(rules, part, g_string_truncate(spelt, 0));
        if (candidates)
            judge_sentence(rules, spelt, candidates, verdicts);
    }
}
