/* The commands. Each is defined in the file of its name and listed in main.c. */
#pragma once

#include "cli/cli.h"
cli_run cli_analyze, cli_history, cli_interview, cli_transcribe, cli_serve;
cli_run cli_voice, cli_embed, cli_map, cli_attention;
cli_run cli_corpus_curate, cli_corpus_expand, cli_corpus_label, cli_corpus_split;
cli_run cli_bws_design, cli_bws_serve, cli_bws_score;
cli_run cli_train, cli_evaluate, cli_evaluate_compare;
cli_run cli_model_pull, cli_model_list, cli_model_info, cli_model_export;
