#include "ruler.h"

#define NS_PER_S G_GUINT64_CONSTANT(1000000000)

CalorRuler calor_ruler_choose(double min_step_ns)
{
  static const struct {
    guint multiple, divisions;
  } steps[] = { { 1, 5 }, { 2, 4 }, { 5, 5 } };

  for (guint64 decade = 10;; decade *= 10) {
    for (guint i = 0; i < G_N_ELEMENTS(steps); i++) {
      guint64 step_ns = decade * steps[i].multiple;

      if (step_ns >= min_step_ns || decade > G_MAXUINT64 / 100)
        return (CalorRuler){ step_ns, step_ns / steps[i].divisions };
    }
  }
}

char *calor_ruler_label(CalorRuler ruler, guint64 time_ns)
{
  guint64 unit_ns = NS_PER_S;
  int decimals = 0;

  for (; ruler.step_ns % unit_ns != 0; unit_ns /= 10)
    decimals++;
  if (decimals == 0)
    return g_strdup_printf("%" G_GUINT64_FORMAT "s", time_ns / NS_PER_S);
  return g_strdup_printf("%" G_GUINT64_FORMAT ".%0*" G_GUINT64_FORMAT "s", time_ns / NS_PER_S,
                         decimals, time_ns % NS_PER_S / unit_ns);
}
