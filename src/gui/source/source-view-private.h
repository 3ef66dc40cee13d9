/* What source-view.c, which loads and presents, shares with source-cursor.c, which moves. */
#pragma once

#include "source-view.h"

#include "banner.h"
#include "code-document.h"
#include "code-pane.h"
#include "code-search.h"
#include "worker.h"

typedef struct {
  CalorCodePane *source, *assembly;
  CalorBanner *banner;
  GtkDropDown *chooser;
  char *notice; /* the last that the banner showed */
} CalorSourceSide;

struct _CalorSourceView {
  GtkWidget parent_instance;
  CalorSession *session;
  CalorWorker *job;
  CalorCodeDocument *document; /* NULL at first */
  guint32 function, file, line;
  gboolean is_stale;
  gboolean wants_line; /* the next document opens at `line`, and does not keep the place */
  gboolean is_presenting;
  char *mode; /* as chosen; a document with only source or only assembly overrides it */

  guint n_sides;
  CalorSourceSide sides[CALOR_MAX_SIDES];
  CalorCodeText *active; /* where the user was last */
  GArray *jumps;         /* guint: the rows of `active` that jumps were followed from */
  char *located_path;    /* as compiled */
  gboolean has_new_rule; /* for that path, which the next document should find */

  GtkWidget *sources, *assemblies, *inlined_button;
  GtkPaned *paned;
  GtkLabel *function_label, *rank_label, *status, *instruction_status;
  GtkSpinner *spinner;
  GtkDropDown *first_chooser, *second_chooser;
  GtkMenuButton *inlined_menu;
  CalorBanner *first_banner, *second_banner;
  GtkToggleButton *whole_file;
  CalorCodeSearch *search;
};

void calor_source_cursor_class_init(GtkWidgetClass *class);
/* Once the panes are there. */
void calor_source_cursor_connect(CalorSourceView *self);
/* After a new document, and after panes were shown or hidden. */
void calor_source_cursor_update(CalorSourceView *self);
/* Goes to `line`, or else to the hottest. */
void calor_source_cursor_start(CalorSourceView *self);
