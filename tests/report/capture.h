/* Collects what a writer puts out. */
#pragma once

#include "format.h"

typedef struct {
  CalorOutput output;
  char *text;
  size_t size;
} Capture;

static inline const CalorOutput *capture_start(Capture *capture, CalorOutput output)
{
  capture->output = output;
  capture->output.stream = open_memstream(&capture->text, &capture->size);
  return &capture->output;
}

static inline char *capture_end(Capture *capture)
{
  g_assert_cmpint(fclose(capture->output.stream), ==, 0);
  return capture->text;
}
