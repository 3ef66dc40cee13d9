/* Finds a frame's layout with no metadata, by following its code to a return and noting what
 * happens to the stack on the way. It serves PLT stubs, start-up code and hand-written kernels. */
#pragma once

#include "unwind-rule.h"

CalorUnwindRule calor_code_walk(const CalorElfFile *file, guint64 elf_address,
                                gboolean is_return_address);
