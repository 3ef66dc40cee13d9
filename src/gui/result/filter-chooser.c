#include "filter-chooser.h"

#include "column.h"

enum {
  LEAST_BUTTON_CHARS = 7,
  BUTTON_CHARS = 14,
  LIST_CHARS = 48,
  /* A longer list gets a search entry. */
  MAX_PLAIN_CHOICES = 12,
};

/* A choice is a GtkStringObject with these data. */
static const char ID_KEY[] = "calor-id", TIME_KEY[] = "calor-time", SHORT_KEY[] = "calor-short";

static void on_setup(GtkListItemFactory *factory, GtkListItem *item, gpointer max_chars)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);

  gtk_box_append(GTK_BOX(box), g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE,
                                            "max-width-chars", GPOINTER_TO_INT(max_chars), NULL));
  gtk_box_append(GTK_BOX(box),
                 g_object_new(GTK_TYPE_LABEL, "visible", GPOINTER_TO_INT(max_chars) == LIST_CHARS,
                              "css-classes", (const char *[]){ "dim-label", "numeric", NULL },
                              NULL));
  gtk_list_item_set_child(item, box);
}

static void on_bind(GtkListItemFactory *factory, GtkListItem *item)
{
  GtkStringObject *choice = gtk_list_item_get_item(item);
  GtkWidget *box = gtk_list_item_get_child(item);
  GtkLabel *label = GTK_LABEL(gtk_widget_get_first_child(box));
  const char *text = gtk_string_object_get_string(choice);
  gboolean is_in_list = gtk_label_get_max_width_chars(label) == LIST_CHARS;
  const char *short_text = is_in_list ? NULL : g_object_get_data(G_OBJECT(choice), SHORT_KEY);

  gtk_label_set_text(label, short_text ?: text);
  gtk_label_set_ellipsize(label, short_text ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END);
  /* The list is no wider than the least that its rows ask for. */
  gtk_label_set_width_chars(label, short_text ? -1
                                              : MIN((int)g_utf8_strlen(text, -1) + 2,
                                                    is_in_list ? LIST_CHARS : LEAST_BUTTON_CHARS));
  gtk_label_set_text(GTK_LABEL(gtk_widget_get_last_child(box)),
                     g_object_get_data(G_OBJECT(choice), TIME_KEY) ?: "");
}

static GtkListItemFactory *make_factory(int max_chars)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();

  g_signal_connect(factory, "setup", G_CALLBACK(on_setup), GINT_TO_POINTER(max_chars));
  g_signal_connect(factory, "bind", G_CALLBACK(on_bind), NULL);
  return factory;
}

void calor_filter_chooser_init(GtkDropDown *chooser, const char *title, const char *short_title)
{
  g_autoptr(GListStore) store = g_list_store_new(GTK_TYPE_STRING_OBJECT);
  g_autoptr(GtkStringObject) any = gtk_string_object_new(title);
  g_autoptr(GtkListItemFactory) button = make_factory(BUTTON_CHARS);
  g_autoptr(GtkListItemFactory) list = make_factory(LIST_CHARS);
  g_autoptr(GtkExpression) text =
      gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string");

  g_object_set_data_full(G_OBJECT(any), SHORT_KEY, g_strdup(short_title), g_free);
  g_list_store_append(store, any);
  gtk_drop_down_set_expression(chooser, text);
  gtk_drop_down_set_factory(chooser, button);
  gtk_drop_down_set_list_factory(chooser, list);
  gtk_drop_down_set_model(chooser, G_LIST_MODEL(store));
}

GObject *calor_filter_choice_new(guint32 id, const char *title)
{
  GObject *choice = G_OBJECT(gtk_string_object_new(title));

  g_object_set_data(choice, ID_KEY, GUINT_TO_POINTER(id));
  return choice;
}

GPtrArray *calor_filter_choices_new(CalorTree *tree)
{
  GPtrArray *rows = calor_row_children(calor_tree_root(tree));
  GPtrArray *choices = g_ptr_array_new_with_free_func(g_object_unref);
  gboolean is_single = calor_profile_n_results(calor_tree_profile(tree)) == 1;

  for (guint i = 0; i < rows->len; i++) {
    g_autofree char *label = calor_row_label(rows->pdata[i]);
    GObject *choice = calor_filter_choice_new(calor_row_group(rows->pdata[i]).id, label);

    if (is_single)
      g_object_set_data_full(
          choice, TIME_KEY, calor_row_format(rows->pdata[i], calor_tree_sort_column(tree)), g_free);
    g_ptr_array_add(choices, choice);
  }
  return choices;
}

void calor_filter_chooser_fill(GtkDropDown *chooser, GPtrArray *choices)
{
  GListModel *store = gtk_drop_down_get_model(chooser);

  g_list_store_splice(G_LIST_STORE(store), 1, g_list_model_get_n_items(store) - 1, choices->pdata,
                      choices->len);
  gtk_drop_down_set_enable_search(chooser, choices->len > MAX_PLAIN_CHOICES);
}

static guint32 id_of(GObject *choice)
{
  return choice ? GPOINTER_TO_UINT(g_object_get_data(choice, ID_KEY)) : 0;
}

guint32 calor_filter_chooser_get_id(GtkDropDown *chooser)
{
  return id_of(gtk_drop_down_get_selected_item(chooser));
}

gboolean calor_filter_chooser_set_id(GtkDropDown *chooser, guint32 id)
{
  GListModel *store = gtk_drop_down_get_model(chooser);

  for (guint i = 0; i < g_list_model_get_n_items(store); i++) {
    g_autoptr(GObject) choice = g_list_model_get_item(store, i);

    if (id_of(choice) == id) {
      gtk_drop_down_set_selected(chooser, i);
      return TRUE;
    }
  }
  gtk_drop_down_set_selected(chooser, 0);
  return FALSE;
}
