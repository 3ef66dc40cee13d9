/* Bounds the memory that reading may take by the size of what is read, so that a small hostile
 * result cannot take all of it. Threads may share one. All zeros is a new one. */
#pragma once

#include <gio/gio.h>

typedef struct {
  gssize taken; /* less what the files have earned */
  int is_spent;
} CalorReadBudget;

void calor_read_budget_earn(CalorReadBudget *budget, gsize file_size);
/* Call it before allocating. Once it is FALSE, it stays so. */
gboolean calor_read_budget_take(CalorReadBudget *budget, guint64 n_bytes);
/* Fails when it is spent. `path` only names what was read. */
gboolean calor_read_budget_check(const CalorReadBudget *budget, const char *path, GError **error);
