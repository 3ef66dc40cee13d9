/* What the files of CalorResultPage share. */
#pragma once

#include "banner.h"
#include "history.h"
#include "result-page.h"
#include "session.h"
#include "worker.h"

/* A button of the view switcher, and its view. */
typedef struct {
  CalorVisit shown;
  GtkWidget *box; /* the button, with the one that closes it */
  GtkToggleButton *button;
  GtkWidget *content; /* made when first shown */
} CalorViewTab;

struct _CalorResultPage {
  AdwBin parent_instance;
  GtkStack *states, *views;
  AdwStatusPage *error_page;
  GtkLabel *error_label;
  GtkBox *tab_box;
  GtkAdjustment *tab_scroll;
  GtkWidget *swap_button, *check_button;
  CalorBanner *offer_banner, *failure_banner, *warning_banner, *search_banner;
  GtkPaned *paned;
  AdwBin *timeline_bin, *filter_bin;

  char **dirs;
  CalorWorker *load_job, *find_job;
  CalorSession *session;               /* NULL until it is loaded */
  char *wanted_view, *wanted_function; /* asked for before that */

  GPtrArray *tabs; /* CalorViewTab; the first are those of CalorView, in order */
  CalorViewTab *current;
  CalorHistory history;
};

/* result-tabs.c */
/* CALOR_N_VIEWS for a name that is none. */
CalorView calor_view_find(const char *name);
void calor_result_page_install_view_actions(GtkWidgetClass *class);
void calor_result_page_make_tabs(CalorResultPage *self);
/* Scrolls the switcher to the current tab. */
void calor_result_page_reveal_tab(CalorResultPage *self);
/* Goes there, so that Back returns. */
void calor_result_page_visit(CalorResultPage *self, CalorVisit visit);
/* Shows what the history is at. */
void calor_result_page_show_current(CalorResultPage *self);

/* result-notices.c */
void calor_result_page_show_notices(CalorResultPage *self);
