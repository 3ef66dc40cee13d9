#include "source-view-private.h"

#include "widget-class.h"
#include "widgets.h"

#include <glib/gi18n.h>

static CalorCodeText *source_of(CalorSourceView *self, guint side)
{
  return calor_code_pane_get_text(self->sides[side].source);
}

static CalorCodeText *assembly_of(CalorSourceView *self, guint side)
{
  return calor_code_pane_get_text(self->sides[side].assembly);
}

static guint side_of(CalorSourceView *self, CalorCodeText *text)
{
  return text != source_of(self, 0) && text != assembly_of(self, 0);
}

static const CalorCodeRow *current_row(CalorCodeText *text)
{
  return calor_code_sheet_row(calor_code_text_get_sheet(text), calor_code_text_get_current(text));
}

/* That of the current instruction of the side that the user is on, if it is in other code. */
static const CalorPlace *inlined_place(CalorSourceView *self)
{
  guint side = side_of(self, self->active);
  const CalorCodeRow *row = current_row(assembly_of(self, side));
  const CalorListing *listing = self->document->sides[side].listing;
  const CalorPlace *place = row && row->instruction ? &row->instruction->place : NULL;
  guint32 file = place ? calor_place_file(self->document->profile, place) : 0;

  return file && (file != listing->file || place->function != listing->function) ? place : NULL;
}

static void update_inlined_button(CalorSourceView *self)
{
  const CalorPlace *place = inlined_place(self);
  const CalorProfile *profile = self->document->profile;
  guint result = self->document->sides[side_of(self, self->active)].listing->result;
  g_autofree char *name = NULL, *label = NULL;

  gtk_widget_set_visible(self->inlined_button, place != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "source.open-inlined", place != NULL);
  if (!place)
    return;
  name = g_filename_display_basename(
      calor_profile_file_path(profile, calor_place_file(profile, place)));
  label = place->line ? g_strdup_printf(_("Go to %s:%u"), name,
                                        calor_profile_line_number(profile, place->line, result))
                      : g_strdup_printf(_("Go to %s"), name);
  gtk_button_set_label(GTK_BUTTON(self->inlined_button), label);
}

static void update_rank(CalorSourceView *self)
{
  const CalorCodeSheet *sheet = calor_code_text_get_sheet(self->active);
  guint rank = calor_code_sheet_rank(sheet, calor_code_text_get_current(self->active));
  guint n_hot = sheet->hot->len;
  g_autofree char *text =
      rank ? g_strdup_printf(_("Hot line %u of %u"), rank, n_hot)
           : g_strdup_printf(ngettext("%u hot line", "%u hot lines", n_hot), n_hot);

  gtk_label_set_text(self->rank_label, sheet->lacks_times ? "" : text);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "source.hottest", n_hot > 0);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "source.hotter", rank > 1);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "source.cooler", rank < n_hot);
}

static void update_status(CalorSourceView *self)
{
  const CalorCodeRow *row = current_row(self->active);
  guint32 numbers[CALOR_MAX_SIDES] = { 0 };
  g_autofree char *line = NULL;
  g_autofree char *instruction =
      row && row->instruction
          ? calor_code_row_describe(calor_code_text_get_sheet(self->active), row)
          : NULL;

  for (guint side = 0; side < self->n_sides; side++)
    numbers[side] = calor_code_text_get_marked(assembly_of(self, side));
  line = calor_code_document_describe_line(self->document, numbers);
  calor_label_show(self->status, line);
  calor_label_show(self->instruction_status, instruction);
  update_inlined_button(self);
  update_rank(self);
}

static void set_active(CalorSourceView *self, CalorCodeText *text)
{
  if (self->active != text)
    g_array_set_size(self->jumps, 0);
  self->active = text;
  calor_code_search_set_text(self->search, text);
}

static void show_line(CalorSourceView *self, guint side, guint source_row, guint32 number)
{
  CalorCodeText *source = source_of(self, side), *assembly = assembly_of(self, side);

  if (source != self->active) {
    double top = gtk_adjustment_get_value(calor_code_text_get_rows(source));
    gboolean is_led = self->active == source_of(self, side_of(self, self->active));

    calor_code_text_set_current(source, source_row);
    /* The other source, where the user is, says how far the two are scrolled. */
    if (is_led)
      gtk_adjustment_set_value(calor_code_text_get_rows(source), top);
  }
  if (assembly != self->active)
    calor_code_text_set_current(
        assembly, calor_code_sheet_find_number(self->document->sides[side].assembly, number));
  calor_code_pane_mark(self->sides[side].assembly, number);
}

static void on_row_moved(CalorSourceView *self, CalorCodeText *text)
{
  guint side = side_of(self, text), source_row = calor_code_text_get_current(text);
  const CalorCodeRow *row = current_row(text);
  guint32 number = row ? row->number : 0;

  set_active(self, text);
  if (text == assembly_of(self, side))
    source_row = calor_code_sheet_find_number(self->document->sides[side].source, number);
  show_line(self, side, source_row, number);
  if (self->n_sides == 2) {
    guint facing_row = self->document->is_aligned ? source_row : CALOR_NO_ROW;
    const CalorCodeRow *facing =
        calor_code_sheet_row(self->document->sides[1 - side].source, facing_row);

    show_line(self, 1 - side, facing_row, facing ? facing->number : 0);
  }
  update_status(self);
}

static void on_focus_changed(CalorSourceView *self, GParamSpec *spec, CalorCodeText *text)
{
  if (!self->document || !gtk_widget_has_focus(GTK_WIDGET(text)))
    return;
  set_active(self, text);
  update_status(self);
}

static void scroll_together(CalorSourceView *self, GtkAdjustment *moved)
{
  for (guint side = 0; self->document && self->document->is_aligned && side < 2; side++) {
    if (!self->is_presenting)
      gtk_adjustment_set_value(calor_code_text_get_rows(source_of(self, side)),
                               gtk_adjustment_get_value(moved));
  }
}

static void open_inlined(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorSourceView *self = CALOR_SOURCE_VIEW(widget);
  const CalorPlace *place = inlined_place(self);

  if (place)
    calor_session_open_source(self->session, place->function, 0, place->line);
}

static void open_code(GtkWidget *widget, const char *action, GVariant *ids)
{
  guint32 function, file;

  g_variant_get(ids, "(uu)", &function, &file);
  calor_session_open_source(CALOR_SOURCE_VIEW(widget)->session, function, file, 0);
}

/* The function that an instruction names as its target, if the profile has just one of that name.
 */
static guint32 callee_of(const CalorProfile *profile, const CalorListingInstruction *instruction)
{
  const char *comment = strstr(instruction->text, "; ");
  const char *operand = strchr(comment ? comment : instruction->text, ' ');
  g_autofree char *name = NULL;
  g_autoptr(GArray) functions = NULL;

  if (!operand
      || !(g_str_has_prefix(instruction->text, "call")
           || g_str_has_prefix(instruction->text, "jmp")))
    return 0;
  name = g_strstrip(g_strdup(operand));
  if (g_str_has_suffix(name, "@plt"))
    *strrchr(name, '@') = '\0';
  functions = calor_groups_find(profile, CALOR_BY_FUNCTION, name);
  return functions->len == 1 ? g_array_index(functions, guint32, 0) : 0;
}

static void on_row_activated(CalorSourceView *self, CalorCodeText *text)
{
  const CalorCodeRow *current = self->document ? current_row(text) : NULL;
  guint row = calor_code_text_get_current(text), target;
  guint32 callee;

  if (!current || !current->instruction)
    return;
  target = calor_code_sheet_jump_target(calor_code_text_get_sheet(text), row);
  callee = target == CALOR_NO_ROW ? callee_of(self->document->profile, current->instruction) : 0;
  if (target != CALOR_NO_ROW) {
    calor_code_text_go_to(text, target);
    g_array_append_val(self->jumps, row);
  } else if (callee) {
    calor_session_open_source(self->session, callee, 0, 0);
  } else if (inlined_place(self)) {
    open_inlined(GTK_WIDGET(self), NULL, NULL);
  } else {
    gtk_widget_error_bell(GTK_WIDGET(self));
  }
}

/* These come before the text view takes BackSpace, and the paned F8. */
static gboolean on_key(CalorSourceView *self, guint key, guint code, GdkModifierType state)
{
  if (key == GDK_KEY_F8) {
    gtk_widget_activate_action(GTK_WIDGET(self),
                               state & GDK_SHIFT_MASK ? "source.hotter" : "source.cooler", NULL);
    return GDK_EVENT_STOP;
  }
  if (key != GDK_KEY_BackSpace || self->jumps->len == 0)
    return GDK_EVENT_PROPAGATE;
  calor_code_text_go_to(self->active, g_array_index(self->jumps, guint, self->jumps->len - 1));
  g_array_set_size(self->jumps, self->jumps->len - 1);
  return GDK_EVENT_STOP;
}

static void go_to_hot(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorSourceView *self = CALOR_SOURCE_VIEW(widget);
  guint from = g_str_equal(action, "source.hottest") ? CALOR_NO_ROW
                                                     : calor_code_text_get_current(self->active);

  calor_code_text_go_to(self->active,
                        calor_code_sheet_next_hot(calor_code_text_get_sheet(self->active), from,
                                                  g_str_equal(action, "source.hotter") ? -1 : 1));
}

static void find(GtkWidget *widget, const char *action, GVariant *parameter)
{
  calor_code_search_open(CALOR_SOURCE_VIEW(widget)->search);
}

static void find_again(GtkWidget *widget, const char *action, GVariant *forward)
{
  gtk_widget_activate_action(GTK_WIDGET(CALOR_SOURCE_VIEW(widget)->search),
                             g_variant_get_boolean(forward) ? "search.next" : "search.previous",
                             NULL);
}

/* The text of a side to work in: its source when that shows. */
static CalorCodeText *main_text(CalorSourceView *self, guint side)
{
  gboolean has_source = self->document->sides[side].source->rows->len > 0;

  if (gtk_widget_get_visible(self->sources)
      && (has_source || !gtk_widget_get_visible(self->assemblies)))
    return source_of(self, side);
  return assembly_of(self, side);
}

void calor_source_cursor_update(CalorSourceView *self)
{
  guint side = side_of(self, self->active);
  GtkWidget *group = self->active == source_of(self, side) ? self->sources : self->assemblies;

  if (!gtk_widget_get_visible(group))
    set_active(self, main_text(self, side));
  update_status(self);
}

static guint32 start_number(CalorSourceView *self, guint side)
{
  const CalorListing *listing = self->document->sides[side].listing;

  if (self->line)
    return calor_profile_line_number(self->document->profile, self->line, listing->result);
  return listing->hottest_line ? listing->hottest_line : listing->first_line;
}

/* How much a side has to show at the start. */
static double interest(CalorSourceView *self, guint index)
{
  const CalorCodeSide *side = &self->document->sides[index];

  if (side->is_missing || (self->line && !start_number(self, index)))
    return -1;
  return MAX(side->source->max_total, side->assembly->max_total);
}

void calor_source_cursor_start(CalorSourceView *self)
{
  guint side = self->n_sides == 2 && interest(self, 1) > interest(self, 0);
  CalorCodeText *text = main_text(self, side);
  const CalorCodeSheet *sheet = calor_code_text_get_sheet(text);
  guint row = calor_code_sheet_find_number(sheet, start_number(self, side));

  if (row == CALOR_NO_ROW || (sheet->is_assembly && !self->line && sheet->hot->len > 0))
    row = calor_code_sheet_next_hot(sheet, CALOR_NO_ROW, 1);
  g_array_set_size(self->jumps, 0);
  calor_code_text_go_to(text, row);
}

static void connect_text(CalorSourceView *self, CalorCodeText *text)
{
  GtkEventController *keys = gtk_event_controller_key_new();

  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_widget_add_controller(GTK_WIDGET(text), keys);
  g_signal_connect_swapped(text, "row-moved", G_CALLBACK(on_row_moved), self);
  g_signal_connect_swapped(text, "row-activated", G_CALLBACK(on_row_activated), self);
  g_signal_connect_swapped(text, "notify::has-focus", G_CALLBACK(on_focus_changed), self);
}

void calor_source_cursor_connect(CalorSourceView *self)
{
  for (guint side = 0; side < self->n_sides; side++) {
    connect_text(self, source_of(self, side));
    connect_text(self, assembly_of(self, side));
    g_signal_connect_swapped(calor_code_text_get_rows(source_of(self, side)), "value-changed",
                             G_CALLBACK(scroll_together), self);
  }
  set_active(self, source_of(self, 0));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "source.cooler", FALSE);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "source.hotter", FALSE);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "source.hottest", FALSE);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "source.open-inlined", FALSE);
}

static const CalorAction actions[] = {
  { "source.cooler", go_to_hot },           { "source.find", find },
  { "source.find-again", find_again, "b" }, { "source.hotter", go_to_hot },
  { "source.hottest", go_to_hot },          { "source.open", open_code, "(uu)" },
  { "source.open-inlined", open_inlined },
};

static const CalorKey keys[] = {
  { "<Control>h", "source.hottest" },
  { "F8", "source.cooler" },
  { "<Shift>F8", "source.hotter" },
  { "<Control>f", "source.find" },
  { "<Control>g", "source.find-again", "true" },
  { "<Control><Shift>g", "source.find-again", "false" },
  { "<Control>i", "source.open-inlined" },
  { "<Control><Shift>s", "source.mode", "'source'" },
  { "<Control><Shift>b", "source.mode", "'both'" },
  { "<Control><Shift>d", "source.mode", "'assembly'" },
};

void calor_source_cursor_class_init(GtkWidgetClass *class)
{
  calor_widget_class_add_actions(class, actions, G_N_ELEMENTS(actions));
  calor_widget_class_add_keys(class, keys, G_N_ELEMENTS(keys));
}
