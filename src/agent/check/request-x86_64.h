/* Valgrind's client requests: instructions that do nothing on a real processor. */
#pragma once

#include <stdint.h>

/* Returns 0 where no Valgrind listens. */
static inline uint64_t calor_valgrind_request(uint64_t code, uint64_t first, uint64_t second)
{
  volatile uint64_t words[6];
  uint64_t answer = 0;

  words[0] = code;
  words[1] = first;
  words[2] = second;
  __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                   "xchgq %%rbx, %%rbx"
                   : "+d"(answer)
                   : "a"(words)
                   : "cc", "memory");
  return answer;
}
