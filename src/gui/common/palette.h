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
} CalorColor;

GdkRGBA calor_palette_color(CalorColor color);
