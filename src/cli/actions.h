/* Each runs a request, says what goes wrong, and returns the exit code. */
#pragma once

#include "console.h"
#include "request.h"

/* It may return the target's own status. */
int calor_action_collect(const CalorRequest *request);
CalorExit calor_action_command(const CalorRequest *request);
CalorExit calor_action_report(const CalorRequest *request);
CalorExit calor_action_help(const CalorRequest *request);

/* The request's modes and times. Its named conditions need a profile. */
CalorFilter *calor_request_filter(const CalorRequest *request);
