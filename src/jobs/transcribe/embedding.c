#include "jobs/transcribe/embedding.h"

#include "base/array.h"
#include "jobs/transcribe/track.h"

#include <math.h>

enum { MOST_THREADS = 8 };

/* A turn, or an equal part of one that is longer than a window. */
typedef struct {
    size_t turn;
    lt_span places;
    size_t n_heard;
    GError *fault;
} piece;

typedef struct {
    const lt_whisper *model;
    const lt_track *track;
    GArray *pieces;
    float *sums; /* [piece, width] */
    size_t n_tasks;
} job;

static void clear_piece(void *data)
{
    g_clear_error(&((piece *)data)->fault);
}

static GArray *cut_pieces(const lt_track *track, const lt_voice_turn *turns, size_t n_turns)
{
    GArray *pieces = lt_array_new(sizeof(piece), clear_piece);
    for (size_t turn = 0; turn < n_turns; turn++) {
        size_t start = lt_track_place_at(track, turns[turn].start_s);
        size_t length = MAX(start, lt_track_place_at(track, turns[turn].end_s)) - start;
        size_t n_parts = lt_divide_up(length, LT_WHISPER_FRAMES);
        for (size_t part = 0; part < n_parts; part++) {
            piece added = {turn, {start + length * part / n_parts, start + length * (part + 1) / n_parts}};
            g_array_append_val(pieces, added);
        }
    }
    return pieces;
}

static void embed_pieces(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    const job *j = data;
    size_t width = j->model->width;
    g_auto(lt_whisper_scratch) scratch = {0};
    g_autofree float *mel = g_new(float, LT_WHISPER_FRAMES * j->model->n_mels);
    for (size_t i = task; i < j->pieces->len; i += j->n_tasks) {
        piece *one = &g_array_index(j->pieces, piece, i);
        size_t n_positions = lt_divide_up(one->places.end - one->places.start, 2);
        if (!lt_track_read(j->track, one->places, mel, 2 * n_positions, &one->fault))
            return;
        const float *states =
            lt_whisper_encode(j->model, &scratch, mel, n_positions, j->model->encoder.n_layers / 2);
        for (size_t at = 0; at < n_positions; at++) {
            if (!j->track->places[one->places.start + 2 * at].heard)
                continue;
            lt_kernels_get()->add_scaled(j->sums + i * width, states + at * width, 1, width);
            one->n_heard++;
        }
    }
}

static float *average(const job *j, size_t n_turns)
{
    size_t width = j->model->width;
    float *rows = g_new0(float, (n_turns + 1) * width);
    g_autofree size_t *counts = g_new0(size_t, n_turns + 1);
    for (guint i = 0; i < j->pieces->len; i++) {
        const piece *one = &g_array_index(j->pieces, piece, i);
        lt_kernels_get()->add_scaled(rows + one->turn * width, j->sums + i * width, 1, width);
        lt_kernels_get()->add_scaled(rows + n_turns * width, j->sums + i * width, 1, width);
        counts[one->turn] += one->n_heard;
        counts[n_turns] += one->n_heard;
    }
    for (size_t row = 0; row <= n_turns; row++)
        for (float *value = rows + row * width; value < rows + (row + 1) * width; value++)
            *value = counts[row] ? *value / (float)counts[row] : NAN;
    return rows;
}

float *lt_speech_embed(const lt_whisper *model, const lt_audio *audio, const lt_voice_turn *turns,
                       size_t n_turns, const lt_voice_options *options, GError **error)
{
    g_autoptr(lt_track) track =
        lt_track_new(audio, options->channel, model->n_mels, options->pool, options->observer, error);
    if (!track)
        return NULL;
    g_autoptr(GArray) pieces = cut_pieces(track, turns, n_turns);
    g_autofree float *sums = g_new0(float, pieces->len * model->width);
    job j = {.model = model,
             .track = track,
             .pieces = pieces,
             .sums = sums,
             .n_tasks = MIN(lt_pool_size(options->pool), MOST_THREADS)};
    lt_pool_for(options->pool, j.n_tasks, embed_pieces, &j);
    LT_FOR_EACH (piece, one, pieces)
        if (!lt_pass_on(error, one->fault))
            return NULL;
    return average(&j, n_turns);
}
