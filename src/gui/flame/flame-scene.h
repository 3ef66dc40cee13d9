/* What a flame graph's canvas shows and where, and how that is drawn. */
#pragma once

#include "canvas.h"
#include "flame-data.h"
#include "flame-search.h"

typedef struct {
  CalorCanvas *canvas;
  CalorFlameData *data;     /* NULL at first */
  CalorFlameSearch *search; /* or NULL */
  CalorRow *cursor;         /* or NULL */
  guint32 selected_function;
  int level_height;
} CalorFlameScene;

/* The part of a frame that is within the width of the canvas. */
GdkRectangle calor_flame_scene_box(const CalorFlameScene *scene, const CalorFrameBox *frame);
/* NULL where there is none. */
const CalorFrameBox *calor_flame_scene_frame_at(const CalorFlameScene *scene, int x, int y);
/* CALOR_NO_FRAME when there is no cursor, or it is not drawn. */
guint calor_flame_scene_cursor(const CalorFlameScene *scene);

void calor_flame_scene_draw(const CalorFlameScene *scene, CalorPainter *painter);
