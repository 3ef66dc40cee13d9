/* The events and objects that a check for threading errors stores. Their names and numbers are part
 * of the format. Their stacks hold ordinary native frames, without those of the engine. */
#pragma once

#include "stream-types.h"

/* The types of their objects. None has a stack or a parent. */
#define CALOR_OBJECT_PROBLEM "problem"           /* named by its message */
#define CALOR_OBJECT_DATA "problem-data"         /* "till.sum", or "[heap block of 16 bytes]" */
#define CALOR_OBJECT_SHORTFALL "check-shortfall" /* named by its cause and remedy */

/* One problem of one process, which is the object. The thread is the one that ran into it. */
extern const CalorEventKind calor_event_problem;
enum {
  CALOR_PROBLEM_TYPE,    /* CalorProblemType */
  CALOR_PROBLEM_COUNT,   /* how often the engine saw it, at least */
  CALOR_PROBLEM_SUBJECT, /* what was raced on or misused, or 0 */
  CALOR_PROBLEM_FLAGS,   /* CalorProblemFlags */
  CALOR_N_PROBLEM_VALUES,
};

typedef enum {
  CALOR_PROBLEM_RACE = 0,
  CALOR_PROBLEM_DEADLOCK = 1,
  CALOR_PROBLEM_LOCK_ORDER = 2,
  CALOR_PROBLEM_MISUSE = 3,
  CALOR_N_PROBLEM_TYPES,
} CalorProblemType;

typedef enum {
  /* Helgrind cannot see what atomics order, so -fsanitize=thread has to judge these two. */
  CALOR_PROBLEM_IS_ATOMIC = 1 << 0,    /* an access is an atomic operation */
  CALOR_PROBLEM_NEAR_ATOMICS = 1 << 1, /* the function of an access has one */
} CalorProblemFlags;

/* A code location of the problem that is the object. Those of a problem are stored in their order,
 * and each lock that was held follows the location where it was. */
extern const CalorEventKind calor_event_problem_location;
enum {
  CALOR_LOCATION_ROLE,    /* CalorLocationRole */
  CALOR_LOCATION_SITE,    /* the part of the stack that ends in the program's own code, or 0 */
  CALOR_LOCATION_SUBJECT, /* the lock that is taken, awaited or held; or 0 */
  CALOR_LOCATION_BYTES,   /* of an access or an allocation, or 0 */
  CALOR_LOCATION_PEER,    /* the thread that a wait is for, or that a creation starts; or 0 */
  CALOR_LOCATION_LOCKS,   /* CalorLocksKnowledge */
  CALOR_N_LOCATION_VALUES,
};

typedef enum {
  /* These make up the problem. */
  CALOR_ROLE_READ = 0,
  CALOR_ROLE_WRITE = 1,
  CALOR_ROLE_LOCK_TAKEN = 2,
  CALOR_ROLE_LOCK_AWAITED = 3,
  CALOR_ROLE_THREAD_AWAITED = 4, /* in a join, or at a barrier */
  CALOR_ROLE_CALL = 5,           /* that misuses the API */
  /* These explain it. */
  CALOR_ROLE_LOCK_HELD = 6, /* its stack is where the lock was taken */
  CALOR_ROLE_ALLOCATION = 7,
  CALOR_ROLE_THREAD_CREATION = 8,
  CALOR_ROLE_LOCK_FIRST_USE = 9,
  CALOR_N_LOCATION_ROLES,
} CalorLocationRole;

/* How far the locks that follow a location are those that its thread held there. */
typedef enum {
  CALOR_LOCKS_UNKNOWN = 0,
  CALOR_LOCKS_EXACT = 1,
  CALOR_LOCKS_INFERRED = 2, /* the location lies between the calls that take and release them */
  CALOR_N_LOCKS_KNOWLEDGES,
} CalorLocksKnowledge;

/* The state of the check: CALOR_CHECK_RUNNING at its start, and another at its end. Its object is
 * the gravest shortfall, or 0; each is a warning in the log as well. */
extern const CalorEventKind calor_event_check;
enum {
  CALOR_CHECK_ENGINE,  /* CalorCheckEngine */
  CALOR_CHECK_LEVEL,   /* 1 to 3; level 1 does not look for races */
  CALOR_CHECK_STATE,   /* CalorCheckState */
  CALOR_CHECK_THREADS, /* the most that one process has had in its life */
  CALOR_N_CHECK_VALUES,
};

typedef enum {
  CALOR_ENGINE_HELGRIND = 0,
  CALOR_ENGINE_SANITIZER = 1,
  CALOR_N_CHECK_ENGINES,
} CalorCheckEngine;

/* Only the first, with no problem, is clean. Of several, the highest stands for all. */
typedef enum {
  CALOR_CHECK_FINISHED = 0,
  CALOR_CHECK_SERIAL = 1,     /* it finished, and had no two threads to check against each other */
  CALOR_CHECK_DEADLOCKED = 2, /* the program was ended in a deadlock */
  CALOR_CHECK_STOPPED = 3,    /* by the user, a duration or a limit */
  CALOR_CHECK_CRASHED = 4,    /* the program, or a process of it */
  CALOR_CHECK_FAILED = 5,     /* the engine gave up, or could not enter a process */
  CALOR_CHECK_RUNNING = 6,    /* or its collector was killed */
  CALOR_N_CHECK_STATES,
} CalorCheckState;

/* In English, and marked for translation: "Data race", "Read", "Helgrind". */
const char *calor_problem_type_title(CalorProblemType type);
const char *calor_location_role_title(CalorLocationRole role);
const char *calor_check_engine_title(CalorCheckEngine engine);

static inline gboolean calor_location_role_is_part(CalorLocationRole role)
{
  return role <= CALOR_ROLE_CALL;
}
