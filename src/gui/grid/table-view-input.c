/* The pointer, the keys and the tooltips of a table. */
#include "table-view-private.h"

static guint row_at(CalorTableView *self, double y)
{
  double row = (y - self->header_height + calor_table_view_offset(self, GTK_ORIENTATION_VERTICAL))
               / self->row_height;

  return y >= self->header_height && row < self->n_rows ? (guint)row : CALOR_NO_ROW;
}

static GdkRectangle cell_area(CalorTableView *self, guint row, guint column)
{
  const CalorTableSlot *slot = calor_table_view_slot(self, column);
  double top =
      (double)row * self->row_height - calor_table_view_offset(self, GTK_ORIENTATION_VERTICAL);

  return (GdkRectangle){ slot->x - (int)calor_table_view_offset(self, GTK_ORIENTATION_HORIZONTAL),
                         self->header_height + (int)top, slot->width, self->row_height };
}

static gboolean is_on_expander(CalorTableView *self, guint row, double x)
{
  CalorTableRow place = calor_table_view_describe_row(self, row);
  int left = cell_area(self, row, 0).x + calor_table_view_indent_px(self, place.depth);

  return place.expander > CALOR_EXPANDER_LEAF && x >= left - CALOR_CELL_PADDING_PX
         && x < left + CALOR_EXPANDER_WIDTH_PX + 3;
}

static void toggle(CalorTableView *self, guint row)
{
  CalorExpander expander = calor_table_view_describe_row(self, row).expander;

  if (expander > CALOR_EXPANDER_LEAF)
    self->source->expand(self->owner, row, expander == CALOR_EXPANDER_CLOSED);
}

static void on_pressed(GtkGestureSingle *click, int n_presses, double x, double y,
                       CalorTableView *self)
{
  guint button = gtk_gesture_single_get_current_button(click);
  guint row = row_at(self, y);
  gboolean on_header = y < self->header_height;
  gboolean on_expander = row != CALOR_NO_ROW && is_on_expander(self, row, x);

  if (button != GDK_BUTTON_PRIMARY && button != GDK_BUTTON_SECONDARY)
    return;
  gtk_widget_grab_focus(GTK_WIDGET(self));
  if (row != CALOR_NO_ROW)
    calor_table_view_choose(self, row);

  if (button == GDK_BUTTON_SECONDARY) {
    if (self->source->show_menu)
      self->source->show_menu(self->owner, &(GdkRectangle){ x, y, 1, 1 }, on_header);
  } else if (on_expander) {
    toggle(self, row);
  } else if (n_presses == 2 && row != CALOR_NO_ROW) {
    self->source->activate(self->owner, row);
  }
}

static void move_by(CalorTableView *self, gint64 n_rows)
{
  gint64 row = self->selected == CALOR_NO_ROW ? 0 : self->selected + n_rows;

  calor_table_view_choose(self, CLAMP(row, 0, self->n_rows - 1));
}

static void move_out(CalorTableView *self)
{
  CalorTableRow place = calor_table_view_describe_row(self, self->selected);

  if (place.expander == CALOR_EXPANDER_OPEN) {
    toggle(self, self->selected);
    return;
  }
  for (guint row = self->selected; place.depth > 0 && row-- > 0;) {
    if (calor_table_view_describe_row(self, row).depth < place.depth) {
      calor_table_view_choose(self, row);
      return;
    }
  }
}

static gboolean handle_row_key(CalorTableView *self, guint key)
{
  CalorExpander expander = calor_table_view_describe_row(self, self->selected).expander;

  switch (key) {
  case GDK_KEY_Return:
  case GDK_KEY_KP_Enter:
    self->source->activate(self->owner, self->selected);
    return TRUE;
  case GDK_KEY_space:
    toggle(self, self->selected);
    return TRUE;
  case GDK_KEY_Right:
    if (expander == CALOR_EXPANDER_OPEN)
      move_by(self, 1);
    else
      toggle(self, self->selected);
    return expander != CALOR_EXPANDER_NONE;
  case GDK_KEY_Left:
    move_out(self);
    return expander != CALOR_EXPANDER_NONE;
  default:
    return FALSE;
  }
}

static gboolean show_menu_by_key(CalorTableView *self)
{
  GdkRectangle where = { 0, self->header_height, 1, 1 };

  if (!self->source->show_menu)
    return FALSE;
  if (self->selected != CALOR_NO_ROW) {
    calor_table_view_scroll_to(self, self->selected);
    where = cell_area(self, self->selected, 0);
    where.x = MAX(0, where.x) + CALOR_EXPANDER_WIDTH_PX;
    where.width = 1;
  }
  self->source->show_menu(self->owner, &where, FALSE);
  return TRUE;
}

static gboolean on_key_pressed(GtkEventController *keys, guint key, guint code,
                               GdkModifierType state, CalorTableView *self)
{
  int page = MAX(1, (int)self->lines->len - 3);
  const struct {
    guint key;
    gint64 n_rows;
  } moves[] = {
    { GDK_KEY_Up, -1 },          { GDK_KEY_Down, 1 },         { GDK_KEY_Page_Up, -page },
    { GDK_KEY_Page_Down, page }, { GDK_KEY_Home, -G_MAXINT }, { GDK_KEY_End, G_MAXINT },
  };

  state &= gtk_accelerator_get_default_mod_mask();
  if ((key == GDK_KEY_Menu && !state) || (key == GDK_KEY_F10 && state == GDK_SHIFT_MASK))
    return show_menu_by_key(self);
  if (state || !self->n_rows)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(moves); i++) {
    if (moves[i].key == key) {
      move_by(self, moves[i].n_rows);
      return TRUE;
    }
  }
  return self->selected != CALOR_NO_ROW && handle_row_key(self, key);
}

static gboolean on_query_tooltip(CalorTableView *self, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip)
{
  guint row = row_at(self, y);

  if (row < self->first_row || row - self->first_row >= self->lines->len)
    return FALSE;

  GtkWidget *cell = gtk_widget_get_first_child(self->lines->pdata[row - self->first_row]);
  for (guint column = 0; cell; column++, cell = gtk_widget_get_next_sibling(cell)) {
    GdkRectangle area = cell_area(self, row, column);

    if (x >= area.x + area.width)
      continue;

    g_autofree char *text =
        self->source->tooltip ? self->source->tooltip(self->owner, row, column) : NULL;
    if (!text && calor_cell_view_is_abridged(CALOR_CELL_VIEW(cell)))
      text = g_strdup(calor_cell_view_get_text(CALOR_CELL_VIEW(cell)));
    gtk_tooltip_set_text(tooltip, text);
    gtk_tooltip_set_tip_area(tooltip, &area);
    return text != NULL;
  }
  return FALSE;
}

void calor_table_view_init_input(CalorTableView *self)
{
  GtkWidget *widget = GTK_WIDGET(self);
  GtkGesture *click = gtk_gesture_click_new();
  GtkEventController *keys = gtk_event_controller_key_new();

  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(click), 0);
  g_signal_connect(click, "pressed", G_CALLBACK(on_pressed), self);
  g_signal_connect(keys, "key-pressed", G_CALLBACK(on_key_pressed), self);
  g_signal_connect(self, "query-tooltip", G_CALLBACK(on_query_tooltip), NULL);
  gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(click));
  gtk_widget_add_controller(widget, keys);
  gtk_widget_set_has_tooltip(widget, TRUE);
}
