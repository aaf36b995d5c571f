/* The table is cut into shards that grow one at a time and, once large, by a fifth, where a GHashTable
 * doubles as a whole and takes over twice the memory. */
#include "datasets/corpus/keys.h"

#include "text/sentences.h"

#include <xxhash.h>

enum { N_SHARDS = 64, FIRST_CAPACITY = 64, SMALL_CAPACITY = 1 << 14, MAX_MARKER_SIZE = 4 };

typedef struct {
    uint64_t *keys;
    uint32_t *values;
    size_t count, capacity;
} shard;

struct lt_key_table {
    shard shards[N_SHARDS];
};

static uint64_t hash(const char *bytes, size_t size, uint64_t scope)
{
    uint64_t key = XXH3_64bits_withSeed(bytes, size, scope);
    return key ? key : 1;
}

uint64_t lt_name_key(const char *name, uint64_t scope)
{
    return hash(name, strlen(name), scope);
}

/* A bit for each of the commonest short English words that are rare in other languages; 0 for any other. */
static uint64_t english_marker(const char *word, size_t size)
{
    static const char markers[64][MAX_MARKER_SIZE] = {
        "i",    "the",  "to",   "and",  "you",  "it",   "of",   "that", "is",  "my",   "for",  "but",  "have",
        "this", "with", "not",  "your", "are",  "be",   "what", "its",  "im",  "dont", "just", "like", "feel",
        "can",  "if",   "they", "know", "get",  "when", "how",  "all",  "or",  "at",   "out",  "up",   "some",
        "from", "good", "help", "time", "life", "more", "ive",  "been", "had", "she",  "them", "why",  "who",
        "too",  "much", "very", "well", "hope", "luck", "cant", "try",  "now", "did",  "any",  "here"};
    char padded[MAX_MARKER_SIZE] = {0};
    for (size_t i = 0; i < MIN(size, MAX_MARKER_SIZE); i++)
        padded[i] = word[i];
    for (size_t i = 0; size <= MAX_MARKER_SIZE && i < G_N_ELEMENTS(markers); i++)
        if (memcmp(markers[i], padded, MAX_MARKER_SIZE) == 0)
            return (uint64_t)1 << i;
    return 0;
}

/* Two different markers for a short text, and more for a long one, which could be quoting them. */
static bool is_plainly_english(const char *folded, size_t n_words)
{
    uint64_t found = 0;
    size_t wanted = MIN(2 + n_words / 16, 6);
    for (const char *end; wanted > 0 && (end = strchr(folded, ' ')); folded = end + 1) {
        uint64_t marker = english_marker(folded, end - folded);
        wanted -= (marker & ~found) != 0;
        found |= marker;
    }
    return wanted == 0;
}

/* Both folds write each word in lower case, without apostrophes, and with a space after it. */
static void fold_words(const char *text, size_t size, GString *folded, lt_wording *wording)
{
    g_autofree char *composed = g_utf8_normalize(text, (gssize)size, G_NORMALIZE_NFC);
    g_autoptr(GArray) words = lt_words_split(composed, strlen(composed));
    g_string_truncate(folded, 0);
    for (size_t i = 0; i < words->len; i++) {
        lt_span word = g_array_index(words, lt_span, i);
        for (const char *at = composed + word.start; at < composed + word.end; at = g_utf8_next_char(at)) {
            gunichar character = g_utf8_get_char(at);
            wording->has_letters |= g_unichar_isalpha(character);
            if (character != '\'')
                g_string_append_unichar(folded, g_unichar_tolower(character));
        }
        g_string_append_c(folded, ' ');
    }
    wording->n_words = words->len;
}

/* False unless the text is ASCII. It does not branch at the ends of words, which cannot be predicted. */
static bool fold_ascii(const char *text, size_t size, GString *folded, lt_wording *wording)
{
    enum { SMALL_BIT = 0x20, LETTER_BIT = 0x40, NON_ASCII_BIT = 0x80 };
    char *out = g_string_set_size(folded, size + 1)->str;
    size_t n_words = 0;
    unsigned all_bits = 0, word_bits = 0, in_word = 0;
    for (const char *end = text + size; text < end; text++) {
        unsigned byte = (guchar)*text;
        if (byte == '\'' && text + 1 < end && g_ascii_isalnum(text[1]))
            continue;
        unsigned inside = g_ascii_isalnum(byte), kept = byte & -inside;
        /* The bit that makes a letter small is set in digits, and is a space on its own. */
        *out = (char)(kept | SMALL_BIT);
        out += inside | in_word;
        n_words += inside & ~in_word;
        in_word = inside;
        word_bits |= kept;
        all_bits |= byte;
    }
    *out = ' ';
    g_string_truncate(folded, out + in_word - folded->str);
    *wording = (lt_wording){.n_words = n_words, .has_letters = word_bits & LETTER_BIT};
    return !(all_bits & NON_ASCII_BIT);
}

lt_wording lt_wording_of(const char *text, size_t size, bool judges_language, GString *folded)
{
    lt_wording wording;
    if (fold_ascii(text, size, folded, &wording))
        wording.plainly_english = judges_language && is_plainly_english(folded->str, wording.n_words);
    else
        fold_words(text, size, folded, &wording);
    wording.key = wording.n_words > 0 ? hash(folded->str, folded->len, 0) : hash(text, size, 0);
    return wording;
}

static shard new_shard(size_t capacity, bool with_values)
{
    return (shard){.keys = g_new0(uint64_t, capacity),
                   .values = with_values ? g_new(uint32_t, capacity) : NULL,
                   .capacity = capacity};
}

static void clear_shard(shard *part)
{
    g_free(part->keys);
    g_free(part->values);
}

lt_key_table *lt_key_table_new(bool with_values)
{
    lt_key_table *table = g_new(lt_key_table, 1);
    for (size_t i = 0; i < N_SHARDS; i++)
        table->shards[i] = new_shard(FIRST_CAPACITY, with_values);
    return table;
}

void lt_key_table_free(lt_key_table *table)
{
    for (size_t i = 0; i < N_SHARDS; i++)
        clear_shard(&table->shards[i]);
    g_free(table);
}

static size_t home_slot(const shard *part, uint64_t key)
{
    return (key >> 32) * part->capacity >> 32;
}

/* Where the key is, or would go. */
static size_t find_slot(const shard *part, uint64_t key)
{
    size_t slot = home_slot(part, key);
    while (part->keys[slot] && part->keys[slot] != key)
        slot = slot + 1 < part->capacity ? slot + 1 : 0;
    return slot;
}

static void grow(shard *part)
{
    size_t added = part->capacity < SMALL_CAPACITY ? part->capacity : part->capacity / 5;
    shard larger = new_shard(part->capacity + added, part->values != NULL);
    larger.count = part->count;
    for (size_t i = 0; i < part->capacity; i++) {
        if (!part->keys[i])
            continue;
        size_t slot = find_slot(&larger, part->keys[i]);
        larger.keys[slot] = part->keys[i];
        if (part->values)
            larger.values[slot] = part->values[i];
    }
    clear_shard(part);
    *part = larger;
}

static bool insert(shard *part, uint64_t key, size_t *slot)
{
    if (part->count >= part->capacity - part->capacity / 8)
        grow(part);
    *slot = find_slot(part, key);
    bool fresh = !part->keys[*slot];
    part->keys[*slot] = key;
    part->count += fresh;
    return fresh;
}

bool lt_key_table_has(const lt_key_table *table, uint64_t key)
{
    const shard *part = &table->shards[key % N_SHARDS];
    return part->keys[find_slot(part, key)] != 0;
}

void lt_key_table_prefetch(const lt_key_table *table, uint64_t key)
{
    const shard *part = &table->shards[key % N_SHARDS];
    __builtin_prefetch(&part->keys[home_slot(part, key)]);
}

bool lt_key_table_add(lt_key_table *table, uint64_t key)
{
    size_t slot;
    return insert(&table->shards[key % N_SHARDS], key, &slot);
}

uint32_t lt_key_table_first(lt_key_table *table, uint64_t key, uint32_t value)
{
    shard *part = &table->shards[key % N_SHARDS];
    size_t slot;
    if (insert(part, key, &slot))
        part->values[slot] = value;
    return part->values[slot];
}
