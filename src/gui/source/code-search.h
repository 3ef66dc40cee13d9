/* The search bar of the source view. It has the actions search.next and search.previous. */
#pragma once

#include "code-text.h"

#define CALOR_TYPE_CODE_SEARCH (calor_code_search_get_type())
G_DECLARE_FINAL_TYPE(CalorCodeSearch, calor_code_search, CALOR, CODE_SEARCH, GtkWidget)

/* Where it searches. The text is borrowed. */
void calor_code_search_set_text(CalorCodeSearch *self, CalorCodeText *text);
void calor_code_search_open(CalorCodeSearch *self);
