#include "code-search.h"

#include "widget-class.h"

#include <glib/gi18n.h>

struct _CalorCodeSearch {
  GtkWidget parent_instance;
  CalorCodeText *text;

  GtkSearchBar *bar;
  GtkEditable *entry;
  GtkLabel *count;
};

G_DEFINE_FINAL_TYPE(CalorCodeSearch, calor_code_search, GTK_TYPE_WIDGET)

/* The match after the current row for 1, before it for -1, and at it or after for 0. */
static guint choose_match(const GArray *rows, guint current, int direction)
{
  guint from = current == CALOR_NO_ROW ? 0 : current + (direction > 0), match = 0;

  while (match < rows->len && g_array_index(rows, guint, match) < from)
    match++;
  return (match + rows->len - (direction < 0)) % rows->len;
}

static void find(CalorCodeSearch *self, int direction)
{
  const CalorCodeSheet *sheet = self->text ? calor_code_text_get_sheet(self->text) : NULL;
  const char *wanted = gtk_editable_get_text(self->entry);
  g_autoptr(GArray) rows = sheet ? calor_code_sheet_search(sheet, wanted) : NULL;
  g_autofree char *count = NULL;

  if (!rows)
    return;
  calor_code_text_highlight(self->text, wanted);
  if (rows->len > 0) {
    guint match = choose_match(rows, calor_code_text_get_current(self->text), direction);

    calor_code_text_go_to(self->text, g_array_index(rows, guint, match));
    count = g_strdup_printf(ngettext("%u of %u line", "%u of %u lines", rows->len), match + 1,
                            rows->len);
  }
  gtk_label_set_text(self->count, count ? count : *wanted ? _("Not found") : "");
}

static void on_text_changed(CalorCodeSearch *self)
{
  find(self, 0);
}

static void find_next(CalorCodeSearch *self)
{
  find(self, 1);
}

static void find_previous(CalorCodeSearch *self)
{
  find(self, -1);
}

static void activate(GtkWidget *widget, const char *action, GVariant *parameter)
{
  find(CALOR_CODE_SEARCH(widget), g_str_equal(action, "search.next") ? 1 : -1);
}

static void on_mode_changed(CalorCodeSearch *self)
{
  if (self->text && !gtk_search_bar_get_search_mode(self->bar))
    gtk_widget_grab_focus(GTK_WIDGET(self->text));
}

void calor_code_search_set_text(CalorCodeSearch *self, CalorCodeText *text)
{
  const CalorCodeSheet *sheet = calor_code_text_get_sheet(text);

  if (self->text && self->text != text) {
    calor_code_text_highlight(self->text, NULL);
    gtk_label_set_text(self->count, "");
  }
  g_set_weak_pointer(&self->text, text);
  g_object_set(self->entry, "placeholder-text",
               sheet && sheet->is_assembly ? _("Find in assembly") : _("Find in source"), NULL);
}

void calor_code_search_open(CalorCodeSearch *self)
{
  gtk_search_bar_set_search_mode(self->bar, TRUE);
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  gtk_editable_select_region(self->entry, 0, -1);
}

static void calor_code_search_dispose(GObject *object)
{
  g_clear_weak_pointer(&CALOR_CODE_SEARCH(object)->text);
  calor_widget_dispose_children(GTK_WIDGET(object), CALOR_TYPE_CODE_SEARCH);
  G_OBJECT_CLASS(calor_code_search_parent_class)->dispose(object);
}

static void calor_code_search_class_init(CalorCodeSearchClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_code_search_dispose;
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/code-search.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorCodeSearch, bar);
  gtk_widget_class_bind_template_child(widget_class, CalorCodeSearch, count);
  gtk_widget_class_bind_template_child(widget_class, CalorCodeSearch, entry);
  gtk_widget_class_bind_template_callback(widget_class, find_next);
  gtk_widget_class_bind_template_callback(widget_class, find_previous);
  gtk_widget_class_bind_template_callback(widget_class, on_mode_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_text_changed);
  gtk_widget_class_install_action(widget_class, "search.next", NULL, activate);
  gtk_widget_class_install_action(widget_class, "search.previous", NULL, activate);
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BIN_LAYOUT);
}

static void calor_code_search_init(CalorCodeSearch *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_search_bar_connect_entry(self->bar, self->entry);
}
