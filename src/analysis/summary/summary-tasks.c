/* The summary's metrics of tasks and frames. */
#include "summary-rule.h"

/* Of the Frame Time. */
#define NOTABLE_SLOW_FRAMES 0.05

static char *advise_on_frames(const CalorSubject *subject, double value)
{
  if (calor_filter_is_narrowing(subject->context->filter)
      || !(calor_subject_sum(subject, CALOR_METRIC_SLOW_FRAME_TIME)
           > NOTABLE_SLOW_FRAMES * calor_subject_sum(subject, CALOR_METRIC_FRAME_TIME)))
    return NULL;
  return g_strdup(_("Some frames took much longer than most. Select them in the histogram, or use "
                    "-frame-filter slow, to see what ran in them."));
}

const CalorRule calor_task_rules[] = {
  CALOR_SUM_RULE(1, TASK_TIME, TASK),
  CALOR_SUM_RULE(2, TASK_COUNT, TASK),
  { 0 },
};

const CalorRule calor_frame_rules[] = {
  CALOR_SUM_RULE(1, FRAME_TIME, FRAME_DOMAIN),
  CALOR_SUM_RULE(2, FRAME_COUNT, FRAME_DOMAIN),
  CALOR_SUM_RULE(2, FRAME_RATE, FRAME_DOMAIN),
  CALOR_SUM_RULE(2, SLOW_FRAMES, FRAME_DOMAIN, .advise = advise_on_frames),
  { 0 },
};
