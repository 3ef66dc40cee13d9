#include "output-view.h"

#include <glib/gi18n.h>

/* A step is small enough to be laid out within a frame. */
enum {
  STEP_MS = 100,
  STEP_BYTES = 16 * 1024,
  MAX_LINES = 5000,
};

struct _CalorOutputView {
  AdwBin parent_instance;
  GtkTextView *text_view;
  GtkLabel *remark;
  GtkTextMark *end_mark;
  CalorCollection *collection;
  guint step_source;
  gboolean is_cut;
};

G_DEFINE_FINAL_TYPE(CalorOutputView, calor_output_view, ADW_TYPE_BIN)

static void cut_start(CalorOutputView *self, GtkTextBuffer *buffer)
{
  int extra_lines = gtk_text_buffer_get_line_count(buffer) - MAX_LINES;
  int extra_chars = gtk_text_buffer_get_char_count(buffer) - CALOR_OUTPUT_LIMIT_BYTES;
  GtkTextIter start, cut;

  if (extra_lines <= 0 && extra_chars <= 0)
    return;
  gtk_text_buffer_get_start_iter(buffer, &start);
  gtk_text_buffer_get_iter_at_offset(buffer, &cut, MAX(extra_chars, 0));
  gtk_text_iter_set_line(&cut, MAX(gtk_text_iter_get_line(&cut) + 1, extra_lines));
  gtk_text_buffer_delete(buffer, &start, &cut);
  self->is_cut = TRUE;
}

/* A view that has no size yet would scroll all but the last line out of sight. */
static gboolean scroll_to_end(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  CalorOutputView *self = CALOR_OUTPUT_VIEW(widget);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->text_view);
  GtkTextIter last_line;

  if (gtk_widget_get_height(GTK_WIDGET(self->text_view)) == 0)
    return gtk_widget_get_mapped(widget);
  gtk_text_buffer_get_end_iter(buffer, &last_line);
  gtk_text_iter_set_line_offset(&last_line, 0);
  gtk_text_buffer_move_mark(buffer, self->end_mark, &last_line);
  /* Someone who has selected text is reading it. */
  if (!gtk_text_buffer_get_has_selection(buffer))
    gtk_text_view_scroll_to_mark(self->text_view, self->end_mark, 0, TRUE, 1, 1);
  return G_SOURCE_REMOVE;
}

static void calor_output_view_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(calor_output_view_parent_class)->map(widget);
  gtk_widget_add_tick_callback(widget, scroll_to_end, NULL, NULL);
}

static void append(CalorOutputView *self, const char *text)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->text_view);
  GtkTextIter end;

  gtk_text_buffer_get_end_iter(buffer, &end);
  gtk_text_buffer_insert(buffer, &end, text, -1);
  cut_start(self, buffer);
  gtk_label_set_text(self->remark, self->is_cut ? _("Only the end is kept") : "");
  scroll_to_end(GTK_WIDGET(self), NULL, NULL);
}

static gboolean on_step(gpointer data)
{
  CalorOutputView *self = data;
  CalorOutputLog *log = calor_collection_get_output(self->collection);
  gboolean is_over =
      calor_collection_has_ended(self->collection) && !calor_output_log_has_writer(log);
  g_autofree char *text = calor_output_log_take(log, STEP_BYTES);

  if (text)
    append(self, text);
  if (text || !is_over)
    return G_SOURCE_CONTINUE;
  if (gtk_text_buffer_get_char_count(gtk_text_view_get_buffer(self->text_view)) == 0)
    gtk_label_set_text(self->remark, _("The application wrote nothing"));
  self->step_source = 0;
  return G_SOURCE_REMOVE;
}

GtkWidget *calor_output_view_new(CalorCollection *collection)
{
  CalorOutputView *self = g_object_new(CALOR_TYPE_OUTPUT_VIEW, NULL);

  if (!collection)
    return GTK_WIDGET(self);
  self->collection = g_object_ref(collection);
  self->step_source = g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, STEP_MS, on_step, self, NULL);
  return GTK_WIDGET(self);
}

void calor_output_view_set_text(CalorOutputView *self, const char *text)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->text_view);
  g_autofree char *shown = NULL;

  g_object_get(buffer, "text", &shown, NULL);
  if (!g_str_has_prefix(text, shown)) {
    gtk_text_buffer_set_text(buffer, "", -1);
    self->is_cut = TRUE;
    append(self, text);
  } else if (text[strlen(shown)]) {
    append(self, text + strlen(shown));
  }
}

static void calor_output_view_dispose(GObject *object)
{
  CalorOutputView *self = CALOR_OUTPUT_VIEW(object);

  g_clear_handle_id(&self->step_source, g_source_remove);
  g_clear_object(&self->collection);
  G_OBJECT_CLASS(calor_output_view_parent_class)->dispose(object);
}

static void calor_output_view_class_init(CalorOutputViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_output_view_dispose;
  widget_class->map = calor_output_view_map;
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/output-view.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorOutputView, text_view);
  gtk_widget_class_bind_template_child(widget_class, CalorOutputView, remark);
}

static void calor_output_view_init(CalorOutputView *self)
{
  GtkTextIter end;

  gtk_widget_init_template(GTK_WIDGET(self));
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->text_view);
  gtk_text_buffer_set_enable_undo(buffer, FALSE);
  gtk_text_buffer_get_end_iter(buffer, &end);
  self->end_mark = gtk_text_buffer_create_mark(buffer, NULL, &end, FALSE);
}
