/* One decoded instruction of a module. */
#pragma once

#include "elf-file.h"

#include <Zydis/Zydis.h>

typedef struct {
  ZydisDecodedInstruction info;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; /* the hidden ones too */
  guint64 elf_address, next_elf_address;
} CalorDecodedInstruction;

gboolean calor_instruction_decode(const CalorElfFile *file, guint64 elf_address,
                                  CalorDecodedInstruction *instruction);
/* The address that the first operand names, if it is relative to the instruction pointer. */
gboolean calor_instruction_target(const CalorDecodedInstruction *instruction, guint64 *elf_address);
