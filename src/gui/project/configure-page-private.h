/* What the parts of Configure Analysis share. */
#pragma once

#include "banner.h"
#include "config-check.h"
#include "configure-page.h"
#include "option-row.h"
#include "worker.h"

struct _CalorConfigurePage {
  AdwBin parent_instance;
  CalorBanner *folder_banner, *file_banner, *review_banner;
  GtkListBox *where_list, *target_list, *advanced_list, *knob_list;
  GtkExpander *advanced;
  GtkDropDown *where_chooser, *what_chooser, *analysis_chooser;
  GtkLabel *host_name, *target_note, *answers, *command_line;
  GtkWidget *abilities, *slowdown, *start, *start_paused;
  AdwButtonContent *start_content;
  GtkSizeGroup *titles;

  CalorProject *project;
  CalorRunConfig *config;
  CalorRunConfig *stored; /* what the file held when it was last read */
  GPtrArray *analyses;    /* those in the chooser */
  GPtrArray *rows;
  CalorWorker *check_worker, *host_worker;
  char *host_note; /* what Check has said of the host that is typed, or NULL */
  CalorNoteLevel host_note_level;
  guint save_source;
  gboolean is_filling;
};

/* configure-page.c */
/* Sets a key, and saves the project soon. */
void calor_configure_page_edit(CalorConfigurePage *self, const char *key, const char *text);
/* Checks the configuration in a worker, and shows what that finds. */
void calor_configure_page_refresh(CalorConfigurePage *self);

/* configure-rows.c */
/* Makes the choosers and rows show the configuration. */
void calor_configure_page_fill(CalorConfigurePage *self);
void calor_configure_page_list_analyses(CalorConfigurePage *self);
void calor_configure_page_on_chosen(CalorConfigurePage *self, GParamSpec *unused,
                                    GtkDropDown *chooser);
/* NULL when that key does not apply. */
CalorOptionRow *calor_configure_page_find_row(CalorConfigurePage *self, const char *key);
void calor_configure_page_show_check(CalorConfigurePage *self, const CalorConfigCheck *check);
/* Goes to the first field with a problem; FALSE when there is none. */
gboolean calor_configure_page_show_problem(CalorConfigurePage *self,
                                           const CalorRunCommand *command);

/* configure-actions.c */
void calor_configure_page_install_actions(GtkWidgetClass *widget_class);
/* Drops what Check has said, or is about to say. */
void calor_configure_page_forget_host(CalorConfigurePage *self);
