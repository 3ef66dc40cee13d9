/* What the message matrix shows and where, and how that is drawn. Columns follow the canvas's
 * viewport, and rows are as many to the height. */
#pragma once

#include "canvas.h"
#include "message-matrix.h"

enum {
  CALOR_MATRIX_LEFT_PX = 52,
  CALOR_MATRIX_TOP_PX = 22,
};

typedef struct {
  CalorCanvas *canvas;
  CalorMessageMatrix *matrix; /* NULL at first */
  gboolean counts_messages;   /* and not bytes */
  double largest;             /* of what is counted */
  double row_px;
  guint cursor_row, cursor_column;
} CalorMatrixScene;

double calor_matrix_scene_amount(const CalorMatrixScene *scene, const CalorMatrixCell *cell);
char *calor_matrix_scene_format(const CalorMatrixScene *scene, double amount);
/* At least a pixel each way. */
GdkRectangle calor_matrix_scene_box(const CalorMatrixScene *scene, guint row, guint column);
/* Returns FALSE outside the cells. */
gboolean calor_matrix_scene_locate(const CalorMatrixScene *scene, int x, int y, guint *row,
                                   guint *column);
/* The pair, and what its sender sent and its receiver got in all. */
char *calor_matrix_scene_describe(const CalorMatrixScene *scene, guint row, guint column,
                                  const char *separator);
void calor_matrix_scene_draw(const CalorMatrixScene *scene, CalorPainter *painter);
