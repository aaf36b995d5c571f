#include "datasets/corpus/sieve.h"

#include "base/array.h"
#include "base/regex.h"
#include "datasets/corpus/keys.h"
#include "text/clean.h"
#include "text/language.h"
#include "text/sentences.h"

const char *const lt_sieve_fields[] = {"subreddit", "link_id",  "url", "crosspost_parent",
                                       "title",     "selftext", NULL};

static const char *after_prefix(const char *text, const char *prefix)
{
    return text + (g_str_has_prefix(text, prefix) ? strlen(prefix) : 0);
}

static uint64_t post_key(const char *id)
{
    return id ? lt_name_key(after_prefix(id, "t3_"), 0) : 0;
}

static bool is_from(const lt_record *record, char *const *subreddits)
{
    const char *own = lt_record_field(record, "subreddit");
    for (; own && *subreddits; subreddits++)
        if (g_ascii_strcasecmp(own, after_prefix(after_prefix(*subreddits, "/"), "r/")) == 0)
            return true;
    return false;
}

static bool is_post(const lt_record *record)
{
    return !lt_record_field(record, "link_id") &&
           (json_object_object_get_ex(record->fields, "selftext", NULL) ||
            (lt_record_field(record, "title") && lt_record_field(record, "subreddit")));
}

/* The title outlives a post's deletion, but its author meant it to go. */
static bool is_deleted(const lt_record *record)
{
    static const char *const signs[] = {"deleted", "removed", "[deleted]", "[removed]", NULL};
    const char *sign = record->skipped ? record->skipped : lt_record_field(record, "selftext");
    return sign && g_strv_contains(signs, sign) && (record->skipped || *sign == '[');
}

/* A text post's address is its own page: .../comments/ID/... */
static lt_step step_for_address(const lt_record *record)
{
    const char *url = lt_record_field(record, "url");
    if (!url)
        return LT_N_STEPS;
    const char *page = strstr(url, "/comments/");
    if (!page || (url[0] != '/' && !strstr(url, "reddit.com/")))
        return LT_STEP_LINK_POSTS;
    const char *id = record->id ? after_prefix(json_object_get_string(record->id), "t3_") : "";
    return g_str_has_prefix(after_prefix(page, "/comments/"), id) ? LT_N_STEPS : LT_STEP_CROSSPOSTS;
}

static lt_step step_for_post(const lt_curate_options *options, const lt_record *record)
{
    /* Until 2017 only the title told of a cross-post. */
    const char *title = lt_record_field(record, "title");
    bool crossposted = lt_record_field(record, "crosspost_parent") ||
                       g_strcmp0(record->skipped, "crosspost") == 0 ||
                       (title && lt_matches("(?i)\\b(x|cross)[- /]?post(ed|ing)?\\b", title));
    lt_step step = crossposted ? LT_STEP_CROSSPOSTS : step_for_address(record);
    return step < LT_N_STEPS && options->off[step] ? LT_N_STEPS : step;
}

static lt_step step_for_record(const lt_curate_options *options, const lt_record *record, uint64_t *own_key)
{
    if (options->subreddits && !is_from(record, options->subreddits))
        return LT_STEP_SUBREDDITS;
    bool post = is_post(record);
    if (post && record->id)
        *own_key = post_key(json_object_get_string(record->id));
    if (is_deleted(record))
        return LT_STEP_DELETED;
    if (record->from_assistant && !options->off[LT_STEP_BOTS])
        return LT_STEP_BOTS;
    lt_step step = post ? step_for_post(options, record) : LT_N_STEPS;
    return step == LT_N_STEPS && record->skipped ? LT_STEP_EMPTY : step;
}

/* Without quotations. Addresses stay, as their sentences are to be found. */
static lt_clean *own_words(const lt_record *record)
{
    g_autoptr(GArray) quotes = g_array_new(FALSE, FALSE, sizeof(lt_aside));
    LT_FOR_EACH (const lt_aside, aside, record->asides)
        if (aside->kind != LT_ASIDE_LINK)
            g_array_append_vals(quotes, aside, 1);
    return lt_clean_without(record->text, quotes);
}

static GArray *find_units(const lt_clean *clean, bool whole_texts)
{
    GArray *units = lt_sentences_split(clean->text, clean->size, 0);
    if (whole_texts && units->len > 1) {
        g_array_index(units, lt_span, 0).end = g_array_index(units, lt_span, units->len - 1).end;
        g_array_set_size(units, 1);
    }
    return units;
}

/* Markdown's marks for a list item or a heading. */
static lt_span without_bullet(const char *text, lt_span span)
{
    size_t after = span.start + strspn(text + span.start, "*-+#");
    if (after > span.start && after + 1 < span.end && text[after] == ' ')
        span.start = after + strspn(text + after, " ");
    return span;
}

/* A sentence may have been wrapped over lines. */
static void collapse_spaces(GString *text, size_t start)
{
    char *out = text->str + start;
    if (!strpbrk(out, "\n\t") && !strstr(out, "  "))
        return;
    for (const char *in = out; *in; in++)
        if (!g_ascii_isspace(*in) || !g_ascii_isspace(in[1]))
            *out++ = g_ascii_isspace(*in) ? ' ' : *in;
    g_string_truncate(text, out - text->str);
}

/* One text on its way into an entry. */
typedef struct {
    const lt_curate_options *options;
    const lt_clean *clean;
    GArray *marks;
    size_t next_mark;
    GString *out, *scratch;
    size_t texts_start; /* in `out` */
    bool has_foreign;
} packer;

static void find_marks(packer *p)
{
    lt_contacts_find(p->clean->text, p->clean->size, p->marks);
    lt_mark *marks = (lt_mark *)p->marks->data;
    size_t count = 0;
    for (size_t i = 0; i < p->marks->len; i++)
        if (!p->options->off[marks[i].is_link ? LT_STEP_LINKS : LT_STEP_CONTACTS])
            marks[count++] = marks[i];
    g_array_set_size(p->marks, count);
}

/* Marks are found in the whole text, since a phone number or an address may look like a sentence's end. */
static void append_text(packer *p, lt_span span, lt_packed_sentence *sentence)
{
    const lt_mark *marks = (lt_mark *)p->marks->data;
    while (p->next_mark < p->marks->len && marks[p->next_mark].span.end <= span.start)
        p->next_mark++;
    size_t end = p->next_mark;
    for (; end < p->marks->len && marks[end].span.start < span.end; end++) {
        bool masked = p->options->mask && (!marks[end].is_link || p->options->whole_texts);
        sentence->is_masked |= masked && !marks[end].is_link;
        sentence->faults |= masked ? 0 : 1U << (marks[end].is_link ? LT_STEP_LINKS : LT_STEP_CONTACTS);
    }
    lt_append_masked(p->out, p->clean->text, span, marks ? marks + p->next_mark : NULL, end - p->next_mark);
}

static lt_packed_sentence pack_sentence(packer *p, lt_span span)
{
    size_t start = p->out->len;
    lt_packed_sentence sentence = {.start = start - p->texts_start};
    append_text(p, without_bullet(p->clean->text, span), &sentence);
    if (!p->options->whole_texts)
        collapse_spaces(p->out, start);
    lt_wording wording = lt_wording_of(p->out->str + start, p->out->len - start, true, p->scratch);
    sentence.key = wording.key;
    sentence.n_words = wording.n_words;
    if (!wording.has_letters) {
        sentence.faults |= 1U << LT_STEP_WORDLESS;
    } else if (!wording.plainly_english && !p->options->off[LT_STEP_FOREIGN] &&
               lt_language_foreign(p->out->str + start, p->out->len - start)) {
        sentence.faults |= 1U << LT_STEP_FOREIGN;
        p->has_foreign = true;
    }
    g_string_append_c(p->out, '\0');
    return sentence;
}

/* "Gracias." cannot be told from English, but the text around it can. */
static void mark_short_foreign(lt_packed_text *packed, GString *scratch)
{
    for (size_t i = 0; i < packed->n_sentences; i++) {
        const char *text = lt_packed_texts(packed) + packed->sentences[i].start;
        if (!lt_wording_of(text, strlen(text), true, scratch).plainly_english)
            packed->sentences[i].faults |= 1U << LT_STEP_FOREIGN;
    }
}

static void pack_columns(char *const *columns, const lt_record *record, GString *out)
{
    static const char *const own_names[] = {"id", "person", "source", "text", NULL};
    for (char *const *name = columns; name && *name; name++) {
        char *const *first = columns;
        while (!g_str_equal(*first, *name))
            first++;
        if (first < name)
            continue;
        g_autofree char *key = g_strconcat(g_strv_contains(own_names, *name) ? "input_" : "", *name, NULL);
        lt_json_append_string(g_string_append_c(out, ','), key, strlen(key));
        lt_field_append(g_string_append_c(out, ':'), record, *name,
                        json_object_object_get(record->fields, *name));
    }
    g_string_append_c(out, '\0');
}

lt_step lt_sieve_sift(const lt_curate_options *options, const lt_corpus_row *row, GString *out,
                      uint64_t *post)
{
    const lt_record *record = row->record;
    lt_step step = step_for_record(options, record, post);
    if (step < LT_N_STEPS)
        return step;
    g_autoptr(lt_clean) clean = own_words(record);
    g_autoptr(GArray) units = find_units(clean, options->whole_texts);
    if (units->len == 0)
        return LT_STEP_EMPTY;
    size_t start = out->len, head_size = sizeof(lt_packed_text) + units->len * sizeof(lt_packed_sentence);
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(lt_mark));
    packer p = {.options = options,
                .clean = clean,
                .marks = marks,
                .out = out,
                .scratch = row->scratch,
                .texts_start = start + head_size};
    pack_columns(options->columns, record, g_string_set_size(out, p.texts_start));
    find_marks(&p);
    for (size_t i = 0; i < units->len; i++) {
        lt_packed_sentence sentence = pack_sentence(&p, g_array_index(units, lt_span, i));
        ((lt_packed_text *)(out->str + start))->sentences[i] = sentence;
    }
    lt_packed_text *packed = (lt_packed_text *)(out->str + start);
    *packed = (lt_packed_text){
        .post = options->off[LT_STEP_ORPHANS] ? 0 : post_key(lt_record_field(record, "link_id")),
        .author = lt_corpus_row_author(row),
        .file_index = row->file_index,
        .n_sentences = units->len};
    if (p.has_foreign && units->len > 1 && lt_language_foreign(clean->text, clean->size))
        mark_short_foreign(packed, row->scratch);
    return LT_N_STEPS;
}
