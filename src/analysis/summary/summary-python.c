/* The summary's metrics of Python. */
#include "sample-sums.h"
#include "summary-rule.h"

/* Of the elapsed time. */
#define NOTABLE_GIL 0.1

typedef enum {
  CODE_OUTSIDE,
  CODE_PYTHON, /* with the interpreter and the system code that run it */
  CODE_NATIVE,
} Code;

static gboolean is_interpreted(const CalorStream *stream, guint32 frame)
{
  return g_array_index(stream->frames, CalorFrame, frame).kind == CALOR_FRAME_INTERPRETED;
}

gboolean calor_profile_has_python(const CalorProfile *profile)
{
  for (guint i = 0; i < profile->runs->len; i++) {
    const CalorStream *stream = g_array_index(profile->runs, CalorRunData, i).stream;
    for (guint32 frame = 1; frame < stream->frames->len; frame++) {
      if (is_interpreted(stream, frame))
        return TRUE;
    }
  }
  return FALSE;
}

/* A Code for each stack: that of its innermost frame that is not the system's. */
static guint8 *classify_stacks(const CalorProfile *profile, const CalorRunData *run)
{
  guint8 *codes = g_new0(guint8, run->stream->stacks->len);
  for (guint32 i = 1; i < run->stream->stacks->len; i++) {
    const CalorStack *stack = &g_array_index(run->stream->stacks, CalorStack, i);
    guint32 site =
        g_array_index(profile->addresses, CalorAddress, run->stacks[i].address).first_site;
    const CalorFunction *function =
        calor_profile_function(profile, calor_site(profile, site)->function);
    codes[i] = codes[stack->parent];
    if (is_interpreted(run->stream, stack->frame))
      codes[i] = CODE_PYTHON;
    else if (codes[i] != CODE_OUTSIDE && !function->is_system && !function->is_stand_in)
      codes[i] = CODE_NATIVE;
  }
  return codes;
}

static double cpu_time_in(const CalorSubject *subject, const CalorRunData *run, Code code)
{
  g_autofree guint8 *codes = classify_stacks(subject->context->profile, run);
  g_autofree double *stacks_s = calor_sum_stacks(subject->context->sieve, run);
  double time_s = 0;
  for (guint32 stack = 0; stack < run->stream->stacks->len; stack++)
    time_s += codes[stack] == code ? stacks_s[stack] : 0;
  return time_s;
}

static double python_time(const CalorSubject *subject, const CalorRunData *run)
{
  return cpu_time_in(subject, run, CODE_PYTHON);
}

static double native_time(const CalorSubject *subject, const CalorRunData *run)
{
  return cpu_time_in(subject, run, CODE_NATIVE);
}

const CalorRule calor_python_rules[] = {
  { N_("Python Time"),
    N_("CPU Time in Python functions, with the interpreter and the system code that they call."), 1,
    CALOR_UNIT_SECONDS, .of_run = python_time, .is_part = TRUE },
  { N_("Extension Time"), N_("CPU Time in native code that Python called, such as NumPy's."), 1,
    CALOR_UNIT_SECONDS, .of_run = native_time, .is_part = TRUE },
  { 0 },
};

static double gil_time(const CalorSubject *subject, const CalorRunData *run)
{
  return calor_subject_wait_time_s(subject, run, CALOR_OBJECT_GIL);
}

static char *advise_on_gil(const CalorSubject *subject, double value)
{
  if (!calor_subject_is_notable(subject, value, NOTABLE_GIL))
    return NULL;
  return g_strdup(_("Threads took turns, as only one runs Python at a time. Use processes, or move "
                    "the work into native code that lets go of the GIL."));
}

const CalorRule calor_gil_rules[] = {
  { N_("GIL Wait Time"), N_("The time that threads waited for Python's global lock."), 1,
    CALOR_UNIT_SECONDS, .of_run = gil_time, .is_part = TRUE, .advise = advise_on_gil,
    .metric = CALOR_METRIC_WAIT_TIME, .grouping = CALOR_BY_SYNC_OBJECT },
  { 0 },
};
