#include "figures.h"

#include "event-set.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Of a row's cycles, on cores that do not count the figure. With more, it is an estimate from the
 * other cores; with over half, it is missing. */
#define NOTABLE_UNCOVERED 0.02

/* A formula whose steps know their events. It has none where one is missing. */
typedef struct {
  CalorStep *steps;
  guint n_steps;
} Bound;

typedef struct {
  Bound part, whole, cycles;
} Kind;

typedef struct {
  Kind kinds[CALOR_MAX_CORE_KINDS];
  gboolean is_known, is_sampled;
  const char *why_missing;
} Figure;

typedef struct CalorFigureSet {
  const CalorProcessor *processor;
  Figure figures[CALOR_N_FIGURES];
} FigureSet;

typedef struct {
  CalorProfile *profile;
  guint result;
  const CalorProcessor *processor;
  const char *levels; /* what follows the name of each event: "" or ":u" */
  Figure *figure;
} Binder;

/* Other names under which a user or perf may have recorded a generic event. */
static const char *const synonyms[][2] = {
  { "cycles", "cpu-cycles" },
  { "cycles", "CPU_CLK_UNHALTED.THREAD" },
  { "cycles", "CPU_CLK_UNHALTED.CORE" },
  { "instructions", "INST_RETIRED.ANY" },
  { "branches", "branch-instructions" },
  { "branches", "BR_INST_RETIRED.ALL_BRANCHES" },
  { "branch-misses", "BR_MISP_RETIRED.ALL_BRANCHES" },
};

/* How precise its samples are does not change what an event counts. */
static gboolean is_spelled(const char *stored, const char *name, const char *levels)
{
  if (g_ascii_strncasecmp(stored, name, strlen(name)) != 0)
    return FALSE;
  g_autoptr(GString) rest = g_string_new(stored + strlen(name));
  while (rest->len > 1 && rest->str[0] == ':' && g_ascii_tolower(rest->str[rest->len - 1]) == 'p')
    g_string_truncate(rest, rest->len - 1);
  return g_str_equal(g_str_equal(rest->str, ":") ? "" : rest->str, levels);
}

static int find_event(const Binder *binder, const char *name)
{
  const CalorEventSet *set = binder->profile->events;
  for (guint i = 0; i < set->n_events; i++) {
    const char *stored = set->events[i].name;
    const CalorEventUse *use = &set->events[i].uses[binder->result];
    gboolean is_it = is_spelled(stored, name, binder->levels);
    for (guint s = 0; s < G_N_ELEMENTS(synonyms); s++)
      is_it |=
          g_str_equal(synonyms[s][0], name) && is_spelled(stored, synonyms[s][1], binder->levels);
    if (is_it && use->is_counted)
      return (int)i;
    if (is_it && use->why_missing != NULL)
      binder->figure->why_missing = use->why_missing;
  }
  if (binder->figure->why_missing == NULL)
    binder->figure->why_missing = _("the events that it takes were not collected");
  return -1;
}

static Bound bind(const Binder *binder, guint kind, const char *term)
{
  g_autoptr(GArray) steps = calor_formula_compile(binder->processor->cores[kind], term);
  if (steps == NULL)
    return (Bound){ 0 };
  for (guint i = 0; i < steps->len; i++) {
    CalorStep *step = &g_array_index(steps, CalorStep, i);
    g_autofree char *name =
        step->event ? calor_processor_event_name(binder->processor, kind, step->event) : NULL;
    int index = name != NULL ? find_event(binder, name) : 0;
    if (index < 0)
      return (Bound){ 0 };
    step->index = index;
  }
  Bound bound = { calor_profile_alloc(binder->profile, steps->len, sizeof(CalorStep)), steps->len };
  memcpy(bound.steps, steps->data, steps->len * sizeof(CalorStep));
  return bound;
}

static CalorEventUse *use_of(const CalorProfile *profile, guint result, const CalorStep *step)
{
  return step->event != NULL ? &profile->events->events[step->index].uses[result] : NULL;
}

static void take_events(const Binder *binder, Bound bound, gboolean is_planned)
{
  for (guint i = 0; i < bound.n_steps; i++) {
    CalorEventUse *use = use_of(binder->profile, binder->result, &bound.steps[i]);
    if (use != NULL) {
      use->is_planned |= is_planned;
      binder->figure->is_sampled &= use->is_sampled;
    }
  }
}

static void bind_figure(const Binder *binder, CalorFigureTerms terms, gboolean is_planned)
{
  Figure *figure = binder->figure;
  memset(figure->kinds, 0, sizeof figure->kinds);
  figure->is_sampled = TRUE;
  for (guint i = 0; i < calor_processor_n_kinds(binder->processor); i++) {
    Kind *kind = &figure->kinds[i];
    Figure unused = { 0 };
    Binder quiet = *binder;
    quiet.figure = &unused;
    kind->cycles = bind(&quiet, i, "CYCLES");
    kind->part = bind(binder, i, terms.part);
    if (kind->part.steps != NULL && terms.whole != NULL)
      kind->whole = bind(binder, i, terms.whole);
    if (kind->part.steps == NULL || (terms.whole != NULL && kind->whole.steps == NULL)) {
      kind->part = (Bound){ 0 };
      continue;
    }
    figure->is_known = TRUE;
    take_events(binder, kind->part, is_planned);
    take_events(binder, kind->whole, is_planned);
  }
}

static void bind_result(CalorProfile *profile, guint result)
{
  const CalorManifest *manifest = profile->sides[result].info.manifest;
  FigureSet *set = &profile->events->figures[result];
  g_autofree char *cpu_id =
      g_strdup_printf("%s-%d-%X", manifest->host.cpu_vendor, manifest->host.cpu_family,
                      manifest->host.cpu_model_number);
  set->processor = calor_processor_find(cpu_id);
  guint planned = calor_analysis_figures(manifest->analysis);
  const Binder binders[] = { { profile, result, set->processor, "" },
                             { profile, result, &calor_generic_processor, "" },
                             { profile, result, &calor_generic_processor, ":u" } };
  for (CalorFigure id = 0; id < CALOR_N_FIGURES; id++) {
    Figure *figure = &set->figures[id];
    if (planned != 0 ? !(planned & 1U << id) : profile->events->n_events == 0)
      continue;
    for (guint i = 0; i < G_N_ELEMENTS(binders) && !figure->is_known; i++) {
      Binder binder = binders[i];
      const char *why_missing = figure->why_missing;
      binder.figure = figure;
      bind_figure(&binder, calor_figure_terms(id), planned != 0);
      figure->why_missing = i == 0 ? figure->why_missing : why_missing;
    }
  }
}

void calor_bind_figures(CalorProfile *profile)
{
  profile->events->figures = calor_profile_alloc(profile, profile->n_results, sizeof(FigureSet));
  for (guint result = 0; result < profile->n_results; result++)
    bind_result(profile, result);
}

static const Figure *figure_of(const CalorProfile *profile, guint result, CalorMetric metric)
{
  return &profile->events->figures[result].figures[metric - CALOR_METRIC_CPI];
}

const CalorProcessor *calor_result_processor(const CalorProfile *profile, guint result)
{
  return profile->events->figures[result].processor;
}

gboolean calor_result_has_figure(const CalorProfile *profile, guint result, CalorMetric metric,
                                 gboolean by_row)
{
  const Figure *figure = figure_of(profile, result, metric);
  return figure->is_known && (figure->is_sampled || !by_row);
}

const char *calor_figure_why_missing(const CalorProfile *profile, guint result, CalorMetric metric)
{
  return figure_of(profile, result, metric)->why_missing;
}

static double evaluate(const CalorSums *sums, Bound bound, const double *counts)
{
  return calor_formula_evaluate(bound.steps, bound.n_steps, counts,
                                sums->profile->sides[sums->result].has_siblings);
}

/* An exact count is as good as any number of samples. */
static double count_samples(const CalorSums *sums, Bound bound, const double *counts)
{
  double n_samples = 0;
  for (guint i = 0; i < bound.n_steps; i++) {
    const CalorEventUse *use = use_of(sums->profile, sums->result, &bound.steps[i]);
    if (use == NULL)
      continue;
    gboolean is_exact = sums->is_whole && use->total > 0 && calor_event_coverage(use) == 1;
    n_samples += is_exact || !use->is_sampled
                     ? INFINITY
                     : counts[bound.steps[i].index] / calor_event_quantum(use);
  }
  return n_samples;
}

/* The kinds of core of a hybrid processor add up their parts and their wholes. */
CalorCell calor_figure_cell(const CalorSums *sums)
{
  const CalorEventSet *set = sums->profile->events;
  const Figure *figure = figure_of(sums->profile, sums->result, sums->metric);
  double counts[CALOR_MAX_EVENTS];
  for (guint i = 0; i < set->n_events; i++)
    counts[i] =
        calor_event_count(&set->events[i].uses[sums->result], sums->of_events[i], sums->is_whole);
  double part = 0, whole = 0, n_samples = 0, cycles = 0, uncovered = 0;
  for (const Kind *kind = figure->kinds; kind < figure->kinds + CALOR_MAX_CORE_KINDS; kind++) {
    double own_cycles = evaluate(sums, kind->cycles, counts);
    cycles += own_cycles;
    if (kind->part.steps == NULL) {
      uncovered += own_cycles;
      continue;
    }
    part += evaluate(sums, kind->part, counts);
    whole += evaluate(sums, kind->whole, counts);
    n_samples += fmin(count_samples(sums, kind->whole, counts),
                      kind->cycles.steps ? count_samples(sums, kind->cycles, counts) : NAN);
  }
  CalorCell cell = { NULL, NAN, uncovered > NOTABLE_UNCOVERED * cycles };
  CalorUnit unit = calor_metric_info(sums->metric)->unit;
  if (!figure->is_known || uncovered > cycles / 2)
    return cell;
  if (unit == CALOR_UNIT_COUNT) {
    cell.number = part / sums->profile->sides[sums->result].info.n_runs;
  } else if (whole > 0 && !isnan(part) && round(n_samples) >= CALOR_LEAST_RATIO_SAMPLES) {
    cell.number = unit == CALOR_UNIT_PERCENT ? fmin(100 * part / whole, 100) : part / whole;
    cell.is_estimate |= round(n_samples) < CALOR_ENOUGH_RATIO_SAMPLES;
  }
  return cell;
}

double calor_figure_derive(const CalorSums *sums)
{
  return calor_figure_cell(sums).number;
}
