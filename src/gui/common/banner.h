/* A bar with a message, as plain text, and an optional button. It is hidden while it has no
 * message. */
#pragma once

#include <gtk/gtk.h>

typedef enum {
  CALOR_BANNER_INFO,
  CALOR_BANNER_WARNING,
  CALOR_BANNER_ERROR,
} CalorBannerStyle;

#define CALOR_TYPE_BANNER (calor_banner_get_type())
G_DECLARE_FINAL_TYPE(CalorBanner, calor_banner, CALOR, BANNER, GtkWidget)

/* `text` need not be valid UTF-8. NULL hides the banner. */
void calor_banner_show(CalorBanner *self, CalorBannerStyle style, const char *text);

/* The button emits "button-clicked", and activates `action` if that is not NULL, with `target`,
 * which may be floating or NULL. A NULL label removes the button. */
void calor_banner_set_button(CalorBanner *self, const char *label, const char *action,
                             GVariant *target);

/* Adds a button that hides the banner. */
void calor_banner_set_dismissable(CalorBanner *self, gboolean dismissable);
