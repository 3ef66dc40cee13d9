/* The message matrix under the pointer and the keyboard. Its menu activates the "ranks" actions of
 * the view that holds it. */
#pragma once

#include "matrix-scene.h"

#define CALOR_TYPE_MATRIX_CANVAS (calor_matrix_canvas_get_type())
G_DECLARE_FINAL_TYPE(CalorMatrixCanvas, calor_matrix_canvas, CALOR, MATRIX_CANVAS, CalorCanvas)

const CalorMatrixScene *calor_matrix_canvas_scene(CalorMatrixCanvas *self);
/* Takes the matrix. With other ranks than before, the cursor goes to the largest pair. */
void calor_matrix_canvas_set_matrix(CalorMatrixCanvas *self, CalorMessageMatrix *matrix);
void calor_matrix_canvas_count_messages(CalorMatrixCanvas *self, gboolean counts_messages);
