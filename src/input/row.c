#include "input/row.h"

void lt_row_add_record(lt_json *row, const lt_record *record)
{
    if (record->id)
        lt_json_set(row, "id", json_object_get(record->id));
    const char *const members[][2] = {{"person", record->person},
                                      {"conversation", record->conversation},
                                      {"speaker", record->speaker},
                                      {"text", record->text}};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        if (members[i][1])
            lt_json_set_string(row, members[i][0], members[i][1]);
}
