/* Wordings are compared word by word, without case or punctuation. The first in a sentence counts, and of two
 * that start together the longer, so that "not every day" is not taken for "every day". */
#include "jobs/history/how_often.h"

#include "text/sentences.h"

#include <math.h>
#include <pthread.h>

/* An item is known by this many words from the start of its title. */
enum { TITLE_WORDS = 4 };
/* The PHQ's answers 1 and 3 begin at these days in 14, and 2 half way between (Kroenke et al. 2009). */
static const double FIRST_LOW_DAY = 2, FIRST_TOP_DAY = 12;

/* A vague wording may be about one day ("I was crying all the time"), so it counts only in a reply. */
static const struct {
    int days; /* in 14 */
    bool is_vague;
    const char *wordings;
} frequencies[] = {
    {4, false,
     "several days|several nights|some days|some nights|a few days|a few nights|a couple of days|a couple of "
     "nights|"
     "less than half|not every day|not every night|not nearly every|not most|once a week|twice a week|"
     "varios días|vários dias|plusieurs jours|einzelnen tagen|alcuni giorni|meerdere dagen|kilka dni|"
     "несколько дней|birkaç gün|عدة أيام|कई दिन|几天|数日"},
    {4, true,
     "sometimes|occasionally|now and then|now and again|once or twice|once in a while|from time to time|at "
     "times|"
     "rarely|not often|not very often|not that often|not always|not all the time"},
    {9, false,
     "more than half the days|more than half of the days|half the days|over half the days|most days|most "
     "nights|"
     "most mornings|most evenings|more days than not|every other day|every other night|"
     "más de la mitad de los días|mais da metade dos dias|plus de la moitié des jours|mehr als der hälfte "
     "der tage|"
     "più della metà dei giorni|meer dan de helft van de dagen|więcej niż połowę dni|более половины дней|"
     "günlerin yarısından fazla|أكثر من نصف الأيام|आधे से ज़्यादा दिन|一半以上|半分以上"},
    {9, true, "more than half|half the time|most of the time|more often than not|often|frequently"},
    {13, false,
     "every day|every single day|every night|every single night|every morning|every evening|"
     "todos los días|todas las noches|todos os dias|tous les jours|jeden tag|ogni giorno|tutti i giorni|elke "
     "dag|"
     "codziennie|каждый день|her gün|كل يوم|हर दिन|每天|毎日"},
    {13, true, "everyday|daily|nightly|all the time|always|constantly"},
};

int lt_item_answer_for_share(const lt_item *item, double share)
{
    double steps =
        (round(share * LT_SCALE_DAYS) - FIRST_LOW_DAY) * (item->most - 1) / (FIRST_TOP_DAY - FIRST_LOW_DAY);
    return share > 0 ? CLAMP(1 + (int)floor(steps), 1, item->most) : 0;
}

/* Its first words in small letters, each between spaces. */
static char *spell_out(const char *text, size_t size, size_t most_words)
{
    g_autoptr(GArray) words = lt_words_split(text, size);
    g_autoptr(GString) spelt = g_string_new(" ");
    for (size_t i = 0; i < MIN(words->len, most_words); i++) {
        lt_span word = g_array_index(words, lt_span, i);
        g_string_append_c(g_string_append_len(spelt, text + word.start, (gssize)(word.end - word.start)),
                          ' ');
    }
    return g_utf8_casefold(spelt->str, -1);
}

/* For each row of the table, its wordings spelt out. */
static char **spelt_frequencies[G_N_ELEMENTS(frequencies)];

static void spell_frequencies(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(frequencies); i++) {
        spelt_frequencies[i] = g_strsplit(frequencies[i].wordings, "|", -1);
        for (char **wording = spelt_frequencies[i]; *wording; wording++) {
            g_autofree char *written = *wording;
            *wording = spell_out(written, strlen(written), SIZE_MAX);
        }
    }
}

typedef struct {
    const char *sentence, *at; /* where the best wording so far starts, or NULL */
    size_t size;
    lt_how_often found;
} search;

static void try_wording(search *s, const char *wording, lt_how_often meaning)
{
    size_t size = strlen(wording);
    const char *at = size > 1 ? strstr(s->sentence, wording) : NULL;
    if (at && (!s->at || at < s->at || (at == s->at && size > s->size)))
        *s = (search){.sentence = s->sentence, .at = at, .size = size, .found = meaning};
}

lt_how_often lt_how_often_read(const lt_item *item, const char *sentence, size_t size, bool is_reply)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, spell_frequencies);
    g_autofree char *spelt = spell_out(sentence, size, SIZE_MAX);
    search s = {.sentence = spelt, .found.value = -1};
    for (int value = 0; is_reply && value <= item->most; value++) {
        const char *option = item->options[value];
        g_autofree char *wording = spell_out(option, strlen(option), SIZE_MAX);
        try_wording(&s, wording, (lt_how_often){value, true});
    }
    for (size_t i = 0; i < G_N_ELEMENTS(frequencies); i++) {
        lt_how_often meaning = {lt_item_answer_for_share(item, (double)frequencies[i].days / LT_SCALE_DAYS)};
        for (char **wording = spelt_frequencies[i]; *wording && (is_reply || !frequencies[i].is_vague);
             wording++)
            try_wording(&s, *wording, meaning);
    }
    return s.found;
}

const lt_item *lt_scale_item_read_out(const lt_scale *scale, const char *turn)
{
    g_autofree char *spelt = spell_out(turn, strlen(turn), SIZE_MAX);
    const lt_item *last = NULL;
    const char *last_at = NULL;
    for (const lt_item *item = scale->items; item < scale->items + scale->n_items; item++) {
        g_autofree char *title = spell_out(item->title, strlen(item->title), TITLE_WORDS);
        const char *at = title[1] ? g_strrstr(spelt, title) : NULL;
        if (at && (!last || at > last_at)) {
            last = item;
            last_at = at;
        }
    }
    return last;
}
