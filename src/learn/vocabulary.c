#include "learn/vocabulary.h"

#include "base/numbering.h"
#include "learn/order.h"
#include "learn/storage.h"

#include <string.h>

struct lt_vocabulary {
    lt_numbering words;
    GArray *counts; /* size_t */
};

static bool starts_word(gunichar c)
{
    return c < 0x80 ? g_ascii_isalnum(c) : g_unichar_isalnum(c);
}

static bool is_apostrophe(gunichar c)
{
    return c == '\'' || c == 0x2019 || c == 0x02BC;
}

/* Accents belong to their letter, but an emoji's variation selector does not. */
static bool is_accent(gunichar c)
{
    return c >= 0x80 && g_unichar_ismark(c) && (c < 0xFE00 || c > 0xFE0F);
}

static void fold(GString *word)
{
    g_autofree char *plain = g_utf8_normalize(word->str, -1, G_NORMALIZE_NFKC);
    g_autofree char *lower = g_utf8_strdown(plain, -1);
    g_string_assign(word, lower);
}

/* As many ASCII letters and digits as there is room for, which is nearly always the whole word. The bit that
 * makes a letter small is set in digits. */
static const char *take_ascii(const char *at, GString *word)
{
    char *out = word->str, *last = out + word->allocated_len - 1;
    while (*at == ' ')
        at++;
    while (out < last && g_ascii_isalnum(*at))
        *out++ = (char)(*at++ | 0x20);
    *out = '\0';
    word->len = out - word->str;
    return at;
}

bool lt_word_next(const char **text, GString *word)
{
    const char *at = take_ascii(*text, word);
    bool ascii = true;
    for (; *at; at = g_utf8_next_char(at)) {
        gunichar c = (guchar)*at < 0x80 ? (guchar)*at : g_utf8_get_char(at);
        if (is_apostrophe(c) || c == '_') {
            if (word->len > 0 && !starts_word(g_utf8_get_char(g_utf8_next_char(at))))
                break;
            if (word->len > 0)
                g_string_append_c(word, c == '_' ? '_' : '\'');
        } else if (c < 0x80 && starts_word(c)) {
            g_string_append_c(word, (char)(c | 0x20)); /* lower case; digits have that bit already */
        } else if (starts_word(c) || (word->len > 0 && is_accent(c))) {
            g_string_append_unichar(word, c);
            ascii = false;
        } else if (word->len > 0 && (c < 0x80 || g_unichar_type(c) != G_UNICODE_FORMAT)) {
            break;
        }
    }
    if (!ascii)
        fold(word);
    *text = at;
    return word->len > 0;
}

lt_vocabulary *lt_vocabulary_new(void)
{
    lt_vocabulary *vocabulary = g_new(lt_vocabulary, 1);
    *vocabulary = (lt_vocabulary){lt_numbering_new(), g_array_new(FALSE, FALSE, sizeof(size_t))};
    return vocabulary;
}

void lt_vocabulary_free(lt_vocabulary *vocabulary)
{
    if (!vocabulary)
        return;
    lt_numbering_clear(&vocabulary->words);
    g_array_unref(vocabulary->counts);
    g_free(vocabulary);
}

static size_t add(lt_vocabulary *vocabulary, const char *word, size_t count)
{
    size_t index = lt_numbering_add(&vocabulary->words, word);
    if (index == vocabulary->counts->len)
        g_array_append_val(vocabulary->counts, count);
    else
        g_array_index(vocabulary->counts, size_t, index) += count;
    return index;
}

size_t lt_vocabulary_add(lt_vocabulary *vocabulary, const char *word)
{
    return add(vocabulary, word, 1);
}

gssize lt_vocabulary_find(const lt_vocabulary *vocabulary, const char *word)
{
    return lt_numbering_find(&vocabulary->words, word);
}

GArray *lt_vocabulary_find_all(const lt_vocabulary *vocabulary, const char *text, bool *all_known)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GString) word = g_string_new(NULL);
    size_t n_words = 0;
    for (; lt_word_next(&text, word); n_words++) {
        gssize index = lt_vocabulary_find(vocabulary, word->str);
        if (index >= 0)
            g_array_append_vals(numbers, &(uint32_t){index}, 1);
    }
    if (all_known)
        *all_known = numbers->len == n_words;
    return numbers;
}

size_t lt_vocabulary_size(const lt_vocabulary *vocabulary)
{
    return vocabulary->counts->len;
}

const char *lt_vocabulary_word(const lt_vocabulary *vocabulary, size_t index)
{
    return vocabulary->words.names->pdata[index];
}

size_t lt_vocabulary_count(const lt_vocabulary *vocabulary, size_t index)
{
    return g_array_index(vocabulary->counts, size_t, index);
}

lt_vocabulary *lt_vocabulary_prune(const lt_vocabulary *vocabulary, size_t min_count, size_t max_size)
{
    size_t size = lt_vocabulary_size(vocabulary);
    g_autofree float *rarity = g_new(float, size);
    for (size_t i = 0; i < size; i++)
        rarity[i] = -(float)lt_vocabulary_count(vocabulary, i);
    g_autofree uint32_t *order = lt_order(rarity, size);
    lt_vocabulary *pruned = lt_vocabulary_new();
    for (size_t i = 0; i < size && (max_size == 0 || i < max_size); i++)
        if (lt_vocabulary_count(vocabulary, order[i]) >= min_count)
            add(pruned, lt_vocabulary_word(vocabulary, order[i]), lt_vocabulary_count(vocabulary, order[i]));
    return pruned;
}

/* One string with a word a line, which is far smaller in an indented file than an array. */
lt_json *lt_vocabulary_save(const lt_vocabulary *vocabulary)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < lt_vocabulary_size(vocabulary); i++)
        g_string_append_c(g_string_append(lines, lt_vocabulary_word(vocabulary, i)), '\n');
    return json_object_new_string(lines->str);
}

lt_vocabulary *lt_vocabulary_load(const lt_json *saved, GError **error)
{
    g_autofree char *lines = g_strdup(
        json_object_is_type(saved, json_type_string) ? json_object_get_string((lt_json *)saved) : "");
    g_autoptr(lt_vocabulary) vocabulary = lt_vocabulary_new();
    size_t n_lines = 0;
    for (char *line = lines, *end; (end = strchr(line, '\n')); line = end + 1, n_lines++) {
        *end = '\0';
        lt_vocabulary_add(vocabulary, line);
    }
    if (n_lines > 0 && n_lines == lt_vocabulary_size(vocabulary))
        return g_steal_pointer(&vocabulary);
    lt_stored_damaged(error, "vocabulary");
    return NULL;
}
