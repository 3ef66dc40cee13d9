#include "python-merge.h"

static guint find_holder(const GArray *native, guint first, guint64 address)
{
  const CalorUnwoundFrame *frames = (const CalorUnwoundFrame *)native->data;

  for (guint i = first; i + 1 < native->len; i++)
    if (frames[i].stack_pointer <= address && address < frames[i + 1].stack_pointer)
      return i;
  return native->len;
}

static void append(GArray *to, const GArray *from, guint begin, guint end)
{
  if (begin < end)
    g_array_append_vals(to, &g_array_index(from, CalorUnwoundFrame, begin), end - begin);
}

void calor_python_merge(const GArray *native, const GArray *python, GArray *merged)
{
  guint next_native = 0, first = 0;

  g_array_set_size(merged, 0);
  for (guint i = 0; i < python->len; i++) {
    const CalorUnwoundFrame *frame = &g_array_index(python, CalorUnwoundFrame, i);
    if (frame->module)
      continue;
    /* A call that runs no frame yet stays as it is. */
    if (first < i) {
      guint holder = find_holder(native, next_native, frame->stack_pointer);
      append(merged, native, next_native, holder);
      append(merged, python, first, i);
      next_native = MIN(holder + 1, native->len);
    }
    first = i + 1;
  }
  append(merged, native, next_native, native->len);
  append(merged, python, first, python->len);
}
