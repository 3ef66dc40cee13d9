/* Reads a result as the reports and the window do. It opens or is refused, and every query ends. */
#pragma once

#include <glib.h>

/* The result is "r" in `dir`. It is also compared with "s" there, or else with itself. A fuzzer has
 * no time for every question, so `seed` picks a few; a replay asks those and all others. */
void fuzz_read_result(const char *dir, guint32 seed);
