/* The rows of `lowtide voice`, as JSON, CSV and a table. */
#pragma once

#include "jobs/voice/job.h"
#include "output/writer.h"

lt_json *lt_voice_row_to_json(const lt_voice_job *job, const lt_voice_row *row);
/* What a row lacks, and why, as one line: "unvoiced: glottal, hnr_db; ...". Owned; "" for nothing. */
char *lt_voice_missing_text(const lt_voice_job *job, const lt_voice_row *row);

/* A table has room for what clinicians read, and names the file by choice. In CSV by file, all columns after
 * the first are numbers, ready for a classifier. */
bool lt_voice_row_write(lt_writer *writer, const lt_voice_job *job, const lt_voice_row *row, bool names_file,
                        GError **error);
/* Flushes. CSV without rows gets its header. */
bool lt_voice_rows_end(lt_writer *writer, const lt_voice_job *job, GError **error);
