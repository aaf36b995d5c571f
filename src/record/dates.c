/* The clock is found and taken out first; three parts must then be left: day, month and year in some order.
 */
#include "record/dates.h"

#include "base/regex.h"

#include <math.h>

enum {
    DAY_S = 86400,
    MAX_DATE_BYTES = 100,
    JULIAN_DAY_OF_1970 = 719163,
    SERIAL_OF_1970 = 25569,
    SERIAL_OF_1980 = 29221,
    DAYS_1900_TO_1904 = 1462
};

static const char clock_pattern[] =
    "(?<![0-9])(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:[.,](?<fraction>[0-9]+))?)?"
    "\\s*(?:(?<half>[ap])\\.?\\s?m\\b\\.?)?\\s*(?<zone>(?:z|utc|gmt|[ecmp][sd]t|[cew]es?t|ae[sd]t|nz[sd]t|["
    "bhjk]st|msk|sgt|hkt)\\b)?"
    "\\s*(?:(?<sign>[+-])(?<zone_hour>[0-9]{1,2}?):?(?<zone_minute>[0-9]{2})?(?![0-9:]))?";

typedef struct {
    int number, n_digits; /* a month's name has no digits */
} date_part;

static double day_start_s(int year, int month, int day)
{
    if (year < 1 || year > 9999 || month > 12 || day > 31 || !g_date_valid_dmy(day, month, year))
        return NAN;
    GDate date = {0};
    g_date_set_dmy(&date, day, month, year);
    return ((double)g_date_get_julian(&date) - JULIAN_DAY_OF_1970) * DAY_S;
}

/* Each kind of number has a range of its own for the years in which people have kept such files. */
static double read_number(const lt_dates *dates, double number)
{
    /* Outside a workbook, a smaller number counts days as R or Stata does, from 1970 or 1960. */
    if (number >= (dates->in_workbook ? 1e4 : SERIAL_OF_1980) && number < 1e5)
        return round((number - SERIAL_OF_1970 + (dates->serials_from_1904 ? DAYS_1900_TO_1904 : 0)) * DAY_S);
    if (number >= 19000101 && number < 22000101)
        return day_start_s((int)number / 10000, (int)number / 100 % 100, (int)number % 100);
    for (int64_t per_s = 1; per_s <= 1000000000; per_s *= 1000)
        if (number / (double)per_s >= 1e8 && number / (double)per_s < 1e10)
            return number / (double)per_s;
    return NAN;
}

static double group_number(const GMatchInfo *match, const char *name)
{
    g_autofree char *digits = g_match_info_fetch_named(match, name);
    double number = digits ? g_ascii_strtod(digits, NULL) : 0;
    return digits && g_str_equal(name, "fraction") ? number / pow(10, (double)strlen(digits)) : number;
}

/* The first byte of a group; 0 where it is empty. */
static char group_mark(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return (char)(text ? *text : 0);
}

static double zone_hours(const GMatchInfo *match)
{
    static const struct {
        const char *name;
        int hours;
    } zones[] = {{"est", -5}, {"edt", -4},  {"cst", -6},  {"cdt", -5},  {"mst", -7},  {"mdt", -6},
                 {"pst", -8}, {"pdt", -7},  {"bst", 1},   {"cet", 1},   {"cest", 2},  {"west", 1},
                 {"eet", 2},  {"eest", 3},  {"msk", 3},   {"sgt", 8},   {"hkt", 8},   {"jst", 9},
                 {"kst", 9},  {"aest", 10}, {"aedt", 11}, {"nzst", 12}, {"nzdt", 13}, {"hst", -10}};
    g_autofree char *zone = g_match_info_fetch_named(match, "zone");
    for (size_t i = 0; zone && i < G_N_ELEMENTS(zones); i++)
        if (g_str_equal(zone, zones[i].name))
            return zones[i].hours;
    double hours = group_number(match, "zone_hour") + group_number(match, "zone_minute") / 60;
    return group_mark(match, "sign") == '-' ? -hours : hours;
}

/* Blanks the clock in `text`, and gives it in seconds from midnight UTC; NAN for an impossible one. */
static double take_clock(char *text)
{
    if (!strchr(text, ':'))
        return 0;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(lt_regex(clock_pattern), text, 0, &match))
        return NAN;
    double hour = group_number(match, "hour"), minute = group_number(match, "minute");
    double second = group_number(match, "second") + group_number(match, "fraction");
    if (hour > 24 || minute > 59 || second >= 61)
        return NAN;
    char half = group_mark(match, "half");
    if (hour <= 12 && half)
        hour = fmod(hour, 12) + (half == 'p' ? 12 : 0);
    double seconds = (hour - zone_hours(match)) * 3600 + minute * 60 + second;
    int start, end;
    g_match_info_fetch_pos(match, 0, &start, &end);
    memset(text + start, ' ', end - start);
    return seconds;
}

/* From 1; 0 when the word is neither one of the names nor its first three letters or more. */
static int find_name(const char *word, size_t length, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (length >= MIN(3, strlen(names[i])) && strncmp(names[i], word, length) == 0)
            return i + 1;
    return 0;
}

static bool split_parts(const char *text, date_part parts[3])
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    static const char *const fillers[] = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
                                          "sunday", "t",       "at",        "of",       "st",     "nd",
                                          "rd",     "th",      "z",         "utc",      NULL};
    size_t count = 0;
    while (*(text += strspn(text, " ,./-:"))) {
        size_t n_digits = strspn(text, "0123456789"), n_letters = strspn(text, G_CSET_a_2_z);
        if (n_digits > 4 || n_digits + n_letters == 0)
            return false;
        if (n_digits > 0 || !find_name(text, n_letters, fillers)) {
            int number =
                n_digits ? (int)g_ascii_strtoull(text, NULL, 10) : find_name(text, n_letters, months);
            if (count == 3)
                return false;
            parts[count++] = (date_part){number, (int)n_digits};
        }
        text += n_digits + n_letters;
    }
    return count == 3;
}

static int full_year(date_part year)
{
    if (year.n_digits == 2)
        return year.number + (year.number < 69 ? 2000 : 1900);
    return year.n_digits == 4 ? year.number : 0;
}

static lt_date_status read_either_order(lt_dates *dates, const date_part parts[3], bool dotted, double *day_s)
{
    for (size_t end = 0; end < 2 && parts[0].n_digits == 2 && parts[2].n_digits == 2; end++) {
        dates->n_changes[end] += dates->last_ends[end] != parts[2 * end].number + 1;
        dates->last_ends[end] = parts[2 * end].number + 1;
    }
    double day_first = day_start_s(full_year(parts[2]), parts[1].number, parts[0].number);
    double month_first = day_start_s(full_year(parts[2]), parts[0].number, parts[1].number);
    if (isnan(day_first) && isnan(month_first))
        return LT_DATE_UNREADABLE;
    if (dates->order == LT_ORDER_UNKNOWN && (isnan(day_first) || isnan(month_first)))
        dates->order = isnan(day_first) ? LT_ORDER_MONTH_FIRST : LT_ORDER_DAY_FIRST;
    /* Those who write dots put the day first. */
    if (dates->order == LT_ORDER_UNKNOWN && !dotted && day_first != month_first)
        return LT_DATE_AMBIGUOUS;
    *day_s = dates->order == LT_ORDER_MONTH_FIRST ? month_first : day_first;
    return isnan(*day_s) ? LT_DATE_OTHER_ORDER : LT_DATE_READ;
}

static lt_date_status read_day(lt_dates *dates, const char *text, double *day_s)
{
    date_part parts[3];
    if (!split_parts(text, parts))
        return LT_DATE_UNREADABLE;
    if (parts[0].n_digits == 4 || (dates->order == LT_ORDER_YEAR_FIRST && parts[0].n_digits == 2))
        *day_s = day_start_s(full_year(parts[0]), parts[1].number, parts[2].number);
    else if (parts[0].n_digits == 0)
        *day_s = day_start_s(full_year(parts[2]), parts[0].number, parts[1].number);
    else if (parts[1].n_digits == 0)
        *day_s = day_start_s(full_year(parts[2]), parts[1].number, parts[0].number);
    else
        return read_either_order(dates, parts, strchr(text, '.'), day_s);
    return isnan(*day_s) ? LT_DATE_UNREADABLE : LT_DATE_READ;
}

/* 202403141530, 20240314153000 and 20240314T153000Z with the usual marks; NULL for anything else. */
static char *spell_out(const char *text)
{
    size_t n_digits = strspn(text, G_CSET_DIGITS);
    const char *clock = n_digits >= 8 ? text + 8 + (text[8] == 'T' || text[8] == '_') : "";
    size_t n_clock_digits = strspn(clock, G_CSET_DIGITS);
    if ((n_clock_digits != 4 && n_clock_digits != 6) || !g_str_has_prefix(text, "20"))
        return NULL;
    return g_strdup_printf("%.4s-%.2s-%.2s %.2s:%.2s%s%s", text, text + 4, text + 6, clock, clock + 2,
                           n_clock_digits == 6 ? ":" : "", clock + 4);
}

static int two_digits(const char *text)
{
    return 10 * (text[0] - '0') + text[1] - '0';
}

/* What programs mostly write: a day, perhaps with minutes, seconds and Z. The general way would take
 * longer than all the rest of reading its row. NAN for anything else. */
static double read_iso(const char *text)
{
    static const char form[] = "0000-00-00 00:00:00";
    enum { DAY_SIZE = 10, MINUTE_SIZE = 16, SECOND_SIZE = 19 };
    size_t size = 0;
    while (form[size] &&
           (form[size] == '0' ? g_ascii_isdigit(text[size])
                              : text[size] == form[size] || (size == DAY_SIZE && text[size] == 'T')))
        size++;
    bool has_clock = size == MINUTE_SIZE || size == SECOND_SIZE;
    if ((!has_clock && size != DAY_SIZE) || text[size + (has_clock && text[size] == 'Z')])
        return NAN;
    int hour = has_clock ? two_digits(text + 11) : 0, minute = has_clock ? two_digits(text + 14) : 0,
        second = size == SECOND_SIZE ? two_digits(text + 17) : 0;
    double day_s = day_start_s(100 * two_digits(text) + two_digits(text + 2), two_digits(text + 5),
                               two_digits(text + 8));
    return hour < 24 && minute < 60 && second < 60 ? day_s + hour * 3600 + minute * 60 + second : NAN;
}

lt_date_status lt_dates_read(lt_dates *dates, const char *text, double *time_s)
{
    if (!isnan(*time_s = read_iso(text)))
        return LT_DATE_READ;
    g_autofree char *spelt_out = spell_out(text);
    text = spelt_out ? spelt_out : text;
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (end > text && !*end) {
        *time_s = read_number(dates, number);
        return isnan(*time_s) ? LT_DATE_UNREADABLE : LT_DATE_READ;
    }
    /* Compatibility forms include the narrow space before PM, and full-width digits. */
    g_autofree char *plain =
        strlen(text) > MAX_DATE_BYTES ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    if (!plain)
        return LT_DATE_UNREADABLE;
    g_autofree char *lower = g_ascii_strdown(plain, -1);
    /* JavaScript and Java name the zone again after its offset. */
    char *aside = strpbrk(lower, "([");
    if (aside && aside > lower)
        *aside = '\0';
    double clock_s = take_clock(lower), day_s = NAN;
    lt_date_status status = isnan(clock_s) ? LT_DATE_UNREADABLE : read_day(dates, lower, &day_s);
    *time_s = day_s + clock_s;
    return status;
}

lt_date_order lt_date_order_parse(const char *name)
{
    static const char *const names[] = {[LT_ORDER_DAY_FIRST] = "dmy", "mdy", "ymd"};
    lt_date_order order = LT_ORDER_YEAR_FIRST;
    while (order != LT_ORDER_UNKNOWN && g_strcmp0(name, names[order]) != 0)
        order--;
    return order;
}
