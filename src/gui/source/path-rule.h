/* Learns where sources have moved from one file that the user located. */
#pragma once

#include <glib.h>

/* `rules` is a(ss): a start of a compiled path, and what replaces it. Returns a floating copy that
 * begins with the most general rule that turns the one path into the other. */
GVariant *calor_path_rules_learn(GVariant *rules, const char *compiled, const char *found);
