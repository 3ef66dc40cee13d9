#include "table-view-private.h"

#include "widgets.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  INDENT_STEP_PX = 14,
  ROW_PADDING_PX = 6,
};

/* The most of the first column that indentation may take. */
static const double MAX_INDENT_SHARE = 0.5;

enum {
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static void calor_table_view_scrollable_init(GtkScrollableInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE(CalorTableView, calor_table_view, GTK_TYPE_WIDGET,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE,
                                                    calor_table_view_scrollable_init))

CalorTableRow calor_table_view_describe_row(CalorTableView *self, guint row)
{
  if (!self->source->describe_row)
    return (CalorTableRow){ 0 };
  return self->source->describe_row(self->owner, row);
}

static int body_height(CalorTableView *self)
{
  return MAX(0, gtk_widget_get_height(GTK_WIDGET(self)) - self->header_height);
}

static guint count_lines(CalorTableView *self)
{
  guint n_in_sight = body_height(self) / self->row_height + 2;

  return self->slots->len ? MIN(self->n_rows, n_in_sight) : 0;
}

static guint find_first_row(CalorTableView *self)
{
  guint top = calor_table_view_offset(self, GTK_ORIENTATION_VERTICAL) / self->row_height;

  return MIN(top, self->n_rows - count_lines(self));
}

static void fit_indentation(CalorTableView *self)
{
  guint shallowest = G_MAXUINT, deepest = 0;

  self->filled_width = self->slots->len ? calor_table_view_slot(self, 0)->width : 0;
  for (guint i = 0; i < self->lines->len; i++) {
    guint depth = calor_table_view_describe_row(self, self->first_row + i).depth;

    shallowest = MIN(shallowest, depth);
    deepest = MAX(deepest, depth);
  }

  double room = self->filled_width * MAX_INDENT_SHARE;
  self->is_squeezed = deepest * INDENT_STEP_PX > room;
  self->indent_base = self->is_squeezed ? shallowest : 0;
  self->indent_step_px = MIN(INDENT_STEP_PX, room / MAX(1, deepest - self->indent_base));
}

int calor_table_view_indent_px(CalorTableView *self, guint depth)
{
  return (int)((MAX(depth, self->indent_base) - self->indent_base) * self->indent_step_px);
}

static void mark_selection(CalorTableView *self)
{
  for (guint i = 0; i < self->lines->len; i++) {
    GtkWidget *line = self->lines->pdata[i];
    gboolean is_selected = self->first_row + i == self->selected;

    if (is_selected == !!(gtk_widget_get_state_flags(line) & GTK_STATE_FLAG_SELECTED))
      continue;
    if (is_selected)
      gtk_widget_set_state_flags(line, GTK_STATE_FLAG_SELECTED, FALSE);
    else
      gtk_widget_unset_state_flags(line, GTK_STATE_FLAG_SELECTED);
    gtk_accessible_update_state(GTK_ACCESSIBLE(line), GTK_ACCESSIBLE_STATE_SELECTED, is_selected,
                                -1);
  }
}

/* The focus stays on the table, so a screen reader learns of the selected row in this way. */
static void describe_selection(CalorTableView *self)
{
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; self->selected != CALOR_NO_ROW && i < self->slots->len; i++) {
    g_auto(CalorCellContent) content = { 0 };

    self->source->describe_cell(self->owner, self->selected, i, &content);
    g_string_append_printf(text, "%s%s", i ? ", " : "", content.text ?: "");
  }
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 text->str, -1);
}

static void fill_first_cell(CalorTableView *self, GtkWidget *line, guint row,
                            CalorCellContent *content)
{
  CalorTableRow place = calor_table_view_describe_row(self, row);
  int expanded = place.expander > CALOR_EXPANDER_LEAF ? place.expander == CALOR_EXPANDER_OPEN
                                                      : GTK_ACCESSIBLE_VALUE_UNDEFINED;

  content->expander = place.expander;
  content->indent_px = calor_table_view_indent_px(self, place.depth);
  if (self->is_squeezed && place.depth > 0
      && (place.depth == self->indent_base || self->indent_step_px < INDENT_STEP_PX / 2.0)) {
    g_autofree char *note = g_steal_pointer(&content->note);
    g_autofree char *level = g_strdup_printf(_("level %u"), place.depth);

    content->note = note ? g_strjoin(" · ", note, level, NULL) : g_steal_pointer(&level);
  }
  gtk_accessible_update_property(GTK_ACCESSIBLE(line), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 content->text ?: "", GTK_ACCESSIBLE_PROPERTY_LEVEL,
                                 place.depth + 1, -1);
  gtk_accessible_update_state(GTK_ACCESSIBLE(line), GTK_ACCESSIBLE_STATE_EXPANDED, expanded, -1);
}

static void fill_line(CalorTableView *self, GtkWidget *line, guint row)
{
  GtkWidget *cell = gtk_widget_get_first_child(line);

  for (guint column = 0; column < self->slots->len; column++) {
    CalorCellContent content = { 0 };

    if (!cell) {
      cell = calor_cell_view_new();
      gtk_widget_set_parent(cell, line);
    }
    self->source->describe_cell(self->owner, row, column, &content);
    if (column == 0)
      fill_first_cell(self, line, row, &content);
    calor_cell_view_set(CALOR_CELL_VIEW(cell), &content);
    cell = gtk_widget_get_next_sibling(cell);
  }
  calor_widget_unparent_from(cell);
}

static void fill(CalorTableView *self)
{
  guint n_lines = count_lines(self);

  while (self->lines->len < n_lines) {
    GtkWidget *line = calor_table_line_new();

    gtk_widget_set_can_target(line, FALSE);
    gtk_widget_set_parent(line, GTK_WIDGET(self));
    g_ptr_array_add(self->lines, line);
  }
  g_ptr_array_set_size(self->lines, n_lines);
  self->first_row = find_first_row(self);
  fit_indentation(self);
  for (guint i = 0; i < n_lines; i++)
    fill_line(self, self->lines->pdata[i], self->first_row + i);
  mark_selection(self);
  gtk_widget_queue_allocate(GTK_WIDGET(self));
}

static gboolean needs_fill(CalorTableView *self)
{
  return count_lines(self) != self->lines->len || find_first_row(self) != self->first_row
         || (self->lines->len && calor_table_view_slot(self, 0)->width != self->filled_width);
}

static gboolean on_refill_tick(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  CalorTableView *self = CALOR_TABLE_VIEW(widget);

  self->refill_id = 0;
  if (needs_fill(self))
    fill(self);
  return G_SOURCE_REMOVE;
}

static void on_scrolled(CalorTableView *self)
{
  if (self->is_allocating)
    return;
  if (needs_fill(self))
    fill(self);
  gtk_widget_queue_allocate(GTK_WIDGET(self));
}

static void configure(GtkAdjustment *adjustment, double length, double page, double step)
{
  length = MAX(length, page);
  gtk_adjustment_configure(adjustment, MIN(gtk_adjustment_get_value(adjustment), length - page), 0,
                           length, step, page * 0.9, page);
}

static void configure_rows(CalorTableView *self)
{
  GtkAdjustment *adjustment = self->adjustments[GTK_ORIENTATION_VERTICAL];

  configure(adjustment, (double)self->n_rows * self->row_height, body_height(self),
            self->row_height);
  if (self->wanted_row != CALOR_NO_ROW && body_height(self) > 0) {
    double top = (double)self->wanted_row * self->row_height;

    self->wanted_row = CALOR_NO_ROW;
    gtk_adjustment_clamp_page(adjustment, top, top + self->row_height);
  }
}

static void calor_table_view_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
  CalorTableView *self = CALOR_TABLE_VIEW(widget);
  int line_width = calor_table_view_fit_columns(self, width);

  self->header_height = 0;
  if (gtk_widget_get_visible(self->header))
    gtk_widget_measure(self->header, GTK_ORIENTATION_VERTICAL, -1, &self->header_height, NULL, NULL,
                       NULL);
  self->is_allocating = TRUE;
  configure(self->adjustments[GTK_ORIENTATION_HORIZONTAL], line_width, width, self->row_height);
  configure_rows(self);
  self->is_allocating = FALSE;

  int x = -(int)calor_table_view_offset(self, GTK_ORIENTATION_HORIZONTAL);
  int y = self->header_height
          + (int)((double)self->first_row * self->row_height
                  - floor(calor_table_view_offset(self, GTK_ORIENTATION_VERTICAL)));

  if (self->header_height)
    gtk_widget_size_allocate(self->header,
                             &(GtkAllocation){ x, 0, line_width, self->header_height }, -1);
  for (guint i = 0; i < self->lines->len; i++, y += self->row_height) {
    gtk_widget_measure(self->lines->pdata[i], GTK_ORIENTATION_VERTICAL, -1, NULL, NULL, NULL, NULL);
    gtk_widget_size_allocate(self->lines->pdata[i],
                             &(GtkAllocation){ x, y, line_width, self->row_height }, -1);
  }
  /* Children may not come and go during an allocation. */
  if (needs_fill(self) && !self->refill_id)
    self->refill_id = gtk_widget_add_tick_callback(widget, on_refill_tick, NULL, NULL);
}

static void calor_table_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
  CalorTableView *self = CALOR_TABLE_VIEW(widget);

  gtk_widget_snapshot_child(widget, self->header, snapshot);
  gtk_snapshot_push_clip(
      snapshot,
      &GRAPHENE_RECT_INIT(0, self->header_height, gtk_widget_get_width(widget), body_height(self)));
  for (guint i = 0; i < self->lines->len; i++)
    gtk_widget_snapshot_child(widget, self->lines->pdata[i], snapshot);
  gtk_snapshot_pop(snapshot);
}

void calor_table_view_set_source(CalorTableView *self, const CalorTableSource *source,
                                 gpointer owner)
{
  self->source = source;
  self->owner = owner;
  gtk_widget_set_visible(self->header, source->sort != NULL);
}

void calor_table_view_set_rows(CalorTableView *self, guint n_rows, guint selected)
{
  self->row_height = calor_measure_font(GTK_WIDGET(self)).line_px + ROW_PADDING_PX;
  self->n_rows = n_rows;
  self->selected = selected;
  self->is_allocating = TRUE;
  configure_rows(self);
  self->is_allocating = FALSE;
  calor_table_view_fit_columns(self, gtk_widget_get_width(GTK_WIDGET(self)));
  fill(self);
  describe_selection(self);
}

guint calor_table_view_get_selected(CalorTableView *self)
{
  return self->selected;
}

void calor_table_view_scroll_to(CalorTableView *self, guint row)
{
  self->wanted_row = row;
  configure_rows(self);
}

void calor_table_view_choose(CalorTableView *self, guint row)
{
  calor_table_view_scroll_to(self, row);
  if (row == self->selected)
    return;
  self->selected = row;
  mark_selection(self);
  describe_selection(self);
  if (self->source->select)
    self->source->select(self->owner, row);
}

static void set_adjustment(CalorTableView *self, GtkOrientation orientation,
                           GtkAdjustment *adjustment)
{
  if (self->adjustments[orientation])
    g_signal_handlers_disconnect_by_data(self->adjustments[orientation], self);
  g_clear_object(&self->adjustments[orientation]);
  self->adjustments[orientation] =
      g_object_ref_sink(adjustment ?: gtk_adjustment_new(0, 0, 0, 0, 0, 0));
  g_signal_connect_object(self->adjustments[orientation], "value-changed", G_CALLBACK(on_scrolled),
                          self, G_CONNECT_SWAPPED);
}

static void calor_table_view_set_property(GObject *object, guint id, const GValue *value,
                                          GParamSpec *spec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    set_adjustment(CALOR_TABLE_VIEW(object), id - PROP_HADJUSTMENT, g_value_get_object(value));
}

static void calor_table_view_get_property(GObject *object, guint id, GValue *value,
                                          GParamSpec *spec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object(value, CALOR_TABLE_VIEW(object)->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum(value, GTK_SCROLL_MINIMUM);
}

static gboolean calor_table_view_get_border(GtkScrollable *scrollable, GtkBorder *border)
{
  *border = (GtkBorder){ .top = CALOR_TABLE_VIEW(scrollable)->header_height };
  return TRUE;
}

static void calor_table_view_scrollable_init(GtkScrollableInterface *interface)
{
  interface->get_border = calor_table_view_get_border;
}

static void calor_table_view_dispose(GObject *object)
{
  CalorTableView *self = CALOR_TABLE_VIEW(object);

  self->n_rows = 0;
  g_ptr_array_set_size(self->lines, 0);
  g_clear_pointer(&self->header, gtk_widget_unparent);
  G_OBJECT_CLASS(calor_table_view_parent_class)->dispose(object);
}

static void calor_table_view_finalize(GObject *object)
{
  CalorTableView *self = CALOR_TABLE_VIEW(object);

  g_object_unref(self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_object_unref(self->adjustments[GTK_ORIENTATION_VERTICAL]);
  g_ptr_array_unref(self->lines);
  g_array_unref(self->slots);
  g_hash_table_unref(self->chosen_widths);
  G_OBJECT_CLASS(calor_table_view_parent_class)->finalize(object);
}

static void calor_table_view_class_init(CalorTableViewClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS(class);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  object_class->set_property = calor_table_view_set_property;
  object_class->get_property = calor_table_view_get_property;
  object_class->dispose = calor_table_view_dispose;
  object_class->finalize = calor_table_view_finalize;
  widget_class->size_allocate = calor_table_view_size_allocate;
  widget_class->snapshot = calor_table_view_snapshot;

  g_object_class_override_property(object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property(object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property(object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property(object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  gtk_widget_class_set_css_name(widget_class, "calortable");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_TREE_GRID);
}

static void calor_table_view_init(CalorTableView *self)
{
  self->lines = g_ptr_array_new_with_free_func((GDestroyNotify)gtk_widget_unparent);
  self->selected = self->wanted_row = CALOR_NO_ROW;
  self->row_height = ROW_PADDING_PX;
  set_adjustment(self, GTK_ORIENTATION_HORIZONTAL, NULL);
  set_adjustment(self, GTK_ORIENTATION_VERTICAL, NULL);
  gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
  calor_table_view_init_columns(self);
  calor_table_view_init_input(self);
}
