#include "processor.h"

#include "code-walk-x86_64.h"
#include "instruction-x86_64.h"

#include <elf.h>
#include <ucontext.h>

enum {
  MAX_CALL_LENGTH = 7, /* without prefixes, which leave a call a call */
  MAX_ENTRY_LENGTH = 128,
};

#define IN_CONTEXT(name) offsetof(ucontext_t, uc_mcontext.gregs[REG_##name])

const char calor_processor_architecture[] = "x86_64";

const guint8 calor_saved_registers[CALOR_N_SAVED_REGISTERS] = {
  3, CALOR_REGISTER_FP, 12, 13, 14, 15, CALOR_REGISTER_IP,
};

const CalorUnwindRule calor_frame_pointer_rule = {
  .kind = CALOR_RULE_SLOTS,
  .cfa_register = CALOR_REGISTER_FP,
  .cfa_offset = 16,
  .slots = { CALOR_SLOT_LOST, -2, CALOR_SLOT_LOST, CALOR_SLOT_LOST, CALOR_SLOT_LOST,
             CALOR_SLOT_LOST, -1 },
};

const guint16 calor_signal_context_offsets[CALOR_N_REGISTERS] = {
  IN_CONTEXT(RAX), IN_CONTEXT(RDX), IN_CONTEXT(RCX), IN_CONTEXT(RBX), IN_CONTEXT(RSI),
  IN_CONTEXT(RDI), IN_CONTEXT(RBP), IN_CONTEXT(RSP), IN_CONTEXT(R8),  IN_CONTEXT(R9),
  IN_CONTEXT(R10), IN_CONTEXT(R11), IN_CONTEXT(R12), IN_CONTEXT(R13), IN_CONTEXT(R14),
  IN_CONTEXT(R15), IN_CONTEXT(RIP),
};

typedef struct {
  gsize size;
  const char *bytes;
} Pattern;

#define PATTERN(bytes) ((Pattern){ sizeof(bytes) - 1, bytes })
#define CALL_RELATIVE PATTERN("\xe8")
#define ENDBR64 PATTERN("\xf3\x0f\x1e\xfa")
#define MOV_RBX_TO_RSP PATTERN("\x48\x89\xdc")
#define MOV_RSP_TO_RDI PATTERN("\x48\x89\xe7")
#define CLEAR_EBP PATTERN("\x31\xed")
#define CLEAR_RBP PATTERN("\x48\x31\xed")
#define SYS_CLONE PATTERN("\xb8\x38\0\0\0\x0f\x05")
#define SYS_CLONE3 PATTERN("\xb8\xb3\x01\0\0\x0f\x05")
#define SYS_SIGRETURN PATTERN("\xb8\x0f\0\0\0\x0f\x05")
#define SYS_SIGRETURN_WIDE PATTERN("\x48\xc7\xc0\x0f\0\0\0\x0f\x05")

static gboolean matches(const CalorElfFile *file, guint64 elf_address, Pattern pattern)
{
  const guint8 *code = calor_elf_file_read(file, elf_address, pattern.size);

  return code && memcmp(code, pattern.bytes, pattern.size) == 0;
}

static guint64 skip_branch_marker(const CalorElfFile *file, guint64 elf_address)
{
  return elf_address + (matches(file, elf_address, ENDBR64) ? ENDBR64.size : 0);
}

gboolean calor_code_follows_call(const CalorElfFile *file, guint64 elf_address)
{
  CalorDecodedInstruction instruction;

  if (matches(file, elf_address - 5, CALL_RELATIVE))
    return TRUE;
  for (guint length = 2; length <= MAX_CALL_LENGTH; length++)
    if (calor_instruction_decode(file, elf_address - length, &instruction)
        && instruction.info.mnemonic == ZYDIS_MNEMONIC_CALL && instruction.info.length == length)
      return TRUE;
  return FALSE;
}

gboolean calor_code_is_context_start(const CalorElfFile *file, guint64 elf_address)
{
  return matches(file, skip_branch_marker(file, elf_address), MOV_RBX_TO_RSP);
}

/* The entry point of the loader or of a C library is a straight run of instructions. That of a
 * shared library, which never runs, may be any function. */
static gboolean is_entry_code(const CalorElfFile *file, guint64 elf_address)
{
  Elf64_Ehdr header;
  CalorDecodedInstruction instruction;

  memcpy(&header, g_bytes_get_data(calor_elf_file_bytes(file), NULL), sizeof header);
  guint64 at = skip_branch_marker(file, header.e_entry);
  if (elf_address - header.e_entry > MAX_ENTRY_LENGTH
      || !(matches(file, at, MOV_RSP_TO_RDI) || matches(file, at, CLEAR_EBP)
           || matches(file, at, CLEAR_RBP)))
    return FALSE;

  for (; calor_instruction_decode(file, at, &instruction); at = instruction.next_elf_address) {
    ZydisMnemonic mnemonic = instruction.info.mnemonic;
    if (elf_address < instruction.next_elf_address)
      return TRUE;
    if (mnemonic == ZYDIS_MNEMONIC_HLT || mnemonic == ZYDIS_MNEMONIC_NOP
        || (instruction.info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE
            && mnemonic != ZYDIS_MNEMONIC_CALL))
      break;
  }
  return FALSE;
}

/* glibc gives no rule to the three instructions that parent and child share after a clone. */
static gboolean is_after_clone(const CalorElfFile *file, guint64 elf_address)
{
  static const guint8 distances[] = { 0, 3, 5 };

  for (gsize i = 0; i < G_N_ELEMENTS(distances); i++) {
    guint64 start = elf_address - distances[i] - SYS_CLONE.size;
    if (matches(file, start, SYS_CLONE) || matches(file, start, SYS_CLONE3))
      return TRUE;
  }
  return FALSE;
}

CalorUnwindRule calor_code_find_rule(const CalorElfFile *file, guint64 elf_address,
                                     gboolean is_return_address)
{
  if (matches(file, elf_address, SYS_SIGRETURN) || matches(file, elf_address, SYS_SIGRETURN_WIDE))
    return (CalorUnwindRule){ .kind = CALOR_RULE_SIGNAL_CONTEXT, .is_trampoline = TRUE };
  if (is_entry_code(file, elf_address - (is_return_address ? 1 : 0)))
    return (CalorUnwindRule){ .kind = CALOR_RULE_ROOT };

  CalorUnwindRule rule = calor_code_walk(file, elf_address, is_return_address);
  rule.is_after_clone = !is_return_address && is_after_clone(file, elf_address);
  return rule;
}
