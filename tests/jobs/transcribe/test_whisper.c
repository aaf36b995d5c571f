#include "jobs/transcribe/search.h"
#include "nn/whisper/mel.h"
#include "tests/support.h"
#include "voice/audio.h"

#include <math.h>

static float *read_sentence(size_t n_mels)
{
    g_autoptr(lt_audio) audio =
        lt_audio_open(LT_FILE_AT(test_source_path("tests/jobs/transcribe/sentence.flac")), NULL, NULL);
    g_autoptr(lt_audio_stream) stream = lt_audio_stream_open(audio, 1, 1, NULL);
    g_autofree float *samples = g_new0(float, LT_WHISPER_FRAMES *LT_MEL_HOP + LT_MEL_WINDOW);
    lt_audio_stream_read(stream, samples + LT_MEL_WINDOW / 2, LT_WHISPER_FRAMES * LT_MEL_HOP);
    g_autoptr(lt_mel) mel = lt_mel_new(n_mels);
    float *levels = g_new(float, LT_WHISPER_FRAMES *n_mels);
    for (size_t frame = 0; frame < LT_WHISPER_FRAMES; frame++)
        lt_mel_measure(mel, samples + frame * LT_MEL_HOP, levels + frame * n_mels);
    lt_mel_scale(levels, LT_WHISPER_FRAMES * n_mels, 0);
    return levels;
}

/* Holds the tokens to the reference, and gives the states' largest and relative errors. */
static void compare(lt_precision precision, double *largest, double *relative)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(lt_whisper) model = lt_whisper_open("openai/whisper-tiny", precision, NULL, &error);
    g_assert_no_error(error);
    g_autoptr(lt_json) reference =
        lt_json_load(test_source_path("tests/jobs/transcribe/reference.json"), NULL);
    g_autofree float *mel = read_sentence(model->n_mels);
    g_auto(lt_whisper_scratch) scratch = {0};
    g_autofree lt_search *search = g_new0(lt_search, 1);
    const float *states = lt_whisper_listen(model, &scratch, &search->window, mel, LT_WHISPER_POSITIONS);
    lt_json *wanted = test_at(reference, "states"), *tokens = test_at(reference, "tokens");
    double errors = 0, squares = *largest = 0;
    for (size_t i = 0, stride = (size_t)test_number(reference, "stride"); i < lt_json_length(wanted); i++) {
        double value = json_object_get_double(json_object_array_get_idx(wanted, i));
        *largest = MAX(*largest, fabs(states[i * stride] - value));
        errors += pow(states[i * stride] - value, 2);
        squares += value * value;
    }
    *relative = sqrt(errors / squares);
    lt_search_begin(model, &scratch, &search, 1);
    while (search->languages[search->language] < 0.5F)
        search->language++;
    g_assert_cmpstr(g_array_index(model->vocabulary.languages, lt_whisper_language, search->language).code,
                    ==, "en");
    lt_search_finish(model, &scratch, &search, 1);
    g_assert_cmpuint(search->n_tokens, ==, lt_json_length(tokens));
    for (size_t i = 0; i < search->n_tokens; i++)
        g_assert_cmpint(search->tokens[i].id, ==, json_object_get_int(json_object_array_get_idx(tokens, i)));
    lt_search_clear(search);
    g_test_message("largest error %g, relative %g", *largest, *relative);
}

TEST(whisper, fp32_equals_transformers)
{
    double largest, relative;
    compare(LT_FP32, &largest, &relative);
    g_assert_cmpfloat(largest, <, 1e-3);
}

TEST(whisper, int8_stays_near_transformers)
{
    double largest, relative;
    compare(LT_INT8, &largest, &relative);
    g_assert_cmpfloat(relative, <, 0.2);
}

TEST(whisper, attention_in_int8_stays_near_fp32_at_any_length)
{
    enum { HEAD = LT_I8_HEAD_SIZE, N_QUERIES = 16, MOST_KEYS = 300 };
    static float keys[MOST_KEYS * HEAD], values[MOST_KEYS * HEAD], queries[N_QUERIES * HEAD];
    static float weights[MOST_KEYS * N_QUERIES], got[N_QUERIES * HEAD], wanted[N_QUERIES * HEAD];
    static lt_key_block blocks[3];
    lt_random random = lt_random_new(1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        keys[i] = (float)(5 + lt_random_normal(&random));
        values[i] = (float)lt_random_normal(&random);
        queries[i % G_N_ELEMENTS(queries)] = (float)(2 * lt_random_normal(&random));
    }
    const lt_kernels *kernels = lt_kernels_get();
    for (const size_t *n = (const size_t[]){1, 127, 128, 129, MOST_KEYS, 0}; *n; n++) {
        lt_rows k = {keys, HEAD, *n}, v = {values, HEAD, *n}, q = {queries, HEAD, N_QUERIES};
        kernels->cross(weights, N_QUERIES, k, q, HEAD, 0.125F);
        kernels->softmax_columns(weights, N_QUERIES, *n);
        kernels->mix(wanted, HEAD, N_QUERIES, weights, 1, N_QUERIES, v, HEAD);
        kernels->pack_keys_i8(blocks, k, v);
        kernels->attend_i8(got, HEAD, q, blocks, lt_divide_up(*n, LT_I8_BLOCK_KEYS), 0.125F, NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(got); i++)
            g_assert_cmpfloat_with_epsilon(got[i], wanted[i], 0.06);
    }
}

static size_t count_kept(const char *letters)
{
    lt_heard_token tokens[64];
    for (size_t i = 0; letters[i]; i++)
        tokens[i] = (lt_heard_token){.id = letters[i]};
    return lt_tokens_before_loop(tokens, strlen(letters));
}

TEST(whisper, a_loop_is_cut_to_its_first_round_and_plain_repeating_is_kept)
{
    g_assert_cmpuint(count_kept("xyzabababababababab"), ==, 5);
    g_assert_cmpuint(count_kept("xabcdefgabcdefgabcdefg"), ==, 8);
    g_assert_cmpuint(count_kept("xyzabababab"), ==, 11);
    g_assert_cmpuint(count_kept("abcdefghijabcdefghij"), ==, 20);
}
