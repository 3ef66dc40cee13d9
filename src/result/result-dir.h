/* Names, creates and finds result directories. */
#pragma once

#include "analysis-type.h"

#define CALOR_DEFAULT_RESULT_PATTERN "r@@@{at}"

/* The path that a pattern gives now: in its last component, a run of @ becomes the next free
 * number and {at} the analysis' code. */
char *calor_result_dir_expand(const char *pattern, const CalorAnalysisType *type);

/* Its two steps. The number is -1 for a pattern with no @. */
gint64 calor_result_dir_next_number(const char *pattern, const CalorAnalysisType *type);
char *calor_result_dir_numbered(const char *pattern, const CalorAnalysisType *type, gint64 number);

/* Creates the directory that the pattern gives, with its parents, and returns its path. It
 * takes over an empty directory, and nothing else that exists. */
char *calor_result_dir_create(const char *pattern, const CalorAnalysisType *type, GError **error);

/* Likewise for a path. */
gboolean calor_result_dir_claim(const char *path, GError **error);

/* The folders that creating it would make first, innermost first. */
GPtrArray *calor_result_dir_missing_parents(const char *pattern);

/* Removes a directory from calor_result_dir_create() and what a collector wrote into it. */
void calor_result_dir_discard(const char *result_dir);

/* A text for this very folder. It stays through a rename, and no copy has it. */
char *calor_result_dir_identify(const char *path);

/* Whether this user has collected it into this very folder, which `folder_id` from its manifest
 * tells. Any other result may have been made by anyone. */
gboolean calor_result_dir_is_own(const char *path, const char *folder_id);

/* For a part of a result that is to be written or copied: a link must not lead that out of it. */
gboolean calor_result_check_no_link(const char *path, GError **error);

gboolean calor_result_dir_is_result(const char *path);

/* The path of the highest-numbered result or job in a folder. */
char *calor_result_dir_find_latest(const char *parent, GError **error);
