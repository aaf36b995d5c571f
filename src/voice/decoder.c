/* libsndfile reads the file, through callbacks that mend the size of a WAV that its recorder never closed.
 * What libsndfile does not know, the ffmpeg program decodes into a pipe. */
#include "voice/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sndfile.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RIFF_HEADER = 12, CHUNK_HEADER = 8, MAX_CHUNKS = 64, SLACK_BYTES = 4096 };
/* libsndfile's codes for MP3. Before 1.1 it neither names nor reads the format, which then goes to ffmpeg. */
enum { FORMAT_MPEG = 0x230000, FORMAT_LAYER_III = 0x82 };
/* Some programs store 32-bit integers' range in float files; nothing real lies beyond it. */
static const float LARGEST_SAMPLE = 0x1p32F;

struct lt_decoder {
    SNDFILE *file;
    int source, n_channels;
    sf_count_t size, position;
    sf_count_t size_field; /* where a data size must read as "to the end"; 0 if nowhere */
    GPid ffmpeg;
    int pipe;
    size_t n_invalid;
    bool failed;
    bool reads_to_end; /* in its format, sound is all that a file holds */
};

int lt_decoder_source(const lt_file_ref *file, GError **error)
{
    if (file->member || file->bytes)
        return lt_file_ref_spool(file, error);
    bool is_standard_input = g_str_equal(file->path, "-");
    struct stat status;
    bool exists = (is_standard_input ? fstat(STDIN_FILENO, &status) : stat(file->path, &status)) == 0;
    if (exists && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return lt_file_ref_spool(file, error);
    if (exists && !S_ISREG(status.st_mode)) {
        lt_fail_at(error, file->name, 0, "is a %s; name the audio files themselves",
                   S_ISDIR(status.st_mode) ? "folder" : "device");
        return -1;
    }
    int source =
        is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(file->path, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        lt_fail_errno(error, file->name);
    return source;
}

int lt_decoder_source_of_bytes(GBytes *bytes, const char *name, GError **error)
{
    gsize size;
    const void *data = g_bytes_get_data(bytes, &size);
    int source = memfd_create("recording", MFD_CLOEXEC);
    if (source >= 0 && write(source, data, size) == (ssize_t)size)
        return source;
    lt_fail_errno(error, name);
    if (source >= 0)
        close(source);
    return -1;
}

static sf_count_t source_size(void *data)
{
    return ((lt_decoder *)data)->size;
}

static sf_count_t source_tell(void *data)
{
    return ((lt_decoder *)data)->position;
}

static sf_count_t source_seek(sf_count_t offset, int whence, void *data)
{
    lt_decoder *decoder = data;
    sf_count_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? decoder->position : decoder->size;
    return decoder->position = origin + offset;
}

static sf_count_t source_read(void *bytes, sf_count_t count, void *data)
{
    lt_decoder *decoder = data;
    ssize_t n_read = pread(decoder->source, bytes, count, decoder->position);
    if (n_read < 0) {
        decoder->failed = true;
        return 0;
    }
    for (sf_count_t i = 0; decoder->size_field && i < 4; i++) {
        sf_count_t offset = decoder->size_field + i - decoder->position;
        if (offset >= 0 && offset < n_read)
            ((guint8 *)bytes)[offset] = 0xFF;
    }
    decoder->position += n_read;
    return n_read;
}

/* Gives the size that a WAV's header claims for its samples, and sets where they start; -1 for other files.
 */
static sf_count_t find_wav_data(int source, sf_count_t *start)
{
    char riff[RIFF_HEADER];
    if (pread(source, riff, sizeof riff, 0) != sizeof riff || memcmp(riff, "RIFF", 4) != 0)
        return -1;
    struct {
        char id[4];
        guint32 size;
    } chunk;
    *start = RIFF_HEADER;
    for (int i = 0; i < MAX_CHUNKS && pread(source, &chunk, CHUNK_HEADER, *start) == CHUNK_HEADER; i++) {
        sf_count_t size = GUINT32_FROM_LE(chunk.size);
        *start += CHUNK_HEADER;
        if (memcmp(chunk.id, "data", 4) == 0)
            return size;
        *start += size + size % 2;
    }
    return -1;
}

/* A recorder that dies leaves the size that it wrote last, and samples where the next chunk would start. */
static bool samples_go_on(const lt_decoder *decoder, sf_count_t end, bool *is_second_file)
{
    char id[5] = "";
    end += end % 2;
    if (decoder->size - end < SLACK_BYTES || pread(decoder->source, id, 4, end) != 4)
        return false;
    *is_second_file = g_str_equal(id, "RIFF");
    /* Some writers leave out the byte that makes a chunk's size even. */
    return strspn(id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " _") < 3;
}

static void open_with_library(lt_decoder *decoder, SF_INFO *info, lt_audio_format *format)
{
    sf_count_t start = 0, claimed = find_wav_data(decoder->source, &start);
    if (claimed == 0 ? start < decoder->size
                     : claimed > 0 && samples_go_on(decoder, start + claimed, &decoder->failed))
        decoder->size_field = start - 4;
    format->unfinished = decoder->size_field || claimed > decoder->size - start;
    SF_VIRTUAL_IO callbacks = {.get_filelen = source_size,
                               .seek = source_seek,
                               .read = source_read,
                               .write = NULL,
                               .tell = source_tell};
    decoder->file = sf_open_virtual(&callbacks, SFM_READ, info, decoder);
    int type = info->format & SF_FORMAT_TYPEMASK;
    bool is_mp3 = type == FORMAT_MPEG || (info->format & SF_FORMAT_SUBMASK) == FORMAT_LAYER_III;
    decoder->reads_to_end = decoder->file && (is_mp3 || type == SF_FORMAT_OGG);
    /* The length of an MP3 is only an estimate. */
    if (decoder->file && info->frames != SF_COUNT_MAX && !is_mp3)
        format->n_declared = info->frames;
}

static bool open_with_ffmpeg(lt_decoder *decoder, SF_INFO *info, bool is_upload, const char *name,
                             GError **error)
{
    /* Only the file protocol, so that a playlist cannot make it use the network. */
    g_autofree char *line =
        g_strconcat("ffmpeg -nostdin -v quiet -protocol_whitelist file ",
                    is_upload ? "-format_whitelist aac,amr,asf,avi,matroska,mov,mp3,ogg,wav " : "",
                    "-i file:/dev/stdin -vn -map_metadata -1 -c:a pcm_f32be -f au -", NULL);
    g_auto(GStrv) command = g_strsplit(line, " ", -1);
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, (const char *const *)command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
            NULL, decoder->source, -1, -1, NULL, NULL, 0, &decoder->ffmpeg, NULL, &decoder->pipe, NULL, NULL))
        return lt_fail(error, LT_ERROR_INPUT,
                       "%s: is not readable as WAV, FLAC, Ogg or AIFF; for other formats, install ffmpeg",
                       name);
    /* libsndfile closes the descriptor that it fails on, so it gets one of its own. */
    decoder->file = sf_open_fd(fcntl(decoder->pipe, F_DUPFD_CLOEXEC, 0), SFM_READ, info, SF_TRUE);
    return decoder->file ||
           lt_fail(error, LT_ERROR_INPUT, "%s: is damaged or holds no audio; export it again as WAV", name);
}

lt_decoder *lt_decoder_open(int source, const char *name, lt_audio_format *format, GError **error)
{
    g_autoptr(lt_decoder) decoder = g_new(lt_decoder, 1);
    *decoder = (lt_decoder){.source = source, .size = lseek(source, 0, SEEK_END), .pipe = -1};
    *format = (lt_audio_format){.by_ffmpeg = format->by_ffmpeg, .is_upload = format->is_upload};
    if (decoder->size <= 0) {
        lt_fail(error, LT_ERROR_INPUT, "%s: is empty", name);
        return NULL;
    }
    SF_INFO info = {0};
    if (!format->by_ffmpeg)
        open_with_library(decoder, &info, format);
    if (!decoder->file && !open_with_ffmpeg(decoder, &info, format->is_upload, name, error))
        return NULL;
    format->rate_hz = info.samplerate;
    format->n_channels = decoder->n_channels = info.channels;
    return g_steal_pointer(&decoder);
}

static bool ffmpeg_succeeded(lt_decoder *decoder)
{
    int status = 0;
    while (waitpid(decoder->ffmpeg, &status, 0) < 0 && errno == EINTR)
        continue;
    decoder->ffmpeg = 0;
    return status == 0;
}

void lt_decoder_free(lt_decoder *decoder)
{
    if (decoder->file)
        sf_close(decoder->file);
    if (decoder->pipe >= 0)
        close(decoder->pipe);
    if (decoder->ffmpeg) {
        kill(decoder->ffmpeg, SIGKILL);
        ffmpeg_succeeded(decoder);
    }
    g_free(decoder);
}

size_t lt_decoder_read(lt_decoder *decoder, float *samples, size_t count)
{
    size_t n_read = sf_readf_float(decoder->file, samples, (sf_count_t)count);
    decoder->failed |= sf_error(decoder->file) != SF_ERR_NO_ERROR;
    for (size_t i = 0; i < n_read * decoder->n_channels; i++)
        if (!(fabsf(samples[i]) <= LARGEST_SAMPLE)) {
            samples[i] = 0;
            decoder->n_invalid++;
        }
    return n_read;
}

size_t lt_decoder_n_invalid(const lt_decoder *decoder)
{
    return decoder->n_invalid;
}

bool lt_decoder_broke_off(lt_decoder *decoder)
{
    return (decoder->ffmpeg && !ffmpeg_succeeded(decoder)) || decoder->failed;
}

bool lt_decoder_stopped_short(const lt_decoder *decoder)
{
    return decoder->reads_to_end && decoder->size - decoder->position > SLACK_BYTES;
}
