/* The tables that tell system code from the user's, and waiting from working. */
#pragma once

#include "profile-private.h"

gboolean calor_is_system_module(const CalorModuleInfo *module);

gboolean calor_is_openmp_runtime(const char *module_name);

/* Whether a call to this label, which may end in @plt, is known not to come back. */
gboolean calor_never_returns(const char *label);

/* Whether the kernel enters this function for a device or a timer, and not for the program. */
gboolean calor_is_interrupt_entry(const char *function_name);

/* What a function and its module are by their names alone. CALOR_ACTIVITY_EFFECTIVE says nothing:
 * system code then does whatever its caller does. */
CalorActivity calor_activity_by_name(const char *module_name, const char *function_name);

/* The small loops around a routine's spin hints, as CalorAddressRange. */
typedef struct {
  guint64 elf_start, elf_end;
} CalorAddressRange;

GArray *calor_spin_loops(const CalorImage *image, const CalorRoutine *routine);
