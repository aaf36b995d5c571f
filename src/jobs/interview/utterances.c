#include "jobs/interview/utterances.h"

#include "base/array.h"
#include "jobs/utterance/conversations.h"
#include "record/asides.h"
#include "record/words.h"

#include <math.h>

static lt_preceding follow(lt_conversations *conversations, const char *speaker, char *text)
{
    return lt_conversations_follow(
        conversations, &(lt_record){.text = text, .conversation = "interview", .speaker = (char *)speaker});
}

lt_person *lt_interview_participant(const lt_interview *interview)
{
    lt_person *person = lt_person_new(interview->id);
    lt_conversations *conversations = lt_conversations_new();
    for (guint i = 0; interview->has_words && i < interview->responses->len; i++) {
        const lt_response *response = lt_response_at(interview, i);
        if (response->prompt) {
            lt_preceding unused = follow(conversations, "Interviewer", response->prompt);
            lt_preceding_clear(&unused);
        }
        g_autofree lt_record *words =
            lt_record_with_heading(&(lt_record){.text = response->text, .heading = response->heading});
        size_t own_size = strlen(words->text);
        lt_text_append(&words->text, response->others_turns);
        lt_asides_add_turn(&words->asides, words->text, own_size);
        lt_writing writing = {.record = *words,
                              .preceding = follow(conversations, "Participant", response->text)};
        g_array_append_val(person->writings, writing);
    }
    lt_conversations_free(conversations);
    return person;
}

lt_foreign_responses lt_interview_find_foreign(const lt_interview *interview, const lt_detector *detector)
{
    size_t count = 0, foreign_bytes = 0, n_bytes = 0;
    for (guint i = 0; interview->has_words && i < interview->responses->len; i++) {
        g_autoptr(lt_clean) clean = lt_clean_new(lt_response_at(interview, i)->text, NULL, 0);
        bool is_foreign =
            lt_language_identify(clean->text, clean->size, (const char *const *)detector->abilities.languages)
                .support == LT_UNSUPPORTED;
        count += is_foreign;
        foreign_bytes += is_foreign ? clean->size : 0;
        n_bytes += clean->size;
    }
    return (lt_foreign_responses){count, 2 * foreign_bytes > n_bytes};
}

lt_response_utterances *lt_response_utterances_new(const lt_interview *interview, const lt_detector *detector,
                                                   lt_pool *pool)
{
    size_t count = interview->responses->len;
    lt_response_utterances *utterances = g_new(lt_response_utterances, 1);
    *utterances = (lt_response_utterances){.count = count,
                                           .participant = lt_interview_participant(interview),
                                           .items = g_new0(lt_utterance, count)};
    lt_utterance *next = utterances->items;
    LT_FOR_EACH (const lt_writing, writing, utterances->participant->writings)
        *next++ = (lt_utterance){.record = &writing->record, .preceding = &writing->preceding};
    lt_utterances_prepare(utterances->items, count, &detector->abilities, pool);
    return utterances;
}

void lt_response_utterances_free(lt_response_utterances *utterances)
{
    for (size_t i = 0; i < utterances->count; i++)
        lt_utterance_clear(&utterances->items[i]);
    g_free(utterances->items);
    lt_person_free(utterances->participant);
    g_free(utterances);
}

lt_interview_encoder *lt_interview_encoder_open(const char *model, lt_precision precision, lt_pool *pool,
                                                const lt_observer *observer, GError **error)
{
    g_autoptr(lt_predictor) predictor = lt_predictor_open(model, precision, observer, error);
    lt_detector *detector = predictor ? lt_detector_new(predictor, pool, error) : NULL;
    if (!detector)
        return NULL;
    lt_interview_encoder encoder = {.model = g_steal_pointer(&predictor),
                                    .detector = detector,
                                    .pool = pool,
                                    .meanings =
                                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return g_memdup2(&encoder, sizeof encoder);
}

void lt_interview_encoder_free(lt_interview_encoder *encoder)
{
    lt_detector_free(encoder->detector);
    lt_predictor_free(encoder->model);
    g_hash_table_unref(encoder->meanings);
    g_free(encoder);
}

const float **lt_interview_encoder_embed_questions(lt_interview_encoder *encoder,
                                                   const lt_response_utterances *utterances)
{
    const float **meanings = g_new0(const float *, utterances->count);
    g_autofree lt_text *fresh = g_new(lt_text, utterances->count);
    size_t n_fresh = 0, size = lt_predictor_embedding_size(encoder->model) * sizeof(float);
    for (size_t i = 0; i < utterances->count; i++) {
        const char *question = utterances->items[i].question;
        if (question && !(meanings[i] = g_hash_table_lookup(encoder->meanings, question))) {
            float *meaning = g_malloc(size);
            g_hash_table_insert(encoder->meanings, g_strdup(question), meaning);
            meanings[i] = meaning;
            fresh[n_fresh++] = (lt_text){question, strlen(question)};
        }
    }
    const lt_result *results =
        n_fresh ? lt_inference_run(encoder->detector->inference, fresh, n_fresh, LT_WANT_EMBEDDING) : NULL;
    for (size_t i = 0; i < n_fresh; i++)
        memcpy(g_hash_table_lookup(encoder->meanings, fresh[i].text), results[i].embedding, size);
    return meanings;
}
