/* Defines a function that goes on to the one that a CalorOmpChooser picks. */
#pragma once

#include "omp-machine.h"

#define CALOR_OMP_DIVERSION(symbol, chooser)                                                       \
  __asm__(".pushsection .text\n"                                                                   \
          ".globl " #symbol "\n"                                                                   \
          ".type " #symbol ", @function\n" #symbol ":\n"                                           \
          "  .cfi_startproc\n"                                                                     \
          "  endbr64\n"                                                                            \
          "  leaq " #chooser "(%rip), %r11\n"                                                      \
          "  jmp calor_omp_machine_divert\n"                                                       \
          "  .cfi_endproc\n"                                                                       \
          ".size " #symbol ", . - " #symbol "\n"                                                   \
          ".popsection")
