/* Clocks, and conversions between units of time. */
#pragma once

#include <glib.h>

#define CALOR_NS_PER_US ((guint64)1000)
#define CALOR_NS_PER_MS (1000 * CALOR_NS_PER_US)
#define CALOR_NS_PER_S (1000 * CALOR_NS_PER_MS)

/* A time that never comes. */
#define CALOR_NEVER G_MAXUINT64

static inline guint64 calor_ns_from_timespec(struct timespec time)
{
  return (guint64)time.tv_sec * CALOR_NS_PER_S + (guint64)time.tv_nsec;
}

/* Anything beyond a century counts as that, so that a deadline cannot overflow. */
static inline guint64 calor_ns_from_seconds(double seconds)
{
  return (guint64)(CLAMP(seconds, 0, 3.2e9) * (double)CALOR_NS_PER_S + 0.5);
}

/* 0 when the clock cannot be read. */
static inline guint64 calor_clock_ns(clockid_t clock)
{
  struct timespec now = { 0 };
  clock_gettime(clock, &now);
  return calor_ns_from_timespec(now);
}

/* The CPU time of another process, or 0. */
static inline guint64 calor_process_clock_ns(pid_t pid)
{
  clockid_t clock = 0;
  return clock_getcpuclockid(pid, &clock) == 0 ? calor_clock_ns(clock) : 0;
}

/* The period of the kernel's tick, which is what the coarse clocks advance by. */
static inline guint64 calor_tick_ns(void)
{
  struct timespec resolution = { 0 };
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return calor_ns_from_timespec(resolution);
}

/* a - b, or 0 where b is the greater. */
static inline guint64 calor_excess(guint64 a, guint64 b)
{
  return a > b ? a - b : 0;
}

/* Rounded up, so that a wait does not end early. */
static inline int calor_ms_until(guint64 deadline_ns, guint64 now_ns)
{
  guint64 left_ns = MIN(calor_excess(deadline_ns, now_ns), G_MAXINT * CALOR_NS_PER_MS);
  return (int)((left_ns + CALOR_NS_PER_MS - 1) / CALOR_NS_PER_MS);
}

/* A figure as text, with a decimal point in any locale. */
typedef struct {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
} CalorTimeText;

static inline CalorTimeText calor_figure_seconds(guint64 time_ns)
{
  CalorTimeText figure;
  g_ascii_formatd(figure.text, sizeof figure.text, "%.3f", (double)time_ns / CALOR_NS_PER_S);
  return figure;
}

static inline CalorTimeText calor_figure_ms(guint64 time_ns)
{
  CalorTimeText figure;
  g_ascii_formatd(figure.text, sizeof figure.text, "%.4g", (double)time_ns / CALOR_NS_PER_MS);
  return figure;
}
