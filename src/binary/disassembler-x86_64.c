#include "disassembler.h"

#include <Zydis/Zydis.h>

static const struct {
  const char *architecture;
  ZydisMachineMode mode;
  ZydisStackWidth stack_width;
} modes[] = {
  { "x86_64", ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64 },
  { "x32", ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64 },
  { "i386", ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32 },
};

static const struct {
  ZydisFormatterProperty property;
  ZyanUPointer value;
} text_style[] = {
  { ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE },
  { ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED },
  { ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED },
  { ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED },
};

/* x87 files its moves and its arithmetic under one category. These are starts of names. */
static const char *const x87_arithmetic[] = { "fadd",   "fsub",  "fmul",  "fdiv",  "fiadd", "fisub",
                                              "fimul",  "fidiv", "fsqrt", "fsin",  "fcos",  "fptan",
                                              "fpatan", "fprem", "fyl2x", "f2xm1", "fscale" };

static gboolean init_decoder(ZydisDecoder *decoder, const char *architecture)
{
  for (gsize i = 0; i < G_N_ELEMENTS(modes); i++)
    if (g_strcmp0(modes[i].architecture, architecture) == 0)
      return ZYAN_SUCCESS(ZydisDecoderInit(decoder, modes[i].mode, modes[i].stack_width));
  return FALSE;
}

static void init_formatter(ZydisFormatter *formatter)
{
  ZydisFormatterInit(formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  for (gsize i = 0; i < G_N_ELEMENTS(text_style); i++)
    ZydisFormatterSetProperty(formatter, text_style[i].property, text_style[i].value);
}

static CalorFlow classify_flow(const ZydisDecodedInstruction *decoded)
{
  if (decoded->mnemonic == ZYDIS_MNEMONIC_UD2 || decoded->mnemonic == ZYDIS_MNEMONIC_HLT)
    return CALOR_FLOW_RETURN;

  switch (decoded->meta.category) {
  case ZYDIS_CATEGORY_CALL:
    return CALOR_FLOW_CALL;
  case ZYDIS_CATEGORY_UNCOND_BR:
    return CALOR_FLOW_JUMP;
  case ZYDIS_CATEGORY_COND_BR:
    return CALOR_FLOW_BRANCH;
  case ZYDIS_CATEGORY_RET:
  case ZYDIS_CATEGORY_SYSRET:
    return CALOR_FLOW_RETURN;
  default:
    return CALOR_FLOW_NEXT;
  }
}

static gboolean is_x87_arithmetic(const ZydisDecodedInstruction *decoded)
{
  for (gsize i = 0; i < G_N_ELEMENTS(x87_arithmetic); i++)
    if (g_str_has_prefix(ZydisMnemonicGetString(decoded->mnemonic), x87_arithmetic[i]))
      return TRUE;
  return FALSE;
}

/* Only what computes with floating-point values can raise their exceptions, which the manuals call
 * type 2 when it is packed and type 3 when it is scalar. Of those, conversions and the comparisons
 * that set flags are no arithmetic. */
static CalorArithmetic classify_arithmetic(const ZydisDecodedInstruction *decoded)
{
  if (decoded->meta.category == ZYDIS_CATEGORY_X87_ALU)
    return is_x87_arithmetic(decoded) ? CALOR_ARITHMETIC_SCALAR : CALOR_ARITHMETIC_NONE;
  if (decoded->meta.category == ZYDIS_CATEGORY_CONVERT
      || decoded->attributes & ZYDIS_ATTRIB_CPUFLAG_ACCESS)
    return CALOR_ARITHMETIC_NONE;

  switch (decoded->meta.exception_class) {
  case ZYDIS_EXCEPTION_CLASS_SSE3:
  case ZYDIS_EXCEPTION_CLASS_AVX3:
  case ZYDIS_EXCEPTION_CLASS_E3:
    return CALOR_ARITHMETIC_SCALAR;
  case ZYDIS_EXCEPTION_CLASS_SSE2:
  case ZYDIS_EXCEPTION_CLASS_AVX2:
  case ZYDIS_EXCEPTION_CLASS_E2:
    return CALOR_ARITHMETIC_PACKED_128 + MIN(decoded->avx.vector_length / 256, 2);
  default:
    return CALOR_ARITHMETIC_NONE;
  }
}

static gboolean is_spin_hint(ZydisMnemonic mnemonic)
{
  return mnemonic == ZYDIS_MNEMONIC_PAUSE || mnemonic == ZYDIS_MNEMONIC_TPAUSE
         || mnemonic == ZYDIS_MNEMONIC_UMWAIT || mnemonic == ZYDIS_MNEMONIC_MWAITX;
}

/* memmem() is slow with so short a needle, so this looks for each opcode's rarest byte. */
gboolean calor_code_may_spin(const guint8 *code, gsize size)
{
  static const struct {
    const char *bytes;
    gsize rarest;
  } opcodes[] = { { "\xf3\x90", 0 }, { "\x0f\xae", 1 }, { "\x0f\x01\xfb", 2 } };

  for (gsize i = 0; i < G_N_ELEMENTS(opcodes); i++) {
    const char *bytes = opcodes[i].bytes;
    gsize length = strlen(bytes), rarest = opcodes[i].rarest;

    for (gsize start = 0; start + length <= size; start++) {
      const guint8 *found = memchr(code + start + rarest, bytes[rarest], size - length - start + 1);
      if (!found)
        break;
      start = (gsize)(found - code) - rarest;
      if (memcmp(code + start, bytes, length) == 0)
        return TRUE;
    }
  }
  return FALSE;
}

static guint64 find_target(const ZydisDecodedInstruction *decoded,
                           const ZydisDecodedOperand *operand, guint64 elf_address)
{
  ZyanU64 target = 0;

  /* These segments have a base of their own, so the displacement is no address in the module. */
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY
      && (operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS))
    return 0;
  if (!ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(decoded, operand, elf_address, &target)))
    return 0;
  return target;
}

/* Without a formatter, only the operands of calls and jumps are decoded. */
static gboolean decode(const ZydisDecoder *decoder, const ZydisFormatter *formatter,
                       const guint8 *code, gsize size, CalorInstruction *instruction)
{
  ZydisDecoderContext context;
  ZydisDecodedInstruction decoded;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, &context, code, size, &decoded)))
    return FALSE;

  CalorFlow flow = classify_flow(&decoded);
  gboolean has_target =
      flow != CALOR_FLOW_NEXT && flow != CALOR_FLOW_RETURN && decoded.operand_count_visible > 0;
  if ((formatter || has_target)
      && !ZYAN_SUCCESS(
          ZydisDecoderDecodeOperands(decoder, &context, &decoded, operands, decoded.operand_count)))
    return FALSE;

  instruction->size = decoded.length;
  instruction->flow = flow;
  instruction->arithmetic = classify_arithmetic(&decoded);
  instruction->is_spin_hint = is_spin_hint(decoded.mnemonic);
  instruction->is_padding =
      decoded.mnemonic == ZYDIS_MNEMONIC_NOP || decoded.mnemonic == ZYDIS_MNEMONIC_INT3;
  instruction->uses_memory = decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM
                             && decoded.raw.modrm.mod != 3 && !instruction->is_padding
                             && decoded.mnemonic != ZYDIS_MNEMONIC_LEA;
  if (has_target)
    instruction->target_address = find_target(&decoded, &operands[0], instruction->elf_address);
  if (formatter)
    ZydisFormatterFormatInstruction(formatter, &decoded, operands, decoded.operand_count_visible,
                                    instruction->text, sizeof instruction->text,
                                    instruction->elf_address, NULL);
  return TRUE;
}

GArray *calor_disassemble(const char *architecture, const guint8 *code, gsize size,
                          guint64 elf_address, gboolean with_text)
{
  ZydisDecoder decoder;
  ZydisFormatter formatter;

  if (!init_decoder(&decoder, architecture))
    return NULL;
  if (with_text)
    init_formatter(&formatter);

  GArray *instructions = g_array_new(FALSE, FALSE, sizeof(CalorInstruction));
  for (gsize offset = 0; offset < size;) {
    CalorInstruction instruction = { .elf_address = elf_address + offset, .size = 1 };

    if (!decode(&decoder, with_text ? &formatter : NULL, code + offset, size - offset, &instruction)
        && with_text)
      g_strlcpy(instruction.text, "(bad)", sizeof instruction.text);
    g_array_append_val(instructions, instruction);
    offset += instruction.size;
  }
  return instructions;
}

GArray *calor_disassemble_targets(const char *architecture, const guint8 *code, gsize size,
                                  guint64 elf_address, gboolean calls_only)
{
  GArray *targets = g_array_new(FALSE, FALSE, sizeof(guint64));
  ZydisDecoder decoder;

  if (!init_decoder(&decoder, architecture))
    return targets;
  for (gsize offset = 0; offset < size;) {
    CalorInstruction instruction = { .elf_address = elf_address + offset, .size = 1 };

    decode(&decoder, NULL, code + offset, size - offset, &instruction);
    gboolean leaves = instruction.target_address - elf_address >= size;
    if (instruction.target_address
        && (instruction.flow == CALOR_FLOW_CALL || (leaves && !calls_only)))
      g_array_append_val(targets, instruction.target_address);
    offset += instruction.size;
  }
  return targets;
}
