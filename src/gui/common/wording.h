/* Messages and times, as every view words them. */
#pragma once

#include <glib.h>

/* Gives a message, which has neither, a capital and a full stop. It need not be valid UTF-8. */
char *calor_sentence_new(const char *message);

/* "1.250s" */
char *calor_time_format(double time_ns);
/* The same, but "1.25ms" or "12µs" for a short one. */
char *calor_duration_format(double time_ns);
