/* Says what the colours of a drawing mean. */
#pragma once

#include "palette.h"

/* Appends a swatch and its label to a box, and returns the two as one widget. */
GtkWidget *calor_legend_add(GtkBox *legend, CalorColor color, const char *label);
/* For the parts of a bar of Wait Time. */
void calor_legend_add_utilizations(GtkBox *legend);
