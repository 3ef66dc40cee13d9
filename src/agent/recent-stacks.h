/* The stack last seen at each call, kept in one piece. The tree of call-stack.c costs a cache miss
 * for each frame once the program has run for a while; this costs one for every eight. Like the
 * tree, it reads each return address from the live stack. */
#pragma once

#include <stdint.h>

typedef struct CalorRecentStack CalorRecentStack;

/* `key` tells the call, `slot` holds its return address, and nothing is read from `top` on.
 * Returns the stack's id, or 0. */
uint32_t calor_recent_stack_find(uint64_t key, const uintptr_t *slot, uintptr_t top);

/* Starts to replace what the key has. NULL while another does; the two below then do nothing. */
CalorRecentStack *calor_recent_stack_begin(uint64_t key);
/* A return address, and how many words on the next one lies. */
void calor_recent_stack_add(CalorRecentStack *recent, uintptr_t address, uint32_t distance);
/* An id of 0 keeps nothing. */
void calor_recent_stack_end(CalorRecentStack *recent, uint32_t id);
