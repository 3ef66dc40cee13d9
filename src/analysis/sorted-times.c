#include "sorted-times.h"

enum {
  DIGIT_BITS = 11,
  N_DIGITS = 1 << DIGIT_BITS,
};

static guint64 time_at(const char *elements, gsize size, guint index)
{
  return *(const guint64 *)(elements + index * size);
}

static void sort_by_digit(const char *from, char *to, guint length, gsize size, guint shift)
{
  guint places[N_DIGITS + 1] = { 0 };
  for (guint i = 0; i < length; i++)
    places[(time_at(from, size, i) >> shift) % N_DIGITS + 1]++;
  for (guint digit = 1; digit < N_DIGITS; digit++)
    places[digit] += places[digit - 1];
  for (guint i = 0; i < length; i++)
    memcpy(to + places[(time_at(from, size, i) >> shift) % N_DIGITS]++ * size, from + i * size,
           size);
}

void calor_sort_by_time(GArray *array)
{
  if (array->len < N_DIGITS) {
    g_array_sort(array, calor_compare_times);
    return;
  }
  gsize size = g_array_get_element_size(array);
  guint64 bits = 0;
  for (guint i = 0; i < array->len; i++)
    bits |= time_at(array->data, size, i);
  g_autofree char *spare = g_malloc_n(array->len, size);
  char *from = array->data, *to = spare;
  for (guint shift = 0; shift < 64 && bits >> shift != 0; shift += DIGIT_BITS) {
    sort_by_digit(from, to, array->len, size, shift);
    to = from;
    from = from == spare ? array->data : spare;
  }
  if (from == spare)
    memcpy(array->data, spare, array->len * size);
}
