/* Works under argv[1] frames that are slow to unwind, as their rule counts down before it answers.
 */
#include "truth.h"

#include <stdlib.h>

void descend(long depth, void (*work)(void));

/* The CFA is: const1u 240; L: lit1, minus, dup, bra L; drop; breg7 16. */
__asm__(".text\n"
        ".type descend, @function\n"
        "descend:\n"
        ".cfi_startproc\n"
        "  push %rax\n"
        ".cfi_escape 0x0f, 11, 0x08, 240, 0x31, 0x1c, 0x12, 0x28, 0xfa, 0xff, 0x13, 0x77, 16\n"
        "  dec %rdi\n"
        "  jz 1f\n"
        "  call descend\n"
        "  jmp 2f\n"
        "1:call *%rsi\n"
        "2:pop %rax\n"
        ".cfi_def_cfa %rsp, 8\n"
        "  ret\n"
        ".cfi_endproc\n"
        ".size descend, . - descend\n");

static NOINLINE void first(void)
{
  BURN(0.5);
}

static NOINLINE void second(void)
{
  BURN(1.0);
}

int main(int argc, char **argv)
{
  long depth = strtol(argv[1], NULL, 10);

  MEASURED("first", descend(depth, first));
  MEASURED("second", descend(depth, second));
  truth("cpu", cpu_now());
  return 0;
}
