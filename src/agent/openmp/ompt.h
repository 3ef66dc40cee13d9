/* The agent as an OMPT tool, which is how LLVM's and Intel's runtimes are traced. */
#pragma once

#include "omp-team.h"

/* Whether a runtime has taken the agent for its tool. */
extern atomic_bool calor_ompt_is_started __attribute__((visibility("hidden")));

/* Before a call that forks. It tells what OMPT does not, and warns if OMPT is not to be had. */
void calor_ompt_expect_fork(CalorOmpCall call, uintptr_t body);
