/* Posts on the board what a thread holds and what it waits for. `self` may be NULL throughout.
 * Every access to memory is slow under Helgrind, so these make few. */
#pragma once

#include "board.h"

void calor_holds_await(CalorCheckThread *self, CalorCheckWaitKind kind, uintptr_t object,
                       const CalorCheckLink *frame);

CALOR_INLINE void calor_holds_resume(CalorCheckThread *self)
{
  if (self)
    self->wait.kind = CALOR_CHECK_NO_WAIT;
}

/* Each returns how often the thread holds the lock afterwards, as far as that is known. */
unsigned calor_holds_add(CalorCheckThread *self, uintptr_t lock, bool is_shared,
                         const CalorCheckLink *frame);
unsigned calor_holds_remove(CalorCheckThread *self, uintptr_t lock, const CalorCheckLink *frame);
