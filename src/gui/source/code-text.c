#include "code-text.h"

#include "code-syntax.h"
#include "palette.h"

#include <math.h>

enum {
  BUFFER_ROWS = 2000,
  /* The buffer moves on when the view comes this near to an end of it. */
  SPARE_ROWS = 50,
  CONTEXT_ROWS = 2,
  MIN_WIDTH = 280,
  MIN_HEIGHT = 40,
  ROWS_PER_WHEEL_STEP = 3,
  PIXELS_PER_WHEEL_STEP = 60,
};

struct _CalorCodeText {
  GtkSourceView parent_instance;
  GtkTextBuffer *buffer;
  GtkSourceSearchContext *search;
  GtkTextMark *top_mark;
  GtkAdjustment *rows;
  const CalorCodeSheet *sheet;
  guint first_row, end_row; /* in the buffer */
  guint current;
  guint32 marked;
  int row_height;
  gboolean is_filling, wants_centering;
  guint scroll_source;
};

static guint row_moved_signal, row_activated_signal;

G_DEFINE_FINAL_TYPE(CalorCodeText, calor_code_text, GTK_SOURCE_TYPE_VIEW)

static guint n_rows(CalorCodeText *self)
{
  return self->sheet ? self->sheet->rows->len : 0;
}

static guint top_row(CalorCodeText *self)
{
  return lround(gtk_adjustment_get_value(self->rows));
}

static guint page_rows(CalorCodeText *self)
{
  return gtk_adjustment_get_page_size(self->rows);
}

static void redraw(CalorCodeText *self)
{
  GtkSourceGutter *gutter = gtk_source_view_get_gutter(GTK_SOURCE_VIEW(self), GTK_TEXT_WINDOW_LEFT);

  gtk_widget_queue_draw(GTK_WIDGET(self));
  for (GtkWidget *renderer = gtk_widget_get_first_child(GTK_WIDGET(gutter)); renderer;
       renderer = gtk_widget_get_next_sibling(renderer))
    gtk_widget_queue_draw(renderer);
}

static GtkTextIter iter_of_row(CalorCodeText *self, guint row)
{
  GtkTextIter iter;

  gtk_text_buffer_get_iter_at_line(self->buffer, &iter,
                                   MAX(row, self->first_row) - self->first_row);
  return iter;
}

static gboolean holds(CalorCodeText *self, guint row)
{
  return row >= self->first_row && row < self->end_row;
}

static void place_cursor(CalorCodeText *self)
{
  GtkTextIter iter = iter_of_row(self, holds(self, self->current) ? self->current : top_row(self));

  self->is_filling = TRUE;
  gtk_text_buffer_place_cursor(self->buffer, &iter);
  self->is_filling = FALSE;
}

/* Colours start afresh with the buffer, so it should not start inside a comment or a string. An
 * unindented row after an empty one rarely is. */
static guint clean_start(const CalorCodeSheet *sheet, guint row)
{
  for (guint start = row; start > 1 && row - start < BUFFER_ROWS / 8; start--) {
    const char *text = sheet->text->str + calor_code_sheet_offset(sheet, start);

    if (!g_ascii_isspace(text[0]) && text[-2] == '\n')
      return start;
  }
  return row;
}

static void fill_buffer(CalorCodeText *self)
{
  const CalorCodeSheet *sheet = self->sheet;
  guint lead = BUFFER_ROWS / 4, top = top_row(self);
  gsize start, end;

  self->first_row = n_rows(self) <= BUFFER_ROWS || top <= lead ? 0 : clean_start(sheet, top - lead);
  self->end_row = MIN(self->first_row + BUFFER_ROWS, n_rows(self));
  start = calor_code_sheet_offset(sheet, self->first_row);
  end = calor_code_sheet_offset(sheet, self->end_row);
  self->is_filling = TRUE;
  gtk_text_buffer_set_text(self->buffer, sheet->text->str + start, MAX(end - start, 1) - 1);
  place_cursor(self);
}

/* The height of a line is 0 until the view has laid it out. */
static gboolean find_y(CalorCodeText *self, guint row, int *y)
{
  GtkTextIter iter = iter_of_row(self, row);
  int height;

  gtk_text_view_get_line_yrange(GTK_TEXT_VIEW(self), &iter, y, &height);
  return height > 0;
}

static void center_current(CalorCodeText *self)
{
  guint top = top_row(self), page = page_rows(self);

  self->wants_centering = page == 0 || !gtk_widget_get_mapped(GTK_WIDGET(self));
  if (self->current == CALOR_NO_ROW || self->wants_centering)
    return;
  if (self->current < top + CONTEXT_ROWS || self->current + CONTEXT_ROWS >= top + page)
    gtk_adjustment_set_value(self->rows, self->current - floor(page / 2.0));
}

static void configure_rows(CalorCodeText *self, double top, double page)
{
  gtk_adjustment_configure(self->rows, top, 0, MAX(n_rows(self) + 1, page), 1, MAX(page - 1, 1),
                           page);
}

static void fit_page(CalorCodeText *self)
{
  GtkTextView *view = GTK_TEXT_VIEW(self);
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), "0");
  guint page;

  pango_layout_get_pixel_size(layout, NULL, &self->row_height);
  self->row_height +=
      gtk_text_view_get_pixels_above_lines(view) + gtk_text_view_get_pixels_below_lines(view);
  page = gtk_widget_get_height(GTK_WIDGET(self)) / self->row_height;
  if (page != page_rows(self)) {
    /* A row that was in view stays in view. */
    self->wants_centering |= self->current - top_row(self) < page_rows(self);
    configure_rows(self, top_row(self), page);
  }
  if (self->wants_centering)
    center_current(self);
}

static void scroll_to_top_row(CalorCodeText *self)
{
  guint top = top_row(self), bottom = top + page_rows(self);
  GtkTextIter iter;
  int y;

  if (!holds(self, MAX(top, SPARE_ROWS) - SPARE_ROWS)
      || !holds(self, MIN(bottom + SPARE_ROWS, n_rows(self) - 1)))
    fill_buffer(self);
  /* Scrolling to a mark lays lines out on the way, but also scrolls back to the first column. */
  if (find_y(self, bottom + 1, &y) && find_y(self, top, &y)) {
    gtk_adjustment_set_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self)), y);
    return;
  }
  iter = iter_of_row(self, top);
  gtk_text_buffer_move_mark(self->buffer, self->top_mark, &iter);
  gtk_text_view_scroll_to_mark(GTK_TEXT_VIEW(self), self->top_mark, 0, TRUE, 1, 0);
}

static gboolean follow_rows(gpointer pointer)
{
  CalorCodeText *self = pointer;

  if (gtk_widget_get_mapped(GTK_WIDGET(self))) {
    fit_page(self);
    if (n_rows(self) > 0 && page_rows(self) > 0)
      scroll_to_top_row(self);
  }
  self->scroll_source = 0;
  return G_SOURCE_REMOVE;
}

/* Not at once, since the view may be holding iterators into the buffer, or be in a layout. */
static void queue_scroll(CalorCodeText *self)
{
  if (!self->scroll_source)
    self->scroll_source = g_idle_add_full(G_PRIORITY_HIGH_IDLE, follow_rows, self, NULL);
}

void calor_code_text_set_sheet(CalorCodeText *self, const CalorCodeSheet *sheet, const char *path)
{
  gboolean is_same = self->sheet && g_string_equal(self->sheet->text, sheet->text);

  self->sheet = sheet;
  redraw(self);
  if (is_same)
    return;
  self->current = CALOR_NO_ROW;
  self->marked = 0;
  self->first_row = self->end_row = 0;
  self->is_filling = TRUE;
  gtk_text_buffer_set_text(self->buffer, "", 0);
  self->is_filling = FALSE;
  calor_code_syntax_apply(GTK_SOURCE_BUFFER(self->buffer), path, sheet->is_assembly);
  configure_rows(self, 0, page_rows(self));
  queue_scroll(self);
}

const CalorCodeSheet *calor_code_text_get_sheet(CalorCodeText *self)
{
  return self->sheet;
}

GtkAdjustment *calor_code_text_get_rows(CalorCodeText *self)
{
  return self->rows;
}

guint calor_code_text_get_current(CalorCodeText *self)
{
  return self->current;
}

void calor_code_text_set_current(CalorCodeText *self, guint row)
{
  self->current = row < n_rows(self) ? row : CALOR_NO_ROW;
  center_current(self);
  place_cursor(self);
  redraw(self);
}

void calor_code_text_go_to(CalorCodeText *self, guint row)
{
  calor_code_text_set_current(self, row);
  g_signal_emit(self, row_moved_signal, 0);
}

void calor_code_text_set_marked(CalorCodeText *self, guint32 number)
{
  self->marked = number;
  redraw(self);
}

guint32 calor_code_text_get_marked(CalorCodeText *self)
{
  return self->marked;
}

void calor_code_text_highlight(CalorCodeText *self, const char *search_text)
{
  gtk_source_search_settings_set_search_text(gtk_source_search_context_get_settings(self->search),
                                             search_text);
}

guint calor_code_text_row_of_line(CalorCodeText *self, guint line)
{
  return holds(self, self->first_row + line) ? self->first_row + line : CALOR_NO_ROW;
}

gboolean calor_code_text_row_color(CalorCodeText *self, guint index, GdkRGBA *color)
{
  const CalorCodeRow *row = self->sheet ? calor_code_sheet_row(self->sheet, index) : NULL;

  if (!row)
    return FALSE;
  if (index == self->current)
    *color = calor_palette_tint(CALOR_COLOR_ACCENT, 0.26);
  else if (self->marked && row->number == self->marked)
    *color = calor_palette_tint(CALOR_COLOR_ACCENT, 0.12);
  else if (row->kind == CALOR_CODE_GAP || row->kind == CALOR_CODE_BLOCK)
    *color = calor_palette_tint(CALOR_COLOR_TEXT, 0.055);
  else if (row->is_changed)
    *color = calor_palette_tint(CALOR_COLOR_EDITED, 0.17);
  else
    return FALSE;
  return TRUE;
}

static void calor_code_text_snapshot_layer(GtkTextView *view, GtkTextViewLayer layer,
                                           GtkSnapshot *snapshot)
{
  CalorCodeText *self = CALOR_CODE_TEXT(view);
  GdkRectangle visible;
  GtkTextIter iter;

  GTK_TEXT_VIEW_CLASS(calor_code_text_parent_class)->snapshot_layer(view, layer, snapshot);
  if (layer != GTK_TEXT_VIEW_LAYER_BELOW_TEXT)
    return;
  gtk_text_view_get_visible_rect(view, &visible);
  gtk_text_view_get_line_at_y(view, &iter, visible.y, NULL);
  for (guint i = 0, first = self->first_row + gtk_text_iter_get_line(&iter);
       i <= page_rows(self) + 1 && holds(self, first + i); i++) {
    GdkRGBA color;
    int y, height;

    if (!calor_code_text_row_color(self, first + i, &color))
      continue;
    iter = iter_of_row(self, first + i);
    gtk_text_view_get_line_yrange(view, &iter, &y, &height);
    gtk_snapshot_append_color(snapshot, &color,
                              &GRAPHENE_RECT_INIT(visible.x, y, visible.width, height));
  }
}

static void on_cursor_moved(CalorCodeText *self)
{
  GtkTextIter iter;
  guint row;

  gtk_text_buffer_get_iter_at_mark(self->buffer, &iter, gtk_text_buffer_get_insert(self->buffer));
  row = calor_code_text_row_of_line(self, gtk_text_iter_get_line(&iter));
  if (self->is_filling || row == CALOR_NO_ROW)
    return;
  gtk_adjustment_set_value(
      self->rows, CLAMP((double)top_row(self), (double)row + 1 - page_rows(self), (double)row));
  queue_scroll(self);
  if (row == self->current)
    return;
  self->current = row;
  redraw(self);
  g_signal_emit(self, row_moved_signal, 0);
}

/* The view knows the ends of the buffer only, and not those of the sheet. */
static void calor_code_text_move_cursor(GtkTextView *view, GtkMovementStep step, int count,
                                        gboolean extends)
{
  CalorCodeText *self = CALOR_CODE_TEXT(view);
  double row = self->current == CALOR_NO_ROW ? top_row(self) : self->current;

  if (step == GTK_MOVEMENT_PAGES) {
    row += (double)count * page_rows(self);
    gtk_adjustment_set_value(self->rows, top_row(self) + (double)count * page_rows(self));
  } else if (step == GTK_MOVEMENT_BUFFER_ENDS) {
    row = count < 0 ? 0 : n_rows(self);
  } else if (self->current == CALOR_NO_ROW || holds(self, self->current)) {
    GTK_TEXT_VIEW_CLASS(calor_code_text_parent_class)->move_cursor(view, step, count, extends);
    return;
  } else if (step == GTK_MOVEMENT_DISPLAY_LINES) {
    row += count;
  }
  if (n_rows(self) > 0)
    calor_code_text_go_to(self, CLAMP(row, 0, n_rows(self) - 1));
}

static void calor_code_text_copy_clipboard(GtkTextView *view)
{
  CalorCodeText *self = CALOR_CODE_TEXT(view);
  GtkTextIter start, end;

  if (gtk_text_buffer_get_selection_bounds(self->buffer, &start, &end)
      && gtk_text_iter_is_start(&start) && gtk_text_iter_is_end(&end))
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(view)), self->sheet->text->str);
  else
    GTK_TEXT_VIEW_CLASS(calor_code_text_parent_class)->copy_clipboard(view);
}

static gboolean on_scroll(CalorCodeText *self, double dx, double dy,
                          GtkEventControllerScroll *scroll)
{
  GtkAdjustment *columns = gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(self));
  gboolean is_wheel = gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL;

  if (gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll)) & GDK_SHIFT_MASK) {
    dx += dy;
    dy = 0;
  }
  gtk_adjustment_set_value(columns, gtk_adjustment_get_value(columns)
                                        + dx * (is_wheel ? PIXELS_PER_WHEEL_STEP : 1));
  gtk_adjustment_set_value(self->rows,
                           gtk_adjustment_get_value(self->rows)
                               + dy * (is_wheel ? ROWS_PER_WHEEL_STEP : 1.0 / self->row_height));
  return GDK_EVENT_STOP;
}

static void on_pressed(CalorCodeText *self, int n_presses, double x, double y, GtkGesture *click)
{
  /* In source, a double click selects a word. */
  if (n_presses != 2 || !self->sheet || !self->sheet->is_assembly)
    return;
  gtk_gesture_set_state(click, GTK_EVENT_SEQUENCE_CLAIMED);
  g_signal_emit(self, row_activated_signal, 0);
}

static gboolean on_key(CalorCodeText *self, guint key, guint code, GdkModifierType state)
{
  if (key != GDK_KEY_Return && key != GDK_KEY_KP_Enter)
    return GDK_EVENT_PROPAGATE;
  g_signal_emit(self, row_activated_signal, 0);
  return GDK_EVENT_STOP;
}

/* Outside a GtkScrolledWindow, a text view asks for the size of all its text. */
static void calor_code_text_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                    int *minimum, int *natural, int *minimum_baseline,
                                    int *natural_baseline)
{
  GTK_WIDGET_CLASS(calor_code_text_parent_class)
      ->measure(widget, orientation, for_size, minimum, natural, minimum_baseline,
                natural_baseline);
  *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? MIN_WIDTH : MIN_HEIGHT;
}

static void calor_code_text_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
  GTK_WIDGET_CLASS(calor_code_text_parent_class)->size_allocate(widget, width, height, baseline);
  queue_scroll(CALOR_CODE_TEXT(widget));
}

static void calor_code_text_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(calor_code_text_parent_class)->map(widget);
  queue_scroll(CALOR_CODE_TEXT(widget));
}

static void calor_code_text_constructed(GObject *object)
{
  CalorCodeText *self = CALOR_CODE_TEXT(object);
  GtkAdjustment *pixels = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self));
  GtkTextIter start;

  G_OBJECT_CLASS(calor_code_text_parent_class)->constructed(object);
  self->buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self));
  self->search = gtk_source_search_context_new(GTK_SOURCE_BUFFER(self->buffer), NULL);
  gtk_text_buffer_get_start_iter(self->buffer, &start);
  self->top_mark = gtk_text_buffer_create_mark(self->buffer, NULL, &start, TRUE);
  gtk_text_view_set_extra_menu(GTK_TEXT_VIEW(self), NULL);
  gtk_text_buffer_set_enable_undo(self->buffer, FALSE);
  gtk_source_buffer_set_highlight_matching_brackets(GTK_SOURCE_BUFFER(self->buffer), FALSE);
  calor_code_syntax_follow_style(GTK_SOURCE_BUFFER(self->buffer));
  /* The view scrolls by itself while it lays lines out. */
  g_signal_connect_object(pixels, "changed", G_CALLBACK(queue_scroll), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(pixels, "value-changed", G_CALLBACK(queue_scroll), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->buffer, "notify::cursor-position", G_CALLBACK(on_cursor_moved),
                          self, G_CONNECT_SWAPPED);
}

static void calor_code_text_dispose(GObject *object)
{
  CalorCodeText *self = CALOR_CODE_TEXT(object);

  self->sheet = NULL;
  self->first_row = self->end_row = 0;
  g_clear_object(&self->search);
  G_OBJECT_CLASS(calor_code_text_parent_class)->dispose(object);
  g_clear_handle_id(&self->scroll_source, g_source_remove);
  g_clear_object(&self->rows);
}

static void calor_code_text_class_init(CalorCodeTextClass *class)
{
  G_OBJECT_CLASS(class)->constructed = calor_code_text_constructed;
  G_OBJECT_CLASS(class)->dispose = calor_code_text_dispose;
  GTK_WIDGET_CLASS(class)->map = calor_code_text_map;
  GTK_WIDGET_CLASS(class)->measure = calor_code_text_measure;
  GTK_WIDGET_CLASS(class)->size_allocate = calor_code_text_size_allocate;
  GTK_TEXT_VIEW_CLASS(class)->copy_clipboard = calor_code_text_copy_clipboard;
  GTK_TEXT_VIEW_CLASS(class)->move_cursor = calor_code_text_move_cursor;
  GTK_TEXT_VIEW_CLASS(class)->snapshot_layer = calor_code_text_snapshot_layer;
  row_moved_signal = g_signal_new("row-moved", CALOR_TYPE_CODE_TEXT, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
  row_activated_signal = g_signal_new("row-activated", CALOR_TYPE_CODE_TEXT, G_SIGNAL_RUN_LAST, 0,
                                      NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void calor_code_text_init(CalorCodeText *self)
{
  GtkEventController *scroll =
      gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  GtkEventController *click = GTK_EVENT_CONTROLLER(gtk_gesture_click_new());
  GtkEventController *keys = gtk_event_controller_key_new();

  self->current = CALOR_NO_ROW;
  self->row_height = 1;
  self->rows = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
  gtk_event_controller_set_propagation_phase(click, GTK_PHASE_CAPTURE);
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  g_signal_connect_object(self->rows, "value-changed", G_CALLBACK(queue_scroll), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(on_scroll), self);
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_widget_add_controller(GTK_WIDGET(self), scroll);
  gtk_widget_add_controller(GTK_WIDGET(self), click);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}
