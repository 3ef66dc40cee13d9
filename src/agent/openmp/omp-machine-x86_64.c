#include "omp-machine.h"

#include "loaded-symbols.h"
#include "machine.h"

#include <string.h>

#define THUNK_SIZE 16
#define TEXT(macro) TEXT_OF(macro)
#define TEXT_OF(value) #value

/* An instruction that ends in a 32-bit distance, to its target or to a word that holds that. */
typedef struct {
  const char *opcode;
  bool is_indirect;
} Form;

static uintptr_t decode(uintptr_t address, const Form *form)
{
  size_t size = strlen(form->opcode);
  CalorLoadedObject module;
  int32_t distance;
  uintptr_t target;

  if (!calor_loaded_object_at(address, &module)
      || !calor_loaded_holds(&module, address, size + sizeof distance)
      || memcmp((const void *)address, form->opcode, size) != 0)
    return 0;
  calor_machine_copy(&distance, (const void *)(address + size), sizeof distance);
  target = address + size + sizeof distance + distance;
  if (!calor_loaded_holds(&module, target, form->is_indirect ? sizeof target : 1))
    return 0;
  if (form->is_indirect)
    calor_machine_copy(&target, (const void *)target, sizeof target);
  return target;
}

uintptr_t calor_omp_machine_call_target(uintptr_t return_address)
{
  uintptr_t target = decode(return_address - 5, &(Form){ "\xe8" });
  return target ? target : decode(return_address - 6, &(Form){ "\xff\x15", true });
}

bool calor_omp_machine_may_jump(uintptr_t address)
{
  uint8_t opcode = *(const uint8_t *)address;
  return opcode == 0xe9 || opcode == 0xff;
}

uintptr_t calor_omp_machine_jump_target(uintptr_t address)
{
  uintptr_t target = decode(address, &(Form){ "\xe9" });
  return target ? target : decode(address, &(Form){ "\xff\x25", true });
}

uintptr_t calor_omp_machine_stub_target(uintptr_t address)
{
  /* With and without endbr64 and bnd. */
  static const Form forms[] = {
    { "\xff\x25", true },
    { "\xf2\xff\x25", true },
    { "\xf3\x0f\x1e\xfa\xff\x25", true },
    { "\xf3\x0f\x1e\xfa\xf2\xff\x25", true },
  };
  uintptr_t target = 0;

  for (size_t i = 0; target == 0 && i < sizeof forms / sizeof *forms; i++)
    target = decode(address, &forms[i]);
  return target;
}

__attribute__((visibility("hidden"))) extern char calor_omp_machine_thunks[];

/* clang-format off */
__asm__(".pushsection .text\n"
        ".balign " TEXT(THUNK_SIZE) "\n"
        ".type calor_omp_machine_thunks, @function\n"
        "calor_omp_machine_thunks:\n"
        "  .cfi_startproc\n"
        "  .set .Lthunk, 0\n"
        "  .rept " TEXT(CALOR_OMP_N_THUNKS) "\n"
        "  endbr64\n"
        "  movl $.Lthunk, %esi\n"
        "  jmp calor_gomp_run_task\n"
        "  .balign " TEXT(THUNK_SIZE) "\n"
        "  .set .Lthunk, .Lthunk + 1\n"
        "  .endr\n"
        "  .cfi_endproc\n"
        ".size calor_omp_machine_thunks, . - calor_omp_machine_thunks\n"
        ".popsection");
/* clang-format on */

void *calor_omp_machine_thunk(unsigned index)
{
  return calor_omp_machine_thunks + (size_t)index * THUNK_SIZE;
}

/* The chooser is in r11. In rax a variadic call counts its vector registers. */
__asm__(".pushsection .text\n"
        ".globl calor_omp_machine_divert\n"
        ".hidden calor_omp_machine_divert\n"
        ".type calor_omp_machine_divert, @function\n"
        "calor_omp_machine_divert:\n"
        "  .cfi_startproc\n"
        "  .irp saved, rax, r9, r8, rcx, rdx, rsi, rdi\n"
        "  pushq %\\saved\n"
        "  .cfi_adjust_cfa_offset 8\n"
        "  .endr\n"
        "  movq %rsp, %rdi\n"
        "  movq 56(%rsp), %rsi\n"
        "  leaq 64(%rsp), %rdx\n"
        "  call *%r11\n"
        "  movq %rax, %r11\n"
        "  .irp saved, rdi, rsi, rdx, rcx, r8, r9, rax\n"
        "  popq %\\saved\n"
        "  .cfi_adjust_cfa_offset -8\n"
        "  .endr\n"
        "  jmp *%r11\n"
        "  .cfi_endproc\n"
        ".size calor_omp_machine_divert, . - calor_omp_machine_divert\n"
        ".popsection");
