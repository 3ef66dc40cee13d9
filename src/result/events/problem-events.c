#include "problem-events.h"

#include <glib/gi18n.h>

static const CalorValueColumn problem_values[CALOR_N_PROBLEM_VALUES] = {
  [CALOR_PROBLEM_TYPE] = { "type", CALOR_VALUE_ID },
  [CALOR_PROBLEM_COUNT] = { "count", CALOR_VALUE_COUNT },
  [CALOR_PROBLEM_SUBJECT] = { "subject", CALOR_VALUE_OBJECT },
  [CALOR_PROBLEM_FLAGS] = { "flags", CALOR_VALUE_ID },
};

static const CalorValueColumn location_values[CALOR_N_LOCATION_VALUES] = {
  [CALOR_LOCATION_ROLE] = { "role", CALOR_VALUE_ID },
  [CALOR_LOCATION_SITE] = { "site", CALOR_VALUE_STACK },
  [CALOR_LOCATION_SUBJECT] = { "subject", CALOR_VALUE_OBJECT },
  [CALOR_LOCATION_BYTES] = { "bytes", CALOR_VALUE_BYTES },
  [CALOR_LOCATION_PEER] = { "peer", CALOR_VALUE_THREAD },
  [CALOR_LOCATION_LOCKS] = { "locks", CALOR_VALUE_ID },
};

static const CalorValueColumn check_values[CALOR_N_CHECK_VALUES] = {
  [CALOR_CHECK_ENGINE] = { "engine", CALOR_VALUE_ID },
  [CALOR_CHECK_LEVEL] = { "level", CALOR_VALUE_ID },
  [CALOR_CHECK_STATE] = { "state", CALOR_VALUE_ID },
  [CALOR_CHECK_THREADS] = { "threads", CALOR_VALUE_ID },
};

const CalorEventKind calor_event_problem = { "problem", FALSE, TRUE, CALOR_N_PROBLEM_VALUES,
                                             problem_values };
const CalorEventKind calor_event_problem_location = { "problem-location", FALSE, TRUE,
                                                      CALOR_N_LOCATION_VALUES, location_values };
const CalorEventKind calor_event_check = { "check", FALSE, TRUE, CALOR_N_CHECK_VALUES,
                                           check_values };

const char *calor_problem_type_title(CalorProblemType type)
{
  static const char *const titles[CALOR_N_PROBLEM_TYPES] = {
    [CALOR_PROBLEM_RACE] = N_("Data race"),
    [CALOR_PROBLEM_DEADLOCK] = N_("Deadlock"),
    [CALOR_PROBLEM_LOCK_ORDER] = N_("Lock hierarchy violation"),
    [CALOR_PROBLEM_MISUSE] = N_("API misuse"),
  };
  return titles[type];
}

const char *calor_location_role_title(CalorLocationRole role)
{
  static const char *const titles[CALOR_N_LOCATION_ROLES] = {
    [CALOR_ROLE_READ] = N_("Read"),
    [CALOR_ROLE_WRITE] = N_("Write"),
    [CALOR_ROLE_LOCK_TAKEN] = N_("Lock taken"),
    [CALOR_ROLE_LOCK_AWAITED] = N_("Lock awaited"),
    [CALOR_ROLE_THREAD_AWAITED] = N_("Thread awaited"),
    [CALOR_ROLE_CALL] = N_("Call"),
    [CALOR_ROLE_LOCK_HELD] = N_("Lock held"),
    [CALOR_ROLE_ALLOCATION] = N_("Allocation site"),
    [CALOR_ROLE_THREAD_CREATION] = N_("Thread creation"),
    [CALOR_ROLE_LOCK_FIRST_USE] = N_("First use of lock"),
  };
  return titles[role];
}

const char *calor_check_engine_title(CalorCheckEngine engine)
{
  return engine == CALOR_ENGINE_HELGRIND ? "Helgrind" : "ThreadSanitizer";
}
