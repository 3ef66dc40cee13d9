/* What the parts of a result's tab share. */
#pragma once

#include "banner.h"
#include "batch-view.h"
#include "result-tab.h"
#include "worker.h"

struct _CalorResultTab {
  AdwBin parent_instance;
  CalorBanner *banner;
  AdwBin *content, *output;
  AdwStatusPage *failure_page, *waiting_page, *unopened_page;

  GStrv dirs;
  GStrv paths; /* from which those were loaded: the same, or copies */
  char *stamp; /* of the results as they were loaded */
  CalorWorker *copy_worker;
  char *wanted_view, *wanted_function; /* until the copies are there */

  CalorCollection *collection;
  CalorRunConfig *config;
  char *earlier_dir;
};

/* result-tab.c */
void calor_result_tab_emit_changed(CalorResultTab *self);
void calor_result_tab_set_content(CalorResultTab *self, GtkWidget *content);
/* Loads `dirs`, or starts to make their copies. */
void calor_result_tab_load(CalorResultTab *self);

/* result-tab-run.c */
void calor_result_tab_end_orphans(CalorResultTab *self);
