/* The end of what a collection's application has written. */
#pragma once

#include "collection.h"

#include <adwaita.h>

#define CALOR_TYPE_OUTPUT_VIEW (calor_output_view_get_type())
G_DECLARE_FINAL_TYPE(CalorOutputView, calor_output_view, CALOR, OUTPUT_VIEW, AdwBin)

/* With no collection, it shows what it is given. */
GtkWidget *calor_output_view_new(CalorCollection *collection);
void calor_output_view_set_text(CalorOutputView *self, const char *text);
