/* Laid-out single lines of plain text in a widget's font. Shaping costs far more than drawing, and
 * a scrolling canvas shows the same labels in frame after frame. */
#pragma once

#include <gtk/gtk.h>

typedef struct CalorLabelCache CalorLabelCache;

/* The widget outlives the cache. */
CalorLabelCache *calor_label_cache_new(GtkWidget *widget);
void calor_label_cache_free(CalorLabelCache *cache);

/* Ellipsized to `max_width`, unless that is -1. Valid until the next call. */
PangoLayout *calor_label_cache_get(CalorLabelCache *cache, const char *text, int max_width,
                                   gboolean is_bold);
