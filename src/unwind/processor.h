/* What the unwinder knows of one processor: its calling convention, and how to read its code where
 * call frame information is missing or wrong. */
#pragma once

#include "unwind-rule.h"

enum {
  CALOR_STACK_ALIGNMENT = 16, /* of the CFA */
  CALOR_REGISTER_SYSCALL_RESULT = 0,
};

/* As calor_elf_file_architecture() names it. */
extern const char calor_processor_architecture[];
extern const CalorUnwindRule calor_frame_pointer_rule;
/* Where the kernel puts each register, from the stack pointer that a signal handler returns with.
 */
extern const guint16 calor_signal_context_offsets[CALOR_N_REGISTERS];

gboolean calor_code_follows_call(const CalorElfFile *file, guint64 elf_address);
/* The code to which the function of a makecontext() returns. */
gboolean calor_code_is_context_start(const CalorElfFile *file, guint64 elf_address);

/* Reads a rule from the instructions at which a frame will resume. */
CalorUnwindRule calor_code_find_rule(const CalorElfFile *file, guint64 elf_address,
                                     gboolean is_return_address);
