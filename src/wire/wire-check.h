/* What the library of a check for threading errors shares with the collector. Each process image
 * has files in one folder, named PID-TIME and a suffix. The collector trusts none of it. */
#pragma once

#include <stdint.h>

#define CALOR_CHECK_LIBRARY "libcalor-check.so"
#define CALOR_CHECK_FOLDER_VARIABLE "CALOR_CHECK_FOLDER"
/* If it is set, only a child of that process is checked. */
#define CALOR_CHECK_PARENT_VARIABLE "CALOR_CHECK_PARENT"

/* A CalorCheckBoard. It appears last. */
#define CALOR_CHECK_BOARD_SUFFIX ".board"
/* An empty file in its stead, where the disk has no room for it. */
#define CALOR_CHECK_NO_ROOM_SUFFIX ".no-room"
/* Copies of /proc/self/maps, one after another. */
#define CALOR_CHECK_MAPS_SUFFIX ".maps"
/* Valgrind names this by the PID alone, and would overwrite it after an exec. */
#define CALOR_CHECK_XML_SUFFIX ".xml"
/* And this by one name for all. With a log of its own, a forked child writes into its parent's XML.
 */
#define CALOR_CHECK_LOG_SUFFIX ".log"
#define CALOR_CHECK_NEW_LOG "new" CALOR_CHECK_LOG_SUFFIX

enum {
  CALOR_CHECK_MAX_THREADS = 1024,
  CALOR_CHECK_MAX_HELD = 16,
  CALOR_CHECK_MAX_SECTIONS = 32,
  /* Enough to get out of an unoptimized std::unique_lock. */
  CALOR_CHECK_MAX_LINKS = 4,
  /* An engine knows a lock of OpenMP by its address plus this, so never as a mutex that was there.
   */
  CALOR_CHECK_OPENMP_LOCK = 1,
};

/* In place of a frame pointer: only the address of the call is known. */
#define CALOR_CHECK_NO_FRAME UINT64_MAX

/* What a frame pointer points at. */
typedef struct {
  uint64_t fp, ip;
} CalorCheckLink;

/* The registers after a call, and what its frame pointers lead to, should they be any. */
typedef struct {
  uint64_t ip, sp, fp, n_links;
  CalorCheckLink links[CALOR_CHECK_MAX_LINKS];
} CalorCheckSite;

typedef struct {
  uint64_t lock;
  uint32_t depth, is_shared;
  CalorCheckSite site;
} CalorCheckHold;

/* A stretch of code that the thread has run under a lock. */
typedef struct {
  uint64_t key; /* 0 for none */
  uint64_t lock, has_other_locks;
  CalorCheckSite taken, released;
} CalorCheckSection;

/* Only waits that have no time limit, and that only a thread of the process can end. */
typedef enum {
  CALOR_CHECK_NO_WAIT,
  CALOR_CHECK_AWAITS_LOCK,
  CALOR_CHECK_AWAITS_SHARED_LOCK,
  CALOR_CHECK_AWAITS_THREAD, /* by its handle */
  CALOR_CHECK_AWAITS_TEAM,
  CALOR_CHECK_AWAITS_OBJECT,         /* a condition, semaphore or barrier */
  CALOR_CHECK_AWAITS_WORK,           /* in the pool of an OpenMP runtime */
  CALOR_CHECK_AWAITS_REENTRANT_LOCK, /* its holder's call returns at once, if only with an error */
} CalorCheckWaitKind;

typedef struct {
  uint64_t kind, object;
  CalorCheckSite site;
} CalorCheckWait;

typedef struct {
  _Atomic uint32_t is_live;
  uint32_t number; /* from 1, in the order of creation; 0 in a slot that was never used */
  uint32_t tid, n_held, has_locked;
  uint64_t handle;
  uint64_t team, n_barriers; /* that it has reached in that team */
  uint64_t n_waits;
  CalorCheckWait wait;
  CalorCheckHold held[CALOR_CHECK_MAX_HELD];
  CalorCheckSection sections[CALOR_CHECK_MAX_SECTIONS];
} CalorCheckThread;

typedef enum {
  CALOR_CHECK_UNDER_NOTHING,
  CALOR_CHECK_UNDER_HELGRIND,
  CALOR_CHECK_UNDER_SANITIZER,
} CalorCheckHost;

typedef struct {
  uint32_t pid, host;
  uint64_t start_ns;
  char name[64];
  _Atomic uint32_t n_threads; /* the last number that was given */
  uint32_t n_inherited;       /* how many of those were other threads of its parent */
  uint32_t has_exited;
  CalorCheckThread threads[CALOR_CHECK_MAX_THREADS];
} CalorCheckBoard;
