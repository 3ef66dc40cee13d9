/* The line of the program that a stack is to be shown at. */
#pragma once

#include "stream-reader.h"
#include "symbol-table.h"

typedef struct {
  /* NULL for a module with no symbols. */
  const CalorSymbolTable *(*find)(const CalorModuleInfo *module, gpointer user_data);
  gpointer user_data;
} CalorSymbolFinder;

/* Its texts are never NULL, and belong to the stream and the symbol tables. */
typedef struct {
  guint32 frame; /* 0 for a stack with no native frame */
  const char *module_path, *function;
  guint64 elf_address;
  const CalorSourceFileInfo *file; /* NULL where the code has no line */
  guint32 line;
} CalorProblemPlace;

/* The innermost call that is not in a system header, such as the one that takes a std::mutex. */
CalorProblemPlace calor_problem_place_find(const CalorStream *stream, guint32 stack,
                                           const CalorSymbolFinder *symbols);
