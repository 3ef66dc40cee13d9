/* The signal handler that takes samples.
 *
 * It interrupts anything, malloc and the loader included, perhaps on a small stack of the
 * program's. So the handler, and all that it calls:
 *   - calls nothing outside the agent, not even memcpy, which another library may have replaced;
 *     calor_syscall() and calor_machine_copy() serve instead, and errno is never touched; the
 *     two accessors of python-interpreter.h are the exception;
 *   - allocates nothing, takes no lock, waits for nothing and opens no descriptor;
 *   - uses no thread-local storage, as the timer hands it its thread;
 *   - reads the program's memory only where the kernel has just said that it can;
 *   - needs no more stack than CALOR_HANDLER_STACK_SIZE;
 *   - runs with every signal blocked, so that the program's handlers never run on top of it.
 * The start and the end of a thread keep the first two rules too, since a sanitizer may not know
 * the thread at that time. */
#pragma once

#include "machine.h"

enum {
  /* glibc keeps this signal to itself, to change the user of all threads. Through glibc a program
   * can neither handle, block, await nor reset it, so it cannot collide with the agent. */
  CALOR_SAMPLE_SIGNAL = 33,
  CALOR_HANDLER_STACK_SIZE = 1024,
};

/* Puts the handler in front of whatever is installed, which still gets the signals that no timer
 * sent. It is due again after each start of a thread, as glibc installs its own with the first. */
void calor_handler_install(void);

/* rt_sigaction for the sample signal, acting on the action behind the handler. */
void calor_handler_swap_next(const CalorSignalAction *action, CalorSignalAction *old);
