/* One colour for each meaning, in every view, for the light or the dark style now in use. */
#pragma once

#include <gtk/gtk.h>

typedef enum {
  CALOR_COLOR_RUNNING,
  CALOR_COLOR_WASTED, /* spin and overhead */
  CALOR_COLOR_WAITING,
  CALOR_COLOR_HIGHLIGHT,
  CALOR_COLOR_HEAT,
  CALOR_COLOR_FASTER,
  CALOR_COLOR_SLOWER,
  CALOR_COLOR_NOISE,
  CALOR_COLOR_IDLE,
  CALOR_COLOR_POOR,
  CALOR_COLOR_OK,
  CALOR_COLOR_IDEAL,
  CALOR_COLOR_USER_CODE,
  CALOR_COLOR_USER_SELF_TIME,
  CALOR_COLOR_SYSTEM_CODE,
  CALOR_COLOR_STAND_IN,
  CALOR_COLOR_EDITED,
  CALOR_COLOR_FILTERED_OUT,
  CALOR_COLOR_ACCENT,
  CALOR_COLOR_TEXT,
  CALOR_COLOR_BACKGROUND,
  CALOR_N_COLORS,
} CalorColor;

GdkRGBA calor_palette_color(CalorColor color);
/* The colour, made translucent. */
GdkRGBA calor_palette_tint(CalorColor color, double alpha);
/* The opaque colour that is `amount`, from 0 to 1, of the way from one to the other. */
GdkRGBA calor_palette_mix(CalorColor from, CalorColor to, double amount);

/* Redraws the widget whenever the style turns light or dark. */
void calor_palette_watch(GtkWidget *widget);
