/* Tells the collector of code objects. It may be used in the handler. */
#pragma once

#include "python-layouts.h"
#include "python-memory.h"

/* The key of a code object, whose fixed part can be read. It is 0 when the object is damaged, or
 * when the collector could not be told of it. */
uint64_t calor_python_code_key(const CalorPythonLayout *layout, CalorPythonMemory *memory,
                               uintptr_t code, uint32_t tid);
