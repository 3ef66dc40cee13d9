/* The tab of one or more results, named as in result-name.h. For a run or a batch job it first
 * shows that, then its result or its failure, and it keeps the application's output. It emits
 * "changed" when its results, its state or the visibility of the output change, and "job-ended". */
#pragma once

#include "batch-step.h"
#include "collection.h"
#include "session.h"

#include <adwaita.h>

#define CALOR_TYPE_RESULT_TAB (calor_result_tab_get_type())
G_DECLARE_FINAL_TYPE(CalorResultTab, calor_result_tab, CALOR, RESULT_TAB, AdwBin)

GtkWidget *calor_result_tab_new(const char *const *result_dirs);
/* The result will offer a comparison with `earlier_dir`, unless that is NULL. */
GtkWidget *calor_result_tab_new_for_run(CalorCollection *collection, const CalorRunConfig *config,
                                        const char *earlier_dir);
/* `command` and `config` are as for calor_batch_view_new(). */
GtkWidget *calor_result_tab_new_for_batch(const char *result_dir, CalorRunCommand *command,
                                          const CalorRunConfig *config, const char *earlier_dir);

const char *const *calor_result_tab_get_dirs(CalorResultTab *self);
/* Where those are on this machine; NULL while it shows no result. */
const char *const *calor_result_tab_get_paths(CalorResultTab *self);
/* NULL until its results are loaded. */
CalorSession *calor_result_tab_get_session(CalorResultTab *self);
/* Loads these results in place of its own. */
void calor_result_tab_set_dirs(CalorResultTab *self, const char *const *result_dirs);
/* Loads its results again if one was replaced or completed since. */
void calor_result_tab_refresh(CalorResultTab *self);
/* As calor_result_page_show(). */
void calor_result_tab_show(CalorResultTab *self, const char *view, const char *function);

/* These are NULL unless it is the tab of a run. */
CalorCollection *calor_result_tab_get_collection(CalorResultTab *self);
const CalorRunConfig *calor_result_tab_get_config(CalorResultTab *self);
/* NULL unless it shows a batch job, and not yet its result. */
const CalorBatchReport *calor_result_tab_get_batch(CalorResultTab *self);

gboolean calor_result_tab_is_running(CalorResultTab *self);
/* Whether its run has ended and left no result, or its job was refused. */
gboolean calor_result_tab_has_failed(CalorResultTab *self);

gboolean calor_result_tab_has_output(CalorResultTab *self);
gboolean calor_result_tab_get_show_output(CalorResultTab *self);
void calor_result_tab_set_show_output(CalorResultTab *self, gboolean show);
/* "pause", "mark" or "stop", as the buttons of a run do. */
void calor_result_tab_control(CalorResultTab *self, const char *command);

/* Another result was renamed, or removed if `new_dir` is NULL; the offer to compare follows it. */
void calor_result_tab_follow_earlier(CalorResultTab *self, const char *old_dir,
                                     const char *new_dir);
