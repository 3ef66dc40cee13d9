/* Why a check has not seen all of a run, each time with the cause and the remedy. */
#pragma once

#include "check-image.h"

typedef struct {
  CalorRecorder *recorder;
  CalorCheckState state; /* the gravest so far */
  char *text;            /* of that one, or NULL */
} CalorShortfalls;

/* It is a warning as well. */
void calor_shortfalls_add(CalorShortfalls *shortfalls, CalorCheckState state, const char *format,
                          ...) G_GNUC_PRINTF(3, 4);
void calor_shortfalls_add_crash(CalorShortfalls *shortfalls, const char *name, int signal_number);

/* For an image that has ended, after its last reading. `is_first` is for the launched process. */
void calor_shortfalls_study_image(CalorShortfalls *shortfalls, const CalorCheckImage *image,
                                  gboolean is_first);
/* For an engine's file that no image has claimed, so that the library never started there. */
void calor_shortfalls_study_stray(CalorShortfalls *shortfalls, const char *path);
