/* One colour for each meaning, in the window and in exports, in a light and a dark style. */
#pragma once

#include <glib.h>

typedef enum {
  CALOR_COLOR_RUNNING,
  CALOR_COLOR_WASTED, /* spin and overhead */
  CALOR_COLOR_WAITING,
  CALOR_COLOR_OFF_CPU, /* for no known reason, where waits have one */
  CALOR_COLOR_REGION,
  CALOR_COLOR_MPI,
  CALOR_COLOR_MPI_WAIT, /* for a late rank */
  CALOR_COLOR_IO,
  CALOR_COLOR_READ,
  CALOR_COLOR_WRITTEN,
  CALOR_COLOR_HEAP,
  CALOR_COLOR_MAPPED,
  CALOR_COLOR_TASK,      /* and all else that the program reports: frames and counters */
  CALOR_COLOR_FRONT_END, /* of the pipeline's slots; the retiring ones are running */
  CALOR_COLOR_BACK_END,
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

/* The colour that is `amount`, from 0 to 1, of the way from one to the other. */
typedef struct {
  CalorColor from, to;
  double amount;
} CalorBlend;

/* Both give 0xRRGGBB. */
guint32 calor_color_rgb(CalorColor color, gboolean is_dark);
guint32 calor_blend_rgb(CalorBlend blend, gboolean is_dark);
