/* The ids of stacks, for a kind of stack that has its own message. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* 0 when there is no room, of which the user is told. */
uint32_t calor_trace_claim_stack(uint64_t hash, bool *is_announced);
/* After its message has been pushed. */
void calor_trace_set_stack_announced(uint32_t id);
