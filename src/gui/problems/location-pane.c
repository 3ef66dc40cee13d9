#include "location-pane.h"

#include "code-pane.h"
#include "grouping.h"
#include "problems/problem-text.h"
#include "table-view.h"

#include <glib/gi18n.h>

struct _CalorLocationPane {
  AdwBin parent_instance;
  GtkDropDown *chooser;
  GtkLabel *locks, *notice;
  CalorCodePane *code;
  CalorTableView *stack;

  const char *source_name;
  CalorProblemSet *set;
  GPtrArray *locations; /* those of the chooser */
  const CalorProblemLocation *location;
  const CalorProblemSource *source; /* of the sheet */
  CalorCodeSheet *sheet;
  gboolean is_filling;
};

G_DEFINE_FINAL_TYPE(CalorLocationPane, calor_location_pane, ADW_TYPE_BIN)

static void show_frame(gpointer owner, guint row)
{
  CalorLocationPane *self = owner;
  const CalorProblemFrame *frame = calor_location_frame(self->location, row);
  const CalorProblemSource *source = frame->source;
  G_GNUC_UNUSED g_autoptr(CalorCodeSheet) old = NULL;
  g_autofree char *title = calor_frame_describe(frame);
  const char *lack = frame->is_library ? _("This code has no source here. Choose a caller below.")
                                       : _("This code has no lines. Build it with -g.");
  gboolean has_text = source && source->text;

  if (!self->sheet || source != self->source) {
    old = self->sheet;
    self->source = source;
    self->sheet = calor_code_sheet_new_source(source ? source->text : NULL, NULL, 0);
    self->sheet->lacks_times = TRUE;
  }
  calor_code_pane_show(self->code,
                       &(CalorPaneContent){ self->sheet, source ? source->path : NULL, title,
                                            self->source_name, source ? source->notice : lack });
  calor_code_pane_mark(self->code, frame->line);
  calor_code_text_set_current(calor_code_pane_get_text(self->code),
                              calor_code_sheet_find_number(self->sheet, frame->line));
  gtk_label_set_text(self->notice, has_text ? source->notice : NULL);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->notice), has_text ? source->notice : NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->notice), has_text && source->notice);
}

static void show_location(CalorLocationPane *self)
{
  guint position = gtk_drop_down_get_selected(self->chooser);

  if (self->is_filling || position >= self->locations->len)
    return;
  self->location = self->locations->pdata[position];

  g_autofree char *names = calor_location_locks(self->location);
  g_autofree char *locks = g_strdup_printf(_("Locks held: %s"), names ?: _("not known"));
  gtk_label_set_text(self->locks, locks);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->locks), locks);
  gtk_widget_set_visible(GTK_WIDGET(self->locks),
                         calor_location_role_is_part(self->location->role));
  calor_table_view_set_rows(self->stack, self->location->frames->len, self->location->site);
  calor_table_view_scroll_to(self->stack, self->location->site);
  show_frame(self, self->location->site);
}

static void add_choice(CalorLocationPane *self, GtkStringList *names,
                       const CalorProblemLocation *location)
{
  gtk_string_list_take(names, calor_location_describe(location));
  g_ptr_array_add(self->locations, (gpointer)location);
}

static void add_choices(CalorLocationPane *self, GtkStringList *names, const GPtrArray *locations)
{
  for (guint i = 0; i < locations->len; i++) {
    const CalorProblemLocation *location = locations->pdata[i];

    add_choice(self, names, location);
    for (guint k = 0; k < location->locks->len; k++)
      add_choice(self, names, location->locks->pdata[k]);
  }
}

void calor_location_pane_show(CalorLocationPane *self, CalorProblemSet *set,
                              const CalorProblem *problem, const CalorProblemLocation *location)
{
  G_GNUC_UNUSED g_autoptr(CalorProblemSet) old = self->set;
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
  guint position = 0;

  self->set = calor_problem_set_ref(set);
  self->is_filling = TRUE;
  g_ptr_array_set_size(self->locations, 0);
  add_choices(self, names, problem->parts);
  add_choices(self, names, problem->context);
  g_ptr_array_find(self->locations, location, &position);
  gtk_drop_down_set_model(self->chooser, G_LIST_MODEL(names));
  gtk_drop_down_set_selected(self->chooser, position);
  self->is_filling = FALSE;
  show_location(self);
}

static void describe_cell(gpointer owner, guint row, guint column, CalorCellContent *content)
{
  const CalorProblemFrame *frame = calor_location_frame(CALOR_LOCATION_PANE(owner)->location, row);

  content->is_faint = frame->is_library;
  if (column == 0) {
    content->text = g_strdup(frame->function);
    content->short_text = calor_name_shorten(frame->function);
  } else {
    content->text = frame->source ? g_strdup_printf("%s:%u", frame->file, frame->line)
                                  : g_strdup(frame->module);
  }
}

static void enter_source(gpointer owner, guint row)
{
  show_frame(owner, row);
  gtk_widget_grab_focus(GTK_WIDGET(calor_code_pane_get_text(CALOR_LOCATION_PANE(owner)->code)));
}

void calor_location_pane_setup(CalorLocationPane *self, const char *source_name,
                               const char *stack_name)
{
  self->source_name = source_name;
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->stack), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 stack_name, -1);
}

static void calor_location_pane_finalize(GObject *object)
{
  CalorLocationPane *self = CALOR_LOCATION_PANE(object);

  g_ptr_array_unref(self->locations);
  g_clear_pointer(&self->sheet, calor_code_sheet_free);
  g_clear_pointer(&self->set, calor_problem_set_unref);
  G_OBJECT_CLASS(calor_location_pane_parent_class)->finalize(object);
}

static void calor_location_pane_class_init(CalorLocationPaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_location_pane_finalize;
  g_type_ensure(CALOR_TYPE_CODE_PANE);
  g_type_ensure(CALOR_TYPE_TABLE_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/location-pane.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorLocationPane, chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorLocationPane, code);
  gtk_widget_class_bind_template_child(widget_class, CalorLocationPane, locks);
  gtk_widget_class_bind_template_child(widget_class, CalorLocationPane, notice);
  gtk_widget_class_bind_template_child(widget_class, CalorLocationPane, stack);
  gtk_widget_class_bind_template_callback(widget_class, show_location);
}

static void calor_location_pane_init(CalorLocationPane *self)
{
  static const CalorTableSource source = { describe_cell, enter_source, .select = show_frame };
  const CalorTableColumn columns[] = {
    { "function", _("Function"), .least_width = 8, .natural_width = 20, .stretch = 3 },
    { "place", _("Source"), .least_width = 8, .natural_width = 20, .stretch = 1 },
  };

  self->locations = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  calor_table_view_set_source(self->stack, &source, self);
  calor_table_view_set_columns(self->stack, columns, G_N_ELEMENTS(columns));
  calor_table_view_set_rows(self->stack, 0, CALOR_NO_ROW);
}
