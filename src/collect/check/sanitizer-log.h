/* Reads the reports of one ThreadSanitizer process, in pieces of any size as they are written. */
#pragma once

#include "finding.h"

/* The sanitizer has to write each frame so. */
#define CALOR_SANITIZER_FRAME_FORMAT "#%n %p"

typedef struct CalorSanitizerLog CalorSanitizerLog;

/* Adds to `findings`, which it borrows. */
CalorSanitizerLog *calor_sanitizer_log_new(GPtrArray *findings, guint32 pid);
void calor_sanitizer_log_free(CalorSanitizerLog *log);

void calor_sanitizer_log_feed(CalorSanitizerLog *log, const char *bytes, gsize size);
/* The line in which the sanitizer has given up, or NULL. */
const char *calor_sanitizer_log_failure(const CalorSanitizerLog *log);
/* Whether it ends inside a report. */
gboolean calor_sanitizer_log_is_cut(const CalorSanitizerLog *log);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSanitizerLog, calor_sanitizer_log_free)
