/* Makes one stack of native and Python frames. */
#pragma once

#include "unwinder.h"

/* All three are CalorUnwoundFrame, leaf first. In `python`, one with no module is a mark, as in
 * wire-python.h: the frames before it replace the native one that holds its stack pointer. Those
 * that find no such frame, as when the native stack is cut, go above all the others. */
void calor_python_merge(const GArray *native, const GArray *python, GArray *merged);
