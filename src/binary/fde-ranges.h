/* The bounds of functions as .eh_frame gives them, which stripping leaves in place. */
#pragma once

#include "elf-sections.h"

/* Returns a flat range map. The value of a range is its function's start. */
GArray *calor_fde_ranges_read(const CalorSections *sections);
