/* The files of this process image, and the calling thread's slot on its board. */
#pragma once

#include "engine.h"
#include "next.h"

/* NULL in a process that is not checked. */
extern CalorCheckBoard *calor_board CALOR_HIDDEN;
extern _Thread_local CalorCheckThread *calor_board_slot CALOR_HIDDEN;

/* Any number of calls will do. A process under no engine gets a board only if it `has_threads`. */
void calor_board_start(bool has_threads);
/* Gives the calling thread a slot; with 0, under the next number. NULL when there is none. */
CalorCheckThread *calor_board_join(uint32_t number);

CALOR_INLINE CalorCheckThread *calor_board_self(void)
{
  return calor_board_slot ? calor_board_slot : calor_board_join(0);
}

/* The current version of the function that a wrapper stands in front of. */
void *calor_board_find_next(const char *name);

#define CALOR_REAL(name)                                                                           \
  ({                                                                                               \
    static void *real;                                                                             \
    (__typeof__(name) *)(real ? real : (real = calor_board_find_next(#name)));                     \
  })
