/* Warns of an OpenMP runtime that was linked into a module, where no call to it can be wrapped. */
#pragma once

#include "recorder/module-cache.h"

/* It reads a module's symbols the first time only. */
void calor_static_openmp_check(CalorRecorder *recorder, CalorModule *module);
