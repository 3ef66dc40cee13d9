/* Tells the program's locks, conditions and the like apart by address, and remembers where each was
 * set up. The rules of trace.h hold here too. */
#pragma once

#include "trace.h"

/* `function` and `site` are those of the init call, which is in progress. */
void calor_sync_object_create(CalorTraceObjectType type, const void *address, const void *function,
                              CalorCallSite site);
void calor_sync_object_destroy(CalorTraceObjectType type, const void *address);

/* The object's id, for a wait with that stack. With no address, the stack alone tells. */
uint32_t calor_sync_object_find(CalorTraceObjectType type, const void *address, uint32_t stack);
