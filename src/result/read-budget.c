#include "read-budget.h"

/* Real results take 10 to 100 times their size. Deep recursion takes more, since it compresses so
 * well, and the base is for that. */
enum {
  BASE_MIB = 512,
  PER_FILE_BYTE = 256,
};

void calor_read_budget_earn(CalorReadBudget *budget, gsize file_size)
{
  __atomic_sub_fetch(&budget->taken, file_size * PER_FILE_BYTE, __ATOMIC_RELAXED);
}

gboolean calor_read_budget_take(CalorReadBudget *budget, guint64 n_bytes)
{
  if (__atomic_add_fetch(&budget->taken, n_bytes, __ATOMIC_RELAXED) > (gssize)BASE_MIB << 20)
    g_atomic_int_set(&budget->is_spent, TRUE);
  return !g_atomic_int_get(&budget->is_spent);
}

gboolean calor_read_budget_check(const CalorReadBudget *budget, const char *path, GError **error)
{
  if (!g_atomic_int_get(&budget->is_spent))
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
              "cannot open %s: it would take more memory than the limit of %d MiB plus %d times "
              "its size; copy it again if it is damaged, or else collect a shorter run",
              path, BASE_MIB, PER_FILE_BYTE);
  return FALSE;
}
