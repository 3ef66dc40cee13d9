#include "label-cache.h"

enum {
  MAX_LABELS = 2000,
  /* No screen shows more, and the name of a template can have many thousands. */
  MAX_CHARACTERS = 400,
};

struct CalorLabelCache {
  GtkWidget *widget;
  GHashTable *layouts;
};

CalorLabelCache *calor_label_cache_new(GtkWidget *widget)
{
  CalorLabelCache *cache = g_new(CalorLabelCache, 1);

  cache->widget = widget;
  cache->layouts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
  return cache;
}

void calor_label_cache_free(CalorLabelCache *cache)
{
  g_hash_table_unref(cache->layouts);
  g_free(cache);
}

static PangoLayout *lay_out(GtkWidget *widget, const char *text, int max_width, gboolean is_bold)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  PangoLayout *layout = gtk_widget_create_pango_layout(widget, NULL);
  glong length = MIN(g_utf8_strlen(valid, -1), max_width < 0 ? MAX_CHARACTERS : max_width / 2 + 2);

  pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
  if (is_bold)
    pango_attr_list_insert(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
  pango_layout_set_attributes(layout, attributes);
  pango_layout_set_single_paragraph_mode(layout, TRUE);
  pango_layout_set_auto_dir(layout, FALSE);
  pango_layout_set_text(layout, valid, g_utf8_offset_to_pointer(valid, length) - valid);
  if (max_width >= 0) {
    pango_layout_set_width(layout, max_width * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
  }
  return layout;
}

PangoLayout *calor_label_cache_get(CalorLabelCache *cache, const char *text, int max_width,
                                   gboolean is_bold)
{
  g_autofree char *key = g_strdup_printf("%d %d %s", max_width, is_bold, text);
  PangoLayout *layout = g_hash_table_lookup(cache->layouts, key);

  if (layout)
    return layout;
  if (g_hash_table_size(cache->layouts) >= MAX_LABELS)
    g_hash_table_remove_all(cache->layouts);
  layout = lay_out(cache->widget, text, max_width, is_bold);
  g_hash_table_insert(cache->layouts, g_steal_pointer(&key), layout);
  return layout;
}
