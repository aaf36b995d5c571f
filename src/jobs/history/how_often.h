/* How often someone says that they have had a complaint. Whether they have it is for the model to say. */
#pragma once

#include "jobs/history/scale.h"

/* The days that a questionnaire asks about. */
enum { LT_SCALE_DAYS = 14 };

/* The answer for a complaint on this share of the days. Any day at all makes it 1 or more. */
int lt_item_answer_for_share(const lt_item *item, double share);

typedef struct {
    int value;      /* of the answer; -1 where the sentence does not say */
    bool is_option; /* it is said in the item's own words, such as "Several days" */
} lt_how_often;

/* Of a clean sentence. The item's options count only in a reply, as do vague words such as "sometimes". */
lt_how_often lt_how_often_read(const lt_item *item, const char *sentence, size_t size, bool is_reply);

/* The last item that a turn reads out in the scale's own words; NULL if none. */
const lt_item *lt_scale_item_read_out(const lt_scale *scale, const char *turn);
