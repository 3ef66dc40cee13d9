#include "code-walk-x86_64.h"

#include "instruction-x86_64.h"

enum {
  WORD = sizeof(guint64),
  SP = CALOR_REGISTER_SP,
  N_GENERAL_REGISTERS = 16,
  MAX_INSTRUCTIONS = 4096,
  MAX_STORES = 24,
  PLT_PUSH_LENGTH = 6,
};

/* A value in terms of the frame as it was found: what a register held then plus an offset, or what
 * the memory at such an address held. A base past the registers is a value that cannot be known,
 * such as a realigned stack pointer; pushes and pops on it still pair up. */
typedef struct {
  guint16 base;
  guint16 is_loaded;
  gint32 offset;
} Value;

typedef struct {
  guint64 elf_address;
  Value registers[N_GENERAL_REGISTERS];
  struct {
    Value address, value;
  } stores[MAX_STORES];
  guint n_stores;
  Value call_sp; /* the highest stack pointer at a call */
  gboolean has_called;
} Path;

typedef struct {
  const CalorElfFile *file;
  GArray *pending; /* of Path */
  GHashTable *visited;
  guint16 next_unknown;
  CalorUnwindRule rule; /* the best so far */
} Walk;

static Value unknown(Walk *walk)
{
  walk->next_unknown = MAX(N_GENERAL_REGISTERS, (guint16)(walk->next_unknown + 1));
  return (Value){ .base = walk->next_unknown };
}

static gboolean is_known_address(Value value)
{
  return value.base < N_GENERAL_REGISTERS && !value.is_loaded;
}

static gboolean is_same(Value a, Value b)
{
  return a.base == b.base && a.is_loaded == b.is_loaded && a.offset == b.offset;
}

static Value add(Walk *walk, Value value, gint64 amount)
{
  if (value.is_loaded || __builtin_add_overflow(value.offset, amount, &value.offset))
    return unknown(walk);
  return value;
}

static guint find_store(const Path *path, Value address)
{
  guint i = 0;

  while (i < path->n_stores && !is_same(path->stores[i].address, address))
    i++;
  return i;
}

static void store(Path *path, Value address, Value value)
{
  guint i = find_store(path, address);

  if (i == MAX_STORES)
    return;
  path->stores[i].address = address;
  path->stores[i].value = value;
  path->n_stores = MAX(path->n_stores, i + 1);
}

static Value load(const Path *path, Value address)
{
  guint i = find_store(path, address);

  address.is_loaded = TRUE;
  return i < path->n_stores ? path->stores[i].value : address;
}

/* NULL unless it is a whole general register. */
static Value *find_register(Path *path, ZydisRegister name)
{
  static const guint8 dwarf_numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };

  if (name < ZYDIS_REGISTER_RAX || name > ZYDIS_REGISTER_R15)
    return NULL;
  return &path->registers[dwarf_numbers[name - ZYDIS_REGISTER_RAX]];
}

static Value *register_operand(Path *path, const ZydisDecodedOperand *operand)
{
  return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? find_register(path, operand->reg.value)
                                                      : NULL;
}

static Value operand_address(Walk *walk, Path *path, const ZydisDecodedOperand *operand)
{
  const Value *base = find_register(path, operand->mem.base);

  if (!base || operand->mem.index != ZYDIS_REGISTER_NONE)
    return unknown(walk);
  return add(walk, *base, operand->mem.disp.value);
}

static Value read_operand(Walk *walk, Path *path, const ZydisDecodedOperand *operand)
{
  const Value *held = register_operand(path, operand);

  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->size == 8 * WORD)
    return load(path, operand_address(walk, path, operand));
  return held ? *held : unknown(walk);
}

static void write_operand(Walk *walk, Path *path, const ZydisDecodedOperand *operand, Value value)
{
  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
    Value *whole = find_register(
        path, ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value));
    if (whole)
      *whole = operand->size == 8 * WORD ? value : unknown(walk);
  } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->size == 8 * WORD) {
    Value address = operand_address(walk, path, operand);
    /* There is room for the frame's own slots only. */
    if (address.base == path->registers[SP].base
        || address.base == path->registers[CALOR_REGISTER_FP].base)
      store(path, address, value);
  }
}

static void push(Walk *walk, Path *path, Value value)
{
  path->registers[SP] = add(walk, path->registers[SP], -WORD);
  store(path, path->registers[SP], value);
}

static Value pop(Walk *walk, Path *path)
{
  Value value = load(path, path->registers[SP]);

  path->registers[SP] = add(walk, path->registers[SP], WORD);
  return value;
}

static void return_from_call(Walk *walk, Path *path)
{
  Value sp = path->registers[SP];

  for (guint i = 0; i < N_GENERAL_REGISTERS; i++)
    if (i != SP && !memchr(calor_saved_registers, (int)i, CALOR_N_SAVED_REGISTERS))
      path->registers[i] = unknown(walk);
  if (!is_known_address(path->call_sp)
      || (sp.base == path->call_sp.base && sp.offset > path->call_sp.offset))
    path->call_sp = sp;
}

static void forget_results(Walk *walk, Path *path, const CalorDecodedInstruction *instruction)
{
  for (guint i = 0; i < instruction->info.operand_count; i++) {
    const ZydisDecodedOperand *operand = &instruction->operands[i];
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER
        && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
      write_operand(walk, path, operand, unknown(walk));
  }
}

static void execute(Walk *walk, Path *path, const CalorDecodedInstruction *instruction)
{
  const ZydisDecodedOperand *first = &instruction->operands[0], *second = first + 1;
  ZydisMnemonic mnemonic = instruction->info.mnemonic;

  switch (mnemonic) {
  case ZYDIS_MNEMONIC_PUSH:
  case ZYDIS_MNEMONIC_PUSHFQ:
    push(walk, path,
         mnemonic == ZYDIS_MNEMONIC_PUSH ? read_operand(walk, path, first) : unknown(walk));
    break;
  case ZYDIS_MNEMONIC_POP:
    write_operand(walk, path, first, pop(walk, path));
    break;
  case ZYDIS_MNEMONIC_POPFQ:
    pop(walk, path);
    break;
  case ZYDIS_MNEMONIC_LEAVE:
    path->registers[SP] = add(walk, path->registers[CALOR_REGISTER_FP], 0);
    path->registers[CALOR_REGISTER_FP] = pop(walk, path);
    break;
  case ZYDIS_MNEMONIC_MOV:
    write_operand(walk, path, first, read_operand(walk, path, second));
    break;
  case ZYDIS_MNEMONIC_LEA:
    write_operand(walk, path, first, operand_address(walk, path, second));
    break;
  case ZYDIS_MNEMONIC_CALL:
    return_from_call(walk, path);
    path->has_called = TRUE;
    break;
  case ZYDIS_MNEMONIC_ADD:
  case ZYDIS_MNEMONIC_SUB:
    if (register_operand(path, first) && second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
      gint64 amount = mnemonic == ZYDIS_MNEMONIC_ADD ? second->imm.value.s : -second->imm.value.s;
      write_operand(walk, path, first, add(walk, read_operand(walk, path, first), amount));
      break;
    }
    G_GNUC_FALLTHROUGH;
  default:
    forget_results(walk, path, instruction);
  }
}

static gint16 find_slot(Value value, guint number, Value cfa)
{
  if (is_same(value, (Value){ .base = (guint16)number }))
    return CALOR_SLOT_UNCHANGED;
  if (value.is_loaded && value.base == cfa.base)
    return calor_unwind_rule_slot((gint64)value.offset - cfa.offset);
  return CALOR_SLOT_LOST;
}

/* The path leaves the function here, with the return address on top of the stack. If that is where
 * the stack stood at a call, the call may be one that never returns, and what followed it another
 * function. */
static void leave(Walk *walk, Path *path, gboolean is_doubtful)
{
  is_doubtful |= is_same(path->registers[SP], path->call_sp);
  Value return_address = pop(walk, path), cfa = path->registers[SP];
  CalorUnwindRule rule = {
    .kind = CALOR_RULE_SLOTS,
    .cfa_register = (guint8)cfa.base,
    .cfa_offset = cfa.offset,
    .is_doubtful = is_doubtful,
  };

  if (!is_known_address(cfa) || (cfa.base == SP && cfa.offset <= 0) || !return_address.is_loaded)
    return;
  for (guint i = 0; i < CALOR_N_SAVED_REGISTERS; i++) {
    guint number = calor_saved_registers[i];
    rule.slots[i] =
        find_slot(i == CALOR_SAVED_IP ? return_address : path->registers[number], number, cfa);
  }
  if (rule.slots[CALOR_SAVED_IP] != CALOR_SLOT_LOST
      && (walk->rule.kind == CALOR_RULE_NONE || !is_doubtful))
    walk->rule = rule;
}

/* The head of a PLT pushes one entry of the GOT and jumps through the next. */
static gboolean enters_lazy_binding(Walk *walk, guint64 jump_address, guint64 entry_address)
{
  CalorDecodedInstruction previous;
  guint64 pushed;

  return calor_instruction_decode(walk->file, jump_address - PLT_PUSH_LENGTH, &previous)
         && previous.info.mnemonic == ZYDIS_MNEMONIC_PUSH
         && calor_instruction_target(&previous, &pushed) && pushed + WORD == entry_address;
}

/* Returns whether the path goes on. A jump through the GOT is a tail call; one through a register
 * may also be a switch. */
static gboolean jump(Walk *walk, Path *path, const CalorDecodedInstruction *instruction)
{
  guint64 target;
  gboolean has_target = calor_instruction_target(instruction, &target);

  if (has_target && instruction->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    path->elf_address = target;
    return TRUE;
  }
  if (has_target && enters_lazy_binding(walk, instruction->elf_address, target))
    path->registers[SP] = add(walk, path->registers[SP], 2 * WORD);
  leave(walk, path, !has_target);
  return FALSE;
}

/* The higher address is tried first, since it skips loops and is nearer the end. */
static void branch(Walk *walk, Path *path, const CalorDecodedInstruction *instruction)
{
  guint64 target;

  if (!calor_instruction_target(instruction, &target))
    return;
  path->elf_address = MIN(target, instruction->next_elf_address);
  g_array_append_val(walk->pending, *path);
  path->elf_address = MAX(target, instruction->next_elf_address);
}

/* Returns whether the path goes on. */
static gboolean advance(Walk *walk, Path *path)
{
  CalorDecodedInstruction instruction;

  if (g_hash_table_size(walk->visited) == MAX_INSTRUCTIONS
      || !g_hash_table_add(walk->visited, GSIZE_TO_POINTER(path->elf_address))
      || !calor_instruction_decode(walk->file, path->elf_address, &instruction))
    return FALSE;
  path->elf_address = instruction.next_elf_address;

  switch (instruction.info.mnemonic) {
  case ZYDIS_MNEMONIC_RET:
    leave(walk, path, FALSE);
    return FALSE;
  case ZYDIS_MNEMONIC_JMP:
    return jump(walk, path, &instruction);
  case ZYDIS_MNEMONIC_HLT:
    /* No compiler emits this. It ends the code that starts a process or a thread. */
    if (!path->has_called && walk->rule.kind == CALOR_RULE_NONE)
      walk->rule = (CalorUnwindRule){ .kind = CALOR_RULE_ROOT, .is_doubtful = TRUE };
    return FALSE;
  case ZYDIS_MNEMONIC_INT3:
  case ZYDIS_MNEMONIC_UD2:
    return FALSE;
  default:
    execute(walk, path, &instruction);
    if (instruction.info.meta.category == ZYDIS_CATEGORY_COND_BR)
      branch(walk, path, &instruction);
    return TRUE;
  }
}

CalorUnwindRule calor_code_walk(const CalorElfFile *file, guint64 elf_address,
                                gboolean is_return_address)
{
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Path));
  g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
  Walk walk = { .file = file, .pending = pending, .visited = visited };
  Path path = { .elf_address = elf_address, .call_sp = unknown(&walk) };

  for (guint i = 0; i < N_GENERAL_REGISTERS; i++)
    path.registers[i].base = (guint16)i;
  if (is_return_address)
    return_from_call(&walk, &path);
  g_array_append_val(pending, path);

  while (pending->len > 0 && (walk.rule.kind == CALOR_RULE_NONE || walk.rule.is_doubtful)) {
    path = g_array_index(pending, Path, pending->len - 1);
    g_array_set_size(pending, pending->len - 1);
    while (advance(&walk, &path))
      continue;
  }
  return walk.rule;
}
