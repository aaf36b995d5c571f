/* Statistics, and summaries of frames that come from feature files. */
#include "tests/support.h"

#include "base/random.h"
#include "voice/statistics.h"

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static double central_moment(const float *values, size_t count, double mean, int order)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pow(values[i] - mean, order);
    return sum / (double)count;
}

TEST(voice, statistics_match_their_definitions)
{
    const size_t counts[] = {2, 3, 256, 257, 1000, 32768, 32769, 50000};
    for (size_t k = 0; k < G_N_ELEMENTS(counts); k++) {
        size_t count = counts[k];
        lt_random random = lt_random_new(1, k);
        g_autofree float *values = g_new(float, count);
        lt_tally tally = {0};
        for (size_t i = 0; i < count; i++)
            lt_tally_add(&tally, values[i] = (k % 2 ? 3000 : -40) + 10 * exp(lt_random_normal(&random) / 2));
        float found[LT_VOICE_N_STATISTICS];
        lt_tally_describe(&tally, found);
        lt_tally_clear(&tally);
        qsort(values, count, sizeof(float), compare_floats);
        double mean = central_moment(values, count, 0, 1), variance = central_moment(values, count, mean, 2);
        const double expected[] = {mean,
                                   values[count - 1],
                                   values[0],
                                   (values[(count - 1) / 2] + values[count / 2]) / 2,
                                   sqrt(variance),
                                   central_moment(values, count, mean, 3) / pow(variance, 1.5),
                                   central_moment(values, count, mean, 4) / (variance * variance) - 3};
        for (int s = 0; s < LT_VOICE_N_STATISTICS; s++) {
            double tolerance = s == LT_VOICE_MEDIAN && count > 32768 ? 1e-3 : 1e-5;
            g_assert_cmpfloat_with_epsilon(found[s], expected[s], tolerance * (1 + fabs(expected[s])));
        }
    }
}

TEST(voice, summarises_feature_files_over_any_turns)
{
    const lt_voice_turn turns[] = {{1, 2, 0.5}, {0.1, 0.3, NAN}, {9, 10, NAN}, {1.5, INFINITY, NAN}};
    g_autoptr(lt_voice_summary) summary = lt_voice_summary_new(turns, G_N_ELEMENTS(turns));
    for (size_t i = 0; i < 300; i++) {
        float covarep[LT_VOICE_N_COVAREP] = {[LT_VOICE_F0] = (float)i,
                                             [LT_VOICE_VOICED] = i >= 120,
                                             [LT_VOICE_NAQ] = i >= 120 ? 0.1F : 9,
                                             [LT_VOICE_MCEP] = i == 199 ? -INFINITY : (float)i};
        lt_voice_frame frame = lt_voice_frame_from_columns(i, covarep, NULL);
        lt_voice_summary_add(summary, &frame);
    }
    const lt_voice_description *voices = lt_voice_summary_finish(summary), *first = &voices[0];
    g_assert_cmpfloat(first->statistics[LT_VOICE_F0][LT_VOICE_MIN], ==, 120);
    g_assert_cmpfloat(first->statistics[LT_VOICE_F0][LT_VOICE_MAX], ==, 199);
    g_assert_cmpfloat(first->statistics[LT_VOICE_MCEP][LT_VOICE_MEAN], ==, 149);
    g_assert_cmpfloat(first->statistics[LT_VOICE_NAQ][LT_VOICE_MAX], ==, 0.1F);
    g_assert_cmpint(first->feature_reasons[LT_VOICE_NAQ], ==, LT_MISSING_SPREAD);
    g_assert_cmpint(first->feature_reasons[LT_VOICE_FORMANT], ==, LT_MISSING_IN_FILE);
    g_assert_cmpint(first->feature_reasons[LT_VOICE_JITTER], ==, LT_MISSING_AUDIO);
    g_assert_cmpint(first->measure_reasons[LT_VOICE_PAUSES], ==, LT_MISSING_AUDIO);
    g_assert_cmpint(voices[1].feature_reasons[LT_VOICE_F0], ==, LT_MISSING_UNVOICED);
    g_assert_cmpint(voices[2].feature_reasons[LT_VOICE_F0], ==, LT_MISSING_FRAMES);
    /* Frames that two turns share count once. */
    g_assert_cmpfloat(voices[G_N_ELEMENTS(turns)].statistics[LT_VOICE_F0][LT_VOICE_MEAN], ==, 209.5);
}
