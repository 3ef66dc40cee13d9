/* The call frame information of one module, wherever it is kept: in .eh_frame, in .debug_frame, or
 * in a separate debug file. Each place is opened only when those before it lack a row. */
#pragma once

#include "unwind-rule.h"

typedef struct CalorCfi CalorCfi;

CalorCfi *calor_cfi_new(CalorElfFile *file, const char *const *search_dirs);
void calor_cfi_free(CalorCfi *cfi);

/* The caller frees the row of a CALOR_RULE_ROW. */
CalorUnwindRule calor_cfi_find_rule(CalorCfi *cfi, guint64 elf_address);
