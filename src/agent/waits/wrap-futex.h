/* Futex calls through syscall(), on which C++'s futures, atomic waits and guards of statics are
 * built, and the locks of Rust, GLib and oneTBB. */
#pragma once

/* Takes what syscall() takes, and is reached by a tail call from it. Only the agent that traces
 * waits has it. */
__attribute__((weak, visibility("hidden"))) long
calor_futex_call(long number, long address, long operation, long c, long d, long e, long f);
