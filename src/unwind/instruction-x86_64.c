#include "instruction-x86_64.h"

gboolean calor_instruction_decode(const CalorElfFile *file, guint64 elf_address,
                                  CalorDecodedInstruction *instruction)
{
  gsize size = ZYDIS_MAX_INSTRUCTION_LENGTH;
  const guint8 *code;
  ZydisDecoder decoder;

  while (!(code = calor_elf_file_read(file, elf_address, size)))
    if (--size == 0)
      return FALSE;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  if (ZYAN_FAILED(
          ZydisDecoderDecodeFull(&decoder, code, size, &instruction->info, instruction->operands)))
    return FALSE;
  instruction->elf_address = elf_address;
  instruction->next_elf_address = elf_address + instruction->info.length;
  return TRUE;
}

gboolean calor_instruction_target(const CalorDecodedInstruction *instruction, guint64 *elf_address)
{
  return instruction->info.operand_count > 0
         && ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction->info, instruction->operands,
                                                  instruction->elf_address, elf_address));
}
