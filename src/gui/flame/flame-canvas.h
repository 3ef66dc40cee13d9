/* The flame graph under the pointer and the keyboard. Its keys and its menu activate the "flame"
 * actions of the view that holds it.
 *
 * Signals:
 *   cursor-moved ()  by the user
 */
#pragma once

#include "flame-scene.h"

#define CALOR_TYPE_FLAME_CANVAS (calor_flame_canvas_get_type())
G_DECLARE_FINAL_TYPE(CalorFlameCanvas, calor_flame_canvas, CALOR, FLAME_CANVAS, CalorCanvas)

/* Call calor_canvas_update() after changing it. */
CalorFlameScene *calor_flame_canvas_scene(CalorFlameCanvas *self);
/* Takes the data. */
void calor_flame_canvas_set_data(CalorFlameCanvas *self, CalorFlameData *data);
/* Scrolls to the frame too. */
void calor_flame_canvas_move_cursor(CalorFlameCanvas *self, const CalorFrameBox *frame);
