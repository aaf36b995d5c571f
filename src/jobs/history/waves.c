#include "jobs/history/waves.h"

#include "record/speaker.h"
#include "record/spelling.h"

lt_wave_days *lt_wave_days_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

void lt_wave_days_add(lt_wave_days *days, const char *person, double day)
{
    GArray *own = (GArray *)lt_wave_days_of(days, person);
    if (!own)
        g_hash_table_insert(days, lt_name_fold(person), own = g_array_new(FALSE, FALSE, sizeof(double)));
    size_t place = own->len;
    while (place > 0 && g_array_index(own, double, place - 1) > day)
        place--;
    if (place == 0 || g_array_index(own, double, place - 1) != day)
        g_array_insert_val(own, place, day);
}

lt_wave_days *lt_wave_days_load(const char *path, const lt_read_options *options, GError **error)
{
    lt_read_options table = lt_answer_table_options(options);
    table.read_dates = true;
    g_autoptr(GPtrArray) records = lt_records_load(path, &table, error);
    g_autoptr(GHashTable) days = records ? lt_wave_days_new() : NULL;
    for (size_t i = 0; records && i < records->len; i++) {
        const lt_record *record = records->pdata[i];
        const char *person = lt_answer_table_person(record);
        if (!person || isnan(record->time_s)) {
            lt_fail_at(error, path, record->line, "each row of --wave-dates needs a person and a date");
            return NULL;
        }
        lt_wave_days_add(days, person, lt_day_of(record->time_s));
    }
    return g_steal_pointer(&days);
}

const GArray *lt_wave_days_of(const lt_wave_days *days, const char *person)
{
    g_autofree char *key = days ? lt_name_fold(person) : NULL;
    return key ? g_hash_table_lookup((GHashTable *)days, key) : NULL;
}

lt_dated_wave lt_dated_wave_at(const GArray *days, size_t index)
{
    return (lt_dated_wave){g_array_index(days, double, index),
                           index > 0 ? g_array_index(days, double, index - 1) : -INFINITY};
}

char *lt_wave_key(const char *person, const char *wave)
{
    g_autofree char *who = lt_name_fold(person), *when = lt_name_fold(wave ? wave : "");
    return g_strconcat(who, *when ? "\n" : "", when, NULL);
}

lt_read_options lt_answer_table_options(const lt_read_options *options)
{
    return (lt_read_options){.encoding = options->encoding,
                             .person_column = options->person_column,
                             .date_column = options->date_column,
                             .wave_column = options->wave_column,
                             .date_order = options->date_order,
                             .keep_fields = true,
                             .text_optional = true,
                             .observer = options->observer};
}

const char *lt_answer_table_person(const lt_record *record)
{
    const char *id = json_object_get_string(record->id);
    if (record->person || record->anonymous)
        return record->person;
    if (id && *id && !lt_cell_marks_gap(id))
        return id;
    const char *column = lt_record_find_key(record, (const char *[]){"subject", "recordid", "pid", NULL});
    return column ? lt_record_field(record, column) : NULL;
}
