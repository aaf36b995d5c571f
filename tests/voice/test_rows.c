/* Responses, channels, batches and the shape of the output. */
#include "tests/voice/vowel.h"

#include "base/random.h"
#include "voice/voice.h"

static void add_speech(GArray *sound, double start_s, double duration_s, double f0_hz)
{
    sound_add_noise(sound, start_s - (double)sound->len / VOWEL_RATE_HZ, 1e-4);
    sound_add_vowel(sound, (vowel){duration_s, f0_hz, .syllables_per_s = 4}, NULL);
}

TEST(voice, splits_responses_at_long_pauses)
{
    g_autoptr(GArray) sound = sound_new();
    add_speech(sound, 0.5, 1, 120);
    add_speech(sound, 2, 1.5, 120);
    add_speech(sound, 5, 1, 180);
    sound_save_wav("talk.wav", sound);
    g_autoptr(lt_json) rows = test_rows("lowtide voice talk.wav --responses --speech-model none");
    g_assert_cmpuint(lt_json_length(rows), ==, 2);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.start_s"), 0.5, 0.03);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.end_s"), 3.5, 0.03);
    g_assert_cmpfloat(test_number(rows, "0.syllables"), ==, 10);
    g_assert_cmpfloat(test_number(rows, "0.pauses"), ==, 1);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.pause_mean_s"), 0.5, 0.04);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.speaking_rate"), 10.0 / 3, 0.1);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.articulation_rate"), 4, 0.1);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "1.f0_hz_median"), 180, 1);
    g_autoptr(lt_json) whole = test_rows("lowtide voice talk.wav --all-statistics");
    g_assert_cmpfloat(test_number(whole, "0.pauses"), ==, 2);
    g_assert_cmpfloat(test_number(whole, "0.f0_hz_max"), ==, test_number(rows, "1.f0_hz_max"));
    g_autoptr(lt_json) finer =
        test_rows("lowtide voice talk.wav --responses --min-pause 0.3 --features pitch");
    g_assert_cmpuint(lt_json_length(finer), ==, 3);
}

TEST(voice, keeps_the_speakers_of_a_call_apart)
{
    g_autoptr(GArray) asker = sound_new();
    g_autoptr(GArray) answerer = sound_new();
    add_speech(asker, 0.2, 1, 220);
    add_speech(answerer, 2, 1, 110);
    add_speech(asker, 3.5, 1, 220);
    add_speech(answerer, 4.9, 0.5, 110);
    g_array_set_size(asker, answerer->len);
    /* Each microphone hears the other speaker, 20 dB down. */
    for (guint i = 0; i < asker->len; i++) {
        float *left = &g_array_index(asker, float, i), *right = &g_array_index(answerer, float, i),
              own = *left;
        *left += 0.1F * *right;
        *right += 0.1F * own;
    }
    sound_save("call.wav", asker, answerer, 8000, SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    test_refused(1, "a different speaker on each channel; choose one with --channel",
                 "lowtide voice call.wav");
    g_autoptr(lt_json) rows = test_rows("lowtide voice call.wav --responses --channel 2");
    g_assert_cmpuint(lt_json_length(rows), ==, 2);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.latency_s"), 0.8, 0.05);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "1.latency_s"), 0.4, 0.05);
    g_autoptr(lt_json) each = test_rows("lowtide voice call.wav --channel each");
    g_assert_cmpfloat_with_epsilon(test_number(each, "0.f0_hz_mean"), 220, 2);
    g_assert_cmpfloat_with_epsilon(test_number(each, "1.f0_hz_mean"), 110, 2);
    g_assert_cmpfloat(test_number(each, "1.channel"), ==, 2);
    g_assert_cmpfloat(test_number(each, "1.pauses"), ==, 0);
    assert_contains(lt_json_text(test_at(each, "1.missing.above the recording's bandwidth")), "f5_hz");
    g_autoptr(lt_json) mixed = test_rows("lowtide voice call.wav --channel mix --features pitch");
    g_assert_cmpfloat_with_epsilon(test_number(mixed, "0.speech_s"), 3.5, 0.1);
}

TEST(voice, gives_the_same_frames_on_any_number_of_threads)
{
    g_autoptr(GArray) sound = sound_new();
    /* Across the ends of blocks, and of one thread's round of blocks. */
    add_speech(sound, 3.7, 0.6, 130);
    sound_add_noise(sound, 11.2, 0);
    add_speech(sound, 15.6, 0.8, 190);
    sound_save("talk.wav", sound, NULL, 22050, SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    g_autofree char *alone = test_output("lowtide voice talk.wav --frames --format csv --threads 1");
    g_autofree char *shared = test_output("lowtide voice talk.wav --frames --format csv --threads 3");
    g_assert_true(g_str_has_prefix(alone, "file,time_s,f0_hz,voiced,naq,"));
    g_assert_true(g_str_equal(alone, shared));
}

TEST(voice, goes_on_past_a_bad_file_and_keeps_its_place)
{
    g_autoptr(lt_json) alone = vowel_measure((vowel){0.3}, "");
    test_write("empty.wav", "");
    g_autoptr(test_result) result = test_run("lowtide voice empty.wav vowel.wav absent.wav vowel.wav > rows");
    g_assert_cmpint(result->status, ==, 1);
    assert_contains(result->err, "2 of the 4 recordings");
    g_autoptr(lt_json) rows = test_rows("cat rows");
    g_assert_cmpstr(test_string(rows, "0.skipped"), ==, "empty.wav: is empty");
    g_assert_true(json_object_equal(test_at(rows, "1"), alone));
    g_assert_true(json_object_equal(test_at(rows, "3"), alone));
    g_autofree char *csv = test_output("lowtide voice empty.wav vowel.wav --format csv || true");
    g_assert_true(
        g_regex_match_simple("^file,duration_s,.*\nempty.wav,+\r?\nvowel.wav[-0-9.,]+\r?\n$", csv, 0, 0));
}

static void assert_nulls_have_reasons(lt_json *row)
{
    const char *reasons = lt_json_text(test_at(row, "missing"));
    json_object_object_foreach (row, key, value) {
        bool explained = value != NULL;
        for (size_t i = 0; !explained && i < LT_VOICE_N_FEATURES; i++) {
            const lt_voice_feature_info *feature = lt_voice_feature_at(i);
            explained = g_str_equal(key, feature->name) &&
                        (strstr(reasons, key) || strstr(reasons, lt_voice_family_names[feature->family]));
        }
        g_assert_true(explained);
    }
}

/* Bursts of square waves, clicks and noise at any level, under the widest options. */
TEST(voice, explains_every_gap_in_arbitrary_sound)
{
    lt_random random = lt_random_new(7, 0);
    g_autoptr(GArray) sound = sound_new();
    for (int burst = 0; burst < 40; burst++) {
        size_t kind = lt_random_below(&random, 4), period = (size_t)exp(2 + 4.4 * lt_random_uniform(&random));
        double amplitude = pow(10, -2 * lt_random_uniform(&random));
        for (size_t i = lt_random_below(&random, 3500); i > 0; i--) {
            double shapes[] = {0, i % period < period / 2, i % period == 0, lt_random_uniform(&random) - 0.5};
            g_array_append_vals(sound, &(float){amplitude * shapes[kind]}, 1);
        }
    }
    sound_save_wav("odd.wav", sound);
    g_autoptr(lt_json) rows =
        test_rows("lowtide voice odd.wav --frames --f0-min 30 --f0-max 1200 --formant-max 8000");
    g_assert_cmpuint(lt_json_length(rows), >, 400);
    for (size_t i = 0; i < lt_json_length(rows); i++)
        assert_nulls_have_reasons(json_object_array_get_idx(rows, i));
}
