/* What the parts of the window share. */
#pragma once

#include "configure-page.h"
#include "navigator.h"
#include "result-tab.h"
#include "window.h"
#include "worker.h"

typedef struct CalorExport CalorExport;

struct _CalorWindow {
  AdwApplicationWindow parent_instance;
  AdwWindowTitle *title;
  AdwToastOverlay *toasts;
  AdwFlap *flap;
  CalorNavigator *navigator;
  GtkStack *stack;
  GtkWidget *welcome_page, *tab_box;
  AdwTabView *tabs;
  GtkWidget *run_again_button, *output_button;

  CalorWorkspace *workspace;
  gboolean has_offered_navigator;
  gboolean wants_navigator;  /* where there is room for it beside the tabs */
  GHashTable *followed_jobs; /* the results' names of batch jobs that have had a tab */
  /* What is to be saved, until its name is chosen. */
  char *archive_source;
  CalorExport *export;
  CalorWorker *saving_worker; /* while it is saved */
  AdwToast *saving_toast;
};

/* window.c */
void calor_window_update(CalorWindow *self);
void calor_window_add_tab(CalorWindow *self, GtkWidget *child);
/* The same, but it stays in the background. */
void calor_window_append_tab(CalorWindow *self, GtkWidget *child);
/* NULL past the last tab. */
GtkWidget *calor_window_nth_tab(CalorWindow *self, int position);
void calor_window_select_tab(CalorWindow *self, GtkWidget *child);
void calor_window_close_tab(CalorWindow *self, GtkWidget *child);
/* These tell of the selected tab, and may be NULL. */
GtkWidget *calor_window_current_tab(CalorWindow *self);
CalorResultTab *calor_window_current_results(CalorWindow *self);
CalorProject *calor_window_current_project(CalorWindow *self);

/* window-actions.c */
void calor_window_install_actions(GtkWidgetClass *widget_class);
void calor_window_update_actions(CalorWindow *self);

/* window-open.c */
CalorConfigurePage *calor_window_configure(CalorWindow *self, CalorProject *project);
/* Opens the project that is named after a program, and makes it if there is none. It explains a
 * failure and gives NULL. */
CalorProject *calor_window_ensure_project_for(CalorWindow *self, const char *program);
/* As calor_window_open(), but a folder of a job's stands for the whole job, which has none. */
void calor_window_open_chosen(CalorWindow *self, const char *const *paths);
void calor_window_ask_new_project(CalorWindow *self);
void calor_window_ask_comparison(CalorWindow *self, const char *const *result_dirs);

/* window-run.c */
CalorResultTab *calor_window_running_tab(CalorWindow *self);
void calor_window_on_start(CalorWindow *self, gboolean paused, CalorConfigurePage *page);
void calor_window_run_again(CalorWindow *self, const char *result_dir);
/* Configures another analysis of what a result ran, and leaves the start to the user. */
void calor_window_set_up_analysis(CalorWindow *self, const char *result_dir, const char *analysis);
void calor_window_run_current(CalorWindow *self);
void calor_window_profile_demo(CalorWindow *self);
void calor_window_profile_sparse_demo(CalorWindow *self);
/* Asks, stops the run, and then closes its tab or the whole window. */
void calor_window_close_running(CalorWindow *self, CalorResultTab *tab, gboolean whole_window);

/* window-batch.c */
/* Takes the command. */
void calor_window_submit(CalorWindow *self, CalorRunCommand *command, const CalorRunConfig *config,
                         const char *earlier_dir);
GtkWidget *calor_window_new_job_tab(CalorWindow *self, const char *result_dir);
/* Gives a tab, once, to each of the user's own jobs in the open projects. */
void calor_window_follow_jobs(CalorWindow *self);
void calor_window_ask_forget_job(CalorWindow *self, const char *result_dir);

/* window-archive.c */
void calor_window_ask_archive(CalorWindow *self, const char *result_dir);

/* window-export.c */
/* `report` is the name of one. */
void calor_window_ask_export(CalorWindow *self, const char *report);
void calor_export_free(CalorExport *export);

/* window-saving.c */
/* Says so, if a file is being saved. */
gboolean calor_window_refuse_while_saving(CalorWindow *self);
void calor_window_start_saving(CalorWindow *self, const char *title, const CalorWorkerClass *class,
                               gpointer input);
/* Takes the name of what was saved; with NULL it shows the error under the heading `failure`. */
void calor_window_end_saving(CalorWindow *self, char *name, const char *failure,
                             const GError *error);
void calor_window_cancel_saving(CalorWindow *self);
/* A file that the user has agreed to replace stays until the new one is whole. For any thread. */
char *calor_draft_path_new(const char *path);
/* Gives a draft its name, or removes it. If it is not whole, errno says why. */
gboolean calor_draft_finish(const char *draft, gboolean is_whole, const char *path,
                            GCancellable *cancellable, GError **error);

/* window-files.c */
/* Says so, if a run is writing this result. */
gboolean calor_window_refuse_while_running(CalorWindow *self, const char *path);
void calor_window_ask_rename(CalorWindow *self, const char *result_dir);
void calor_window_trash(CalorWindow *self, const char *result_dir);
/* Closes the tabs of a project or a result, and takes it off the navigator. */
void calor_window_forget(CalorWindow *self, const char *path);
