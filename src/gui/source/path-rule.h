/* Where sources have moved, as learnt from the files that the user located. */
#pragma once

#include "code/listing.h"

/* The setting that holds the rules. */
#define CALOR_PATH_RULES_KEY "source-path-rules"

/* `rules` is a(ss): a start of a compiled path, and what replaces it. Returns a floating copy that
 * begins with the most general rule that turns the one path into the other. */
GVariant *calor_path_rules_learn(GVariant *rules, const char *compiled, const char *found);
/* A new array of as many rules as the variant has, whose texts are the variant's. */
CalorPathRule *calor_path_rules_unpack(GVariant *rules);
