/* Keeps Valgrind from reading DWARF, which Calor reads itself. Valgrind has no option for that, and
 * before 3.20 it aborts on what clang writes by default. */
#pragma once

#include <glib.h>

/* Makes `folder` a library folder of Valgrind's, for VALGRIND_LIB: links to the installed files,
 * and a copy of Helgrind that knows no line section. Returns FALSE when it cannot. */
gboolean calor_helgrind_tool_copy(const char *valgrind, const char *folder);
