/* One colour for each meaning, in every view, for the light or the dark style now in use. */
#pragma once

#include <gtk/gtk.h>

typedef enum {
  CALOR_COLOR_RUNNING,
  CALOR_COLOR_WASTED, /* spin and overhead */
  CALOR_COLOR_WAITING,
  CALOR_COLOR_OFF_CPU, /* for no known reason, where waits have one */
  CALOR_COLOR_REGION,
  CALOR_COLOR_MPI,
  CALOR_COLOR_MPI_WAIT, /* for a late rank */
  CALOR_COLOR_HIGHLIGHT,
  CALOR_COLOR_HEAT,
  CALOR_COLOR_FASTER,
  CALOR_COLOR_SLOWER,
  CALOR_COLOR_NOISE,
  CALOR_COLOR_IDLE, /* and the next four, in the order of CalorUtilization */
  CALOR_COLOR_POOR,
  CALOR_COLOR_OK,
  CALOR_COLOR_IDEAL,
  CALOR_COLOR_OVER,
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

/* Spin and overhead are striped, as their orange is as bright as the green beside it. */
GdkRGBA calor_palette_stripe(CalorColor color);

/* `y` counts upwards. */
static inline gboolean calor_is_stripe(int x, int y)
{
  return ((x - y) & 7) < 2;
}

/* Redraws the widget whenever the style turns light or dark. */
void calor_palette_watch(GtkWidget *widget);
