/* What the files of CalorTimelineView share. */
#pragma once

#include "timeline-canvas.h"
#include "timeline-view.h"
#include "worker.h"

struct _CalorTimelineView {
  GtkWidget parent_instance;
  CalorSession *session;
  CalorWorker *job;
  gboolean is_stale;
  CalorTimelineScene *scene;

  CalorTimelineCanvas *canvas;
  GtkWidget *selection_bar, *status_bar, *filtered_legend, *selected_legend;
  GtkLabel *selection_label, *status, *transition_legend, *message_legend;
  GtkDropDown *run_chooser;
  GtkBox *legend;
  GtkSpinner *spinner;
};

/* timeline-actions.c */
void calor_timeline_view_install_actions(GtkWidgetClass *class);
void calor_timeline_view_update_actions(CalorTimelineView *self);
