#include "event-plan.h"

#include "cpus/formula.h"
#include "cpus/processor.h"

static void planned_event_clear(gpointer data)
{
  g_free(((CalorPlannedEvent *)data)->name);
}

static void gather(GPtrArray *events, const GArray *steps)
{
  for (guint i = 0; steps != NULL && i < steps->len; i++) {
    const CalorCoreEvent *event = g_array_index(steps, CalorStep, i).event;
    if (event != NULL && !g_ptr_array_find(events, event, NULL))
      g_ptr_array_add(events, (gpointer)event);
  }
}

static int compare_groups(gconstpointer a, gconstpointer b)
{
  return (int)(*(CalorCoreEvent *const *)a)->group - (int)(*(CalorCoreEvent *const *)b)->group;
}

static GPtrArray *events_of_figures(const CalorCore *core, guint figures)
{
  GPtrArray *events = g_ptr_array_new();
  for (CalorFigure figure = 0; figure < CALOR_N_FIGURES; figure++) {
    CalorFigureTerms terms = calor_figure_terms(figure);
    g_autoptr(GArray) part = calor_formula_compile(core, terms.part);
    g_autoptr(GArray) whole = terms.whole ? calor_formula_compile(core, terms.whole) : NULL;
    if (figures & 1U << figure && part != NULL) {
      gather(events, part);
      gather(events, whole);
    }
  }
  g_ptr_array_sort(events, compare_groups);
  return events;
}

GArray *calor_event_plan(const char *analysis, const char *cpu_id)
{
  enum {
    GROUPS_OF_A_KIND = 16
  };
  const CalorProcessor *processor = calor_processor_find(cpu_id);
  guint figures = calor_analysis_figures(analysis);
  GArray *plan = g_array_new(FALSE, FALSE, sizeof(CalorPlannedEvent));
  g_array_set_clear_func(plan, planned_event_clear);
  for (guint kind = 0; kind < calor_processor_n_kinds(processor); kind++) {
    g_autoptr(GPtrArray) events = events_of_figures(processor->cores[kind], figures);
    for (guint i = 0; i < events->len; i++) {
      const CalorCoreEvent *event = events->pdata[i];
      CalorPlannedEvent planned = {
        calor_processor_event_name(processor, kind, event),
        calor_processor_pmu(processor, kind),
        event->config != CALOR_GENERIC_CONFIG ? event->config : 0,
        event->period,
        event->group != 0 ? kind * GROUPS_OF_A_KIND + event->group : 0,
      };
      g_array_append_val(plan, planned);
    }
  }
  return plan;
}
