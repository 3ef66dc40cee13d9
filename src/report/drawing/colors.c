#include "colors.h"

#include <math.h>

static const struct {
  guint32 light, dark;
} colors[CALOR_N_COLORS] = {
  [CALOR_COLOR_RUNNING] = { 0x2ea86f, 0x3dbd80 },
  [CALOR_COLOR_WASTED] = { 0xff8a1f, 0xffa348 },
  [CALOR_COLOR_WAITING] = { 0xcfe9da, 0x2c4538 },
  [CALOR_COLOR_OFF_CPU] = { 0xf3f3f2, 0x29292b },
  [CALOR_COLOR_REGION] = { 0x5aa9b8, 0x4f9fb0 },
  [CALOR_COLOR_MPI] = { 0x7fb3f0, 0x3a74bd },
  [CALOR_COLOR_MPI_WAIT] = { 0x1a5fb4, 0x99c1f1 },
  [CALOR_COLOR_IO] = { 0xc9a177, 0xa87c52 },
  [CALOR_COLOR_READ] = { 0x2190a4, 0x4fc0d4 },
  [CALOR_COLOR_WRITTEN] = { 0xb5692f, 0xe0a070 },
  [CALOR_COLOR_HEAP] = { 0xd56199, 0xe07aab },
  [CALOR_COLOR_MAPPED] = { 0xc8a000, 0xd9bb3c },
  [CALOR_COLOR_TASK] = { 0x7590b8, 0x7f9cc7 },
  [CALOR_COLOR_FRONT_END] = { 0x3d7fd6, 0x6aa5ee },
  [CALOR_COLOR_BACK_END] = { 0xc2418a, 0xe277b3 },
  [CALOR_COLOR_HIGHLIGHT] = { 0x813d9c, 0xd59be6 },
  [CALOR_COLOR_HEAT] = { 0xed4a1f, 0xf4623a },
  [CALOR_COLOR_FASTER] = { 0x1c71d8, 0x62a0ea },
  [CALOR_COLOR_SLOWER] = { 0xd81b24, 0xf66151 },
  [CALOR_COLOR_NOISE] = { 0x9a9996, 0x85848a },
  [CALOR_COLOR_IDLE] = { 0xb0afac, 0x6b6a70 },
  [CALOR_COLOR_POOR] = { 0xe01b24, 0xf66151 },
  [CALOR_COLOR_OK] = { 0xe5a50a, 0xf5c211 },
  [CALOR_COLOR_IDEAL] = { 0x2ea86f, 0x3dbd80 },
  [CALOR_COLOR_OVER] = { 0x3584e4, 0x78aeed },
  [CALOR_COLOR_USER_CODE] = { 0xf9cf6e, 0x8f6a1e },
  [CALOR_COLOR_USER_SELF_TIME] = { 0xf79a5b, 0xad4c1f },
  [CALOR_COLOR_SYSTEM_CODE] = { 0xb5d3d6, 0x3c5e64 },
  [CALOR_COLOR_STAND_IN] = { 0xdeddda, 0x48474c },
  [CALOR_COLOR_EDITED] = { 0xe5a50a, 0xf5c211 },
  [CALOR_COLOR_FILTERED_OUT] = { 0xc9c8c5, 0x55545a },
  [CALOR_COLOR_ACCENT] = { 0x3584e4, 0x78aeed },
  [CALOR_COLOR_TEXT] = { 0x202020, 0xffffff },
  [CALOR_COLOR_BACKGROUND] = { 0xffffff, 0x1e1e1e },
};

guint32 calor_color_rgb(CalorColor color, gboolean is_dark)
{
  return is_dark ? colors[color].dark : colors[color].light;
}

guint32 calor_blend_rgb(CalorBlend blend, gboolean is_dark)
{
  guint32 from = calor_color_rgb(blend.from, is_dark), to = calor_color_rgb(blend.to, is_dark);
  double amount = fmin(fmax(blend.amount, 0), 1);
  guint32 rgb = 0;

  for (guint shift = 0; shift < 24; shift += 8)
    rgb |= (guint32)lround((from >> shift & 0xff) * (1 - amount) + (to >> shift & 0xff) * amount)
           << shift;
  return rgb;
}
