/* Each point has a shift. An order bounds the difference of two shifts, and so does the drift that
 * is allowed between neighbours on one clock. Such bounds are met by raising shifts until none
 * rises any more, as in Bellman and Ford's search for paths; a cycle of causes shows that they
 * cannot be. No line is fitted, since NTP makes a clock wander. */
#include "clock-fit.h"

/* A shift may change by 1 ns in 2 to the power of this: never, then from 1 to 1,000 parts in a
 * million. The kernel slews a clock by 500 at most. */
static const guint drift_bits[] = { 63, 20, 17, 14, CALOR_CLOCK_DRIFT_BITS };

/* How often orders that contradict others are set aside, before the search gives up. */
#define MAX_ROUNDS 8
/* What the quickest message between two hosts is taken to need, where there is room for more. */
#define LATENCY_NS 2000
#define NEVER (G_MININT64 / 2)

typedef struct {
  gint64 time_ns;
  guint32 cause; /* the order that last moved it, counting from 1 */
  guint32 visit;
} Moment;

typedef struct {
  const CalorClockPoint *points; /* by clock and time */
  guint n_points, n_clocks;
  guint32 n_orders;
  guint leader;
  guint *first;    /* by clock, and one past the last */
  guint32 *causes; /* by point */
  Moment *moments; /* by order */
  guint8 *is_set_aside;
  guint drift_bits;
  int sign; /* at -1 time runs backwards, so that raising a negated shift lowers it */
} Solver;

static int compare_points(gconstpointer a, gconstpointer b)
{
  const CalorClockPoint *one = a, *other = b;
  if (one->clock != other->clock)
    return one->clock < other->clock ? -1 : 1;
  return (one->time_ns > other->time_ns) - (one->time_ns < other->time_ns);
}

static guint count_broken(const Solver *solver, const gint64 *shifts)
{
  g_autofree guint8 *is_broken = g_new0(guint8, solver->n_orders);
  guint n_broken = 0;
  for (guint32 i = 0; i < solver->n_orders; i++)
    solver->moments[i].time_ns = NEVER;
  for (guint is_after = FALSE; is_after <= TRUE; is_after++) {
    for (guint i = 0; i < solver->n_points; i++) {
      const CalorClockPoint *point = &solver->points[i];
      gint64 time_ns = (gint64)point->time_ns + (shifts != NULL ? shifts[i] : 0);
      gint64 *moment_ns = &solver->moments[point->order].time_ns;
      if (!is_after && !point->is_after)
        *moment_ns = MAX(*moment_ns, time_ns);
      else if (is_after && point->is_after && time_ns < *moment_ns && !is_broken[point->order])
        n_broken += is_broken[point->order] = TRUE;
    }
  }
  return n_broken;
}

static inline void follow(const Solver *solver, gint64 *shifts, guint leader, guint follower)
{
  gint64 ticks = (gint64)(solver->points[leader].time_ns >> solver->drift_bits)
                 - (gint64)(solver->points[follower].time_ns >> solver->drift_bits);
  if (shifts[leader] - ABS(ticks) > shifts[follower]) {
    shifts[follower] = shifts[leader] - ABS(ticks);
    solver->causes[follower] = solver->causes[leader];
  }
}

/* Returns whether it moved a moment. */
static gboolean sweep_clock(const Solver *solver, gint64 *shifts, guint clock)
{
  guint begin = solver->first[clock], end = solver->first[clock + 1];
  guint is_effect = solver->sign > 0;
  gboolean has_moved = FALSE;
  for (guint i = begin; i < end; i++) {
    const CalorClockPoint *point = &solver->points[i];
    if (i > begin)
      follow(solver, shifts, i - 1, i);
    if (point->is_after != is_effect)
      continue;
    gint64 least_ns = solver->moments[point->order].time_ns - solver->sign * (gint64)point->time_ns;
    if (least_ns > shifts[i]) {
      shifts[i] = least_ns;
      solver->causes[i] = point->order + 1;
    }
  }
  for (guint i = end; i-- > begin;) {
    const CalorClockPoint *point = &solver->points[i];
    if (i + 1 < end)
      follow(solver, shifts, i + 1, i);
    if (point->is_after == is_effect || solver->is_set_aside[point->order])
      continue;
    gint64 time_ns = solver->sign * (gint64)point->time_ns + shifts[i];
    if (time_ns > solver->moments[point->order].time_ns) {
      solver->moments[point->order] = (Moment){ time_ns, solver->causes[i] };
      has_moved = TRUE;
    }
  }
  return has_moved;
}

static gboolean find_cycles(const Solver *solver, gboolean sets_aside)
{
  Moment *moments = solver->moments;
  gboolean has_cycle = FALSE;
  for (guint32 i = 0; i < solver->n_orders; i++)
    moments[i].visit = 0;
  for (guint32 start = 1; start <= solver->n_orders; start++) {
    guint32 at = start;
    for (; at != 0 && moments[at - 1].visit == 0; at = moments[at - 1].cause)
      moments[at - 1].visit = start;
    if (at == 0 || moments[at - 1].visit != start)
      continue;
    has_cycle = TRUE;
    for (; sets_aside && !solver->is_set_aside[at - 1]; at = moments[at - 1].cause)
      solver->is_set_aside[at - 1] = TRUE;
  }
  return has_cycle;
}

/* To the least that meet all bounds. Returns FALSE when there are none. */
static gboolean raise_shifts(const Solver *solver, gint64 *shifts, gboolean sets_aside)
{
  memset(solver->causes, 0, solver->n_points * sizeof *solver->causes);
  for (guint32 i = 0; i < solver->n_orders; i++)
    solver->moments[i] = (Moment){ NEVER };
  /* Neighbouring hosts talk the most, so sweeps in turn up and down carry a shift far. */
  for (guint sweep = 0; sweep < 2 * solver->n_clocks + 64; sweep++) {
    gboolean has_moved = FALSE;
    for (guint i = 0; i < solver->n_clocks; i++)
      has_moved |= sweep_clock(solver, shifts, sweep % 2 == 0 ? i : solver->n_clocks - 1 - i);
    if (!has_moved)
      return TRUE;
    if (sweep > 0 && find_cycles(solver, sets_aside))
      break;
  }
  return FALSE;
}

static gboolean find_least_drift(Solver *solver, gint64 *shifts)
{
  for (guint attempt = 0; attempt < MAX_ROUNDS * G_N_ELEMENTS(drift_bits); attempt++) {
    guint level = attempt % G_N_ELEMENTS(drift_bits);
    solver->drift_bits = drift_bits[level];
    memset(shifts, 0, solver->n_points * sizeof *shifts);
    if (raise_shifts(solver, shifts, level + 1 == G_N_ELEMENTS(drift_bits)))
      return TRUE;
  }
  return FALSE;
}

static guint64 spread_of(const Solver *solver, const gint64 *shifts)
{
  gint64 least_ns = G_MAXINT64, most_ns = G_MININT64;
  for (guint i = 0; i < solver->n_points; i++) {
    least_ns = MIN(least_ns, shifts[i]);
    most_ns = MAX(most_ns, shifts[i]);
  }
  return most_ns - least_ns;
}

/* How far each shift can go one way, within a margin, while the leader stays. */
static gint64 *find_limits(Solver *solver, const gint64 *shifts, gint64 margin_ns, int sign)
{
  gint64 *limits = g_new(gint64, solver->n_points);
  for (guint i = 0; i < solver->n_points; i++)
    limits[i] = sign * shifts[i] - (solver->points[i].clock != solver->leader ? margin_ns : 0);
  solver->sign = sign;
  gboolean is_found = raise_shifts(solver, limits, FALSE);
  for (guint i = 0; i < solver->n_points; i++)
    limits[i] = is_found ? sign * limits[i] : shifts[i];
  return limits;
}

/* A call that waits ends soon after what it waited for, so a clock is put near the earliest that it
 * can be against the leader. Where the range is narrow it is put in the middle, which shares a
 * round trip between both ways. The mean of two solutions is one too, and so is the lesser. */
static void settle(Solver *solver, gint64 *shifts, gboolean *is_loose)
{
  gint64 margin_ns = (gint64)MIN(spread_of(solver, shifts), CALOR_CLOCK_MARGIN_NS);
  g_autofree gint64 *least = find_limits(solver, shifts, margin_ns, 1);
  g_autofree gint64 *most = find_limits(solver, shifts, margin_ns, -1);
  for (guint clock = 0; clock < solver->n_clocks; clock++)
    is_loose[clock] = margin_ns == CALOR_CLOCK_MARGIN_NS;
  for (guint i = 0; i < solver->n_points; i++) {
    shifts[i] = least[i] + MIN((most[i] - least[i]) / 2, LATENCY_NS);
    is_loose[solver->points[i].clock] &= most[i] - least[i] >= margin_ns;
  }
}

static CalorShiftCurve curve_of(const Solver *solver, const gint64 *shifts, guint clock)
{
  GArray *knots = g_array_new(FALSE, FALSE, sizeof(CalorShiftKnot));
  for (guint begin = solver->first[clock], end = solver->first[clock + 1], i = begin; i < end;
       i++) {
    if (i == begin || shifts[i] != shifts[i - 1] || (i + 1 < end && shifts[i] != shifts[i + 1]))
      g_array_append_vals(knots, &(CalorShiftKnot){ solver->points[i].time_ns, shifts[i] }, 1);
  }
  return calor_shift_curve_new(knots);
}

static void solve(CalorClockFit *fit, Solver solver)
{
  g_autofree guint *first = solver.first = g_new0(guint, solver.n_clocks + 1);
  g_autofree guint32 *causes = solver.causes = g_new(guint32, solver.n_points);
  g_autofree guint8 *is_set_aside = solver.is_set_aside = g_new0(guint8, solver.n_orders);
  g_autofree gint64 *shifts = g_new(gint64, solver.n_points);
  for (guint i = 0; i < solver.n_points; i++)
    first[solver.points[i].clock + 1]++;
  for (guint clock = 0; clock < solver.n_clocks; clock++)
    first[clock + 1] += first[clock];
  gboolean is_solved = find_least_drift(&solver, shifts);
  if (is_solved)
    settle(&solver, shifts, fit->is_loose);
  /* Where the search gave up, its last try may still be far better than the wall clocks. */
  guint n_broken = count_broken(&solver, shifts);
  if (!is_solved && n_broken >= fit->n_broken)
    return;
  fit->n_broken = n_broken;
  fit->spread_ns = spread_of(&solver, shifts);
  for (guint clock = 0; clock < solver.n_clocks; clock++)
    fit->curves[clock] = curve_of(&solver, shifts, clock);
}

CalorClockFit *calor_clock_fit_new(GArray *points, guint n_clocks, guint32 n_orders, guint leader)
{
  CalorClockFit *fit = g_new(CalorClockFit, 1);
  *fit = (CalorClockFit){ n_clocks, g_new0(CalorShiftCurve, n_clocks), g_new0(gboolean, n_clocks) };
  g_autofree Moment *moments = g_new(Moment, n_orders);
  Solver solver = { (CalorClockPoint *)points->data,
                    points->len,
                    n_clocks,
                    n_orders,
                    leader,
                    .moments = moments,
                    .sign = 1 };
  fit->n_broken = count_broken(&solver, NULL);
  if (fit->n_broken > 0) {
    g_array_sort(points, compare_points);
    solve(fit, solver);
  }
  return fit;
}

void calor_clock_fit_free(CalorClockFit *fit)
{
  for (guint clock = 0; clock < fit->n_clocks; clock++)
    calor_shift_curve_clear(&fit->curves[clock]);
  g_free(fit->curves);
  g_free(fit->is_loose);
  g_free(fit);
}
