#include "service/options.h"

#include "jobs/interview/transcriber.h"

enum { MAX_COUNT = 100000 };

#define SCALE_HELP "The questionnaire: phq9, phq8, bdi2, bdi1a, or a scale's file"

/* A table outlives these functions, so its choices must be static. */
static const char *const DATE_ORDERS[] = {"dmy", "mdy", "ymd", NULL};

void lt_options_add_reading(GArray *table, lt_read_options *read)
{
    const lt_option rows[] = {
        {"input-format", LT_OPTION_TEXT, &read->format, "KIND",
         "The kind of input (default: by its name and content)"},
        {"encoding", LT_OPTION_TEXT, &read->encoding, "NAME", "The input's charset (default: UTF-8)"},
        {"text-column", LT_OPTION_TEXTS, &read->text_columns, "COLUMN",
         "The column with the text; there may be several"},
        {"conversation-column", LT_OPTION_TEXT, &read->conversation_column, "COLUMN",
         "The column that ties turns together, or `none`"},
        {"header-line", LT_OPTION_COUNT, &read->header_line, "N", "The line of a table's header"},
        {"sheet", LT_OPTION_TEXTS, &read->sheets, "SHEET",
         "A workbook's sheet, by name or number; there may be several", .often_number = true},
        {"rows-at", LT_OPTION_TEXT, &read->rows_at, "PATH", "Where the rows are in JSON, such as data.items"},
        {"speaker-names", LT_OPTION_LIST, &read->speaker_names, "NAMES",
         "The labels before a colon that are people's names"},
        {"assistant", LT_OPTION_TEXTS, &read->assistants, "NAME",
         "A speaker who is a machine; there may be several"},
        {"person-column", LT_OPTION_TEXT, &read->person_column, "COLUMN",
         "The column that says whose writing it is"},
        {0},
    };
    lt_option_table_add(table, rows);
}

void lt_options_add_dates(GArray *table, lt_read_options *read)
{
    const lt_option rows[] = {
        {"date-column", LT_OPTION_TEXT, &read->date_column, "COLUMN", "The column with the date, or `none`"},
        {"wave-column", LT_OPTION_TEXT, &read->wave_column, "COLUMN",
         "The column with a study's wave, or `none`"},
        {"date-order", LT_OPTION_TEXT, &read->date_order, "ORDER", "For dates like 1/2/24",
         .choices = DATE_ORDERS},
        {0},
    };
    lt_option_table_add(table, rows);
}

void lt_options_add_speech(GArray *table, const char **language, int *n_speakers)
{
    const lt_option rows[] = {
        {"language", LT_OPTION_TEXT, language, "CODE", "The language, such as en (default: detected)"},
        {"speakers", LT_OPTION_COUNT, n_speakers, "N", "The people on one channel (default: found by itself)",
         .least = 1, .most = 2},
        {0},
    };
    lt_option_table_add(table, rows);
}

void lt_options_add_participant(GArray *table, lt_interview_options *options)
{
    const lt_option rows[] = {
        {"speaker", LT_OPTION_TEXT, &options->speaker, "NAME", "The participant's name in the transcript"},
        {"interviewer", LT_OPTION_TEXT, &options->interviewer, "NAME",
         "The interviewer's name, in place of --speaker"},
        {"offset", LT_OPTION_NUMBER, &options->offset_s, "SECONDS", "What to add to the transcript's times",
         "0", -LT_MAX_OFFSET_S, LT_MAX_OFFSET_S},
        {"speech-model", LT_OPTION_SOURCE, &options->speech.model, "MODEL",
         "The Whisper model for recordings, or `none` (default: " LT_WHISPER_DEFAULT ")"},
        {"transcripts", LT_OPTION_FOLDER, &options->speech.folder, "DIR",
         "Where its transcripts are kept (default: beside the recordings)"},
        {0},
    };
    lt_option_table_add(table, rows);
    lt_options_add_speech(table, &options->speech.language, &options->speech.n_speakers);
}

static void add_detection(GArray *table, lt_detector_choices *choices)
{
    const lt_option rows[] = {
        {"threshold", LT_OPTION_NUMBER, &choices->threshold, "SCORE",
         "Flag suicidal language from this score up (default: the model's)", .least = LT_LEAST_THRESHOLD,
         .most = 1},
        {"languages", LT_OPTION_LIST, &choices->languages, "CODE,...",
         "Score only these languages, such as en,es (default: all of the model's)"},
        {0},
    };
    lt_option_table_add(table, rows);
}

static void add_analyze(GArray *table, lt_job_options *o)
{
    const lt_option rows[] = {
        {"speaker", LT_OPTION_TEXT, &o->analyze.speaker, "NAME", "Only this speaker's turns"},
        {"by", LT_OPTION_TEXT, &o->queue_by, "UNIT", "A row for each of these, the most urgent first",
         .choices = lt_queue_unit_names},
        {"explain", LT_OPTION_FLAG, &o->analyze.explain, NULL, "Add the words behind each finding"},
        {"attention", LT_OPTION_FLAG, &o->analyze.attention, NULL,
         "Add the words that the model attends to most"},
        {0},
    };
    lt_option_table_add(table, rows);
}

static void add_history(GArray *table, lt_job_options *o)
{
    const lt_option rows[] = {
        {"scale", LT_OPTION_SOURCE, &o->scale, "SCALE", SCALE_HELP " (default: phq9)"},
        {"bands", LT_OPTION_TEXT, &o->history.bands, "SET",
         "Which of the scale's sets of bands; bdi2 has `manual` and `erisk`"},
        {"window", LT_OPTION_TEXT, &o->typed.window, "DAYS",
         "How many days up to each person's last writing count, or `all` (default: 90)",
         .often_number = true},
        {"since", LT_OPTION_TEXT, &o->typed.since, "DATE", "Read from this day on"},
        {"until", LT_OPTION_TEXT, &o->typed.until, "DATE", "Read up to this day, inclusive"},
        {"every", LT_OPTION_COUNT, &o->history.course_days, "DAYS",
         "Give the course over time, moving the window by this many days", .most = MAX_COUNT},
        {"evidence", LT_OPTION_COUNT, &o->typed.n_evidence, "N", "The most sentences to show for an item",
         "3", .most = MAX_COUNT},
        {"person", LT_OPTION_TEXT, &o->whom.person, "NAME", "Only this person"},
        {"speaker", LT_OPTION_TEXT, &o->whom.speaker, "NAME", "Only this speaker's turns"},
        {"name", LT_OPTION_TEXT, &o->whom.name, "NAME",
         "Take all writings that name nobody for one person's"},
        {0},
    };
    lt_option_table_add(table, rows);
}

static void add_interview(GArray *table, lt_job_options *o)
{
    lt_options_add_participant(table, &o->interview);
    const lt_option rows[] = {
        {"channel", LT_OPTION_TEXT, &o->typed.channel, "N",
         "The participant's channel, from 1, or `mix` (default: found by itself)", .often_number = true},
        {"sound", LT_OPTION_TEXT, &o->typed.sound, "FROM", "The source of voice features", "auto",
         .choices = lt_sound_names},
        {"scale", LT_OPTION_SOURCE, &o->scale, "SCALE", SCALE_HELP " (default: phq8)"},
        {"responses", LT_OPTION_FLAG, &o->by_response, NULL, "A row for each response"},
        {0},
    };
    lt_option_table_add(table, rows);
}

lt_detector_choices *lt_job_detection(lt_job_options *options)
{
    if (options->job == LT_JOB_INTERVIEW)
        return &options->interview_detection;
    return options->job == LT_JOB_ANALYZE ? &options->analyze.detection : &options->history.detection;
}

void lt_options_add_own(GArray *table, lt_job_options *options)
{
    static void (*const add[])(GArray *, lt_job_options *) = {
        [LT_JOB_ANALYZE] = add_analyze, [LT_JOB_HISTORY] = add_history, [LT_JOB_INTERVIEW] = add_interview};
    add[options->job](table, options);
    add_detection(table, lt_job_detection(options));
}

void lt_options_add_job(GArray *table, lt_job_options *options, lt_read_options *read)
{
    const lt_option keep = {"keep", LT_OPTION_LIST, &read->keep_columns, "COLUMNS",
                            "Pass these columns through to the results"};
    const lt_option interviewer = {"interviewer", LT_OPTION_TEXT, &read->interviewer, "NAME",
                                   "The speaker who asks the questions, and is not scored"};
    lt_options_add_own(table, options);
    if (options->job == LT_JOB_ANALYZE)
        g_array_append_val(table, keep);
    if (options->job != LT_JOB_INTERVIEW)
        g_array_append_val(table, interviewer);
    lt_options_add_reading(table, read);
    if (options->job == LT_JOB_HISTORY)
        lt_options_add_dates(table, read);
}

static bool settle_history(lt_job_options *o, const lt_read_options *read, GError **error)
{
    o->history.n_evidence = (size_t)o->typed.n_evidence;
    return lt_period_parse(&o->history.period, o->typed.since, o->typed.until, o->typed.window,
                           read->date_order, error);
}

static bool settle_interview(lt_job_options *o, const lt_read_options *read, GError **error)
{
    o->interview.read = *read;
    if (!lt_channel_parse(o->typed.channel, &o->interview.channel))
        return lt_fail(error, LT_ERROR_USAGE, "--channel takes a number from 1, or mix");
    return lt_sound_source_parse(o->typed.sound, &o->interview.sound, error);
}

bool lt_job_options_settle(lt_job_options *options, const lt_read_options *read, GError **error)
{
    if (options->job == LT_JOB_HISTORY)
        return settle_history(options, read, error);
    return options->job != LT_JOB_INTERVIEW || settle_interview(options, read, error);
}
