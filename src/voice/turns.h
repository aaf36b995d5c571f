/* Responses found from the sound alone, for a recording without a transcript. */
#pragma once

#include "voice/voice.h"

/* The lt_voice_turn of each response on a channel. A pause of `min_pause_s` ends one, and so does a speaker
 * on another channel, who is then the next one's prompt. */
GArray *lt_voice_find_turns(const lt_audio *audio, int channel, double min_pause_s);
