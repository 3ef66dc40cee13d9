/* Each runs a request, says what goes wrong, and returns the exit code. */
#pragma once

#include "console.h"
#include "request.h"

/* These two may return the target's own status. */
int calor_action_collect(const CalorRequest *request);
int calor_action_collect_remotely(const CalorRequest *request);
CalorExit calor_action_archive(const CalorRequest *request);
CalorExit calor_action_command(const CalorRequest *request);
CalorExit calor_action_report(const CalorRequest *request);
CalorExit calor_action_import(const CalorRequest *request);
CalorExit calor_action_finalize(const CalorRequest *request);
CalorExit calor_action_help(const CalorRequest *request);
CalorExit calor_action_list_events(const CalorRequest *request);

/* Neither says anything under -quiet. `warnings` holds strings. */
void calor_request_say_notices(const CalorRequest *request);
void calor_request_say_warnings(const CalorRequest *request, const GPtrArray *warnings);
/* Resolves what the collections of these results have deferred. */
void calor_request_finalize_for_use(const CalorRequest *request, const char *const *names);

/* The summary after a collection, without the warnings that are among `said`. */
gboolean calor_request_print_summary(const CalorRequest *request, const char *result_dir,
                                     const char *const *said, GError **error);
/* As calor_console_fail(), where the program never starts: other ranks must not wait for it. */
CalorExit calor_action_refuse(CalorExit status, const GError *error);
