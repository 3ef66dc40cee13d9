#include "host-processor.h"

#include <asm/perf_regs.h>

#define REGISTERS_FROM(first, last) ((2ULL << (last)) - (1ULL << (first)))

const CalorHostProcessor calor_host_processor = {
  .architecture = "x86_64",
  .loader_name = "ld-linux-x86-64.so.2",
  .perf_register_mask = REGISTERS_FROM(PERF_REG_X86_AX, PERF_REG_X86_IP)
                        | REGISTERS_FROM(PERF_REG_X86_R8, PERF_REG_X86_R15),
  /* rax rbx rcx rdx rsi rdi rbp rsp rip r8..r15 */
  .perf_register_order = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15 },
};
