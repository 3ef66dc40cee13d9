/* Runs a program's tests in a temporary directory of its own, and removes that afterwards. */
#pragma once

#include "result-dir.h"

#include <glib/gstdio.h>

static inline int run_tests_in_scratch_dir(void)
{
  g_autofree char *dir = g_dir_make_tmp("calor-test-XXXXXX", NULL);
  g_assert_cmpint(g_chdir(dir), ==, 0);
  int status = g_test_run();
  calor_result_dir_discard(dir);
  return status;
}
