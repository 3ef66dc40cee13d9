#include "engine.h"

#include "request-x86_64.h"

/* The numbers are those of valgrind.h and helgrind.h, which never change them. */
enum {
  RUNNING_ON_VALGRIND = 0x1001,
  HELGRIND = ('H' << 24 | 'G' << 16) + 256,
  LOCK_CREATED = HELGRIND + 14,
  LOCK_DESTROYED = HELGRIND + 15,
  LOCK_ACQUIRED = HELGRIND + 17,
  LOCK_RELEASED = HELGRIND + 18,
  CLOCK_SENT = HELGRIND + 33,
  CLOCK_RECEIVED = HELGRIND + 34,
  RANGE_UNTRACKED = HELGRIND + 39,
};

enum {
  SANITIZER_TRY_LOCK = 1 << 4,
  N_CLOCKS = 1 << 14,
};

#define WEAK __attribute__((weak))
void __tsan_acquire(void *address) WEAK;
void __tsan_release(void *address) WEAK;
void __tsan_mutex_create(void *address, unsigned flags) WEAK;
void __tsan_mutex_destroy(void *address, unsigned flags) WEAK;
void __tsan_mutex_pre_lock(void *address, unsigned flags) WEAK;
void __tsan_mutex_post_lock(void *address, unsigned flags, int recursion) WEAK;
int __tsan_mutex_pre_unlock(void *address, unsigned flags) WEAK;
void __tsan_mutex_post_unlock(void *address, unsigned flags) WEAK;
void __sanitizer_set_report_path(const char *path) WEAK;

CalorCheckHost calor_engine;

/* Only their addresses are used. */
static uint64_t clocks[N_CLOCKS];

CalorCheckHost calor_engine_find(void)
{
  if (calor_valgrind_request(RUNNING_ON_VALGRIND, 0, 0))
    return CALOR_CHECK_UNDER_HELGRIND;
  return __tsan_release ? CALOR_CHECK_UNDER_SANITIZER : CALOR_CHECK_UNDER_NOTHING;
}

void calor_engine_redirect(const char *stem)
{
  if (calor_engine == CALOR_CHECK_UNDER_SANITIZER)
    __sanitizer_set_report_path(stem);
}

void calor_engine_ignore(const void *start, size_t size)
{
  calor_valgrind_request(RANGE_UNTRACKED, (uintptr_t)start, size);
}

static void *clock_of(uint64_t key)
{
  return &clocks[(calor_hash_step(0, key) >> 32) % N_CLOCKS];
}

void calor_engine_release(uint64_t key)
{
  if (calor_engine == CALOR_CHECK_UNDER_SANITIZER)
    __tsan_release(clock_of(key));
  else
    calor_valgrind_request(CLOCK_SENT, (uintptr_t)clock_of(key), 0);
}

void calor_engine_acquire(uint64_t key)
{
  if (calor_engine == CALOR_CHECK_UNDER_SANITIZER)
    __tsan_acquire(clock_of(key));
  else
    calor_valgrind_request(CLOCK_RECEIVED, (uintptr_t)clock_of(key), 0);
}

void calor_engine_create_lock(uintptr_t lock)
{
  if (calor_engine == CALOR_CHECK_UNDER_SANITIZER)
    __tsan_mutex_create((void *)lock, 0);
  else
    calor_valgrind_request(LOCK_CREATED, lock, 0);
}

void calor_engine_destroy_lock(uintptr_t lock)
{
  if (calor_engine == CALOR_CHECK_UNDER_SANITIZER)
    __tsan_mutex_destroy((void *)lock, 0);
  else
    calor_valgrind_request(LOCK_DESTROYED, lock, 0);
}

void calor_engine_take_lock(uintptr_t lock, bool is_attempt)
{
  unsigned flags = is_attempt ? SANITIZER_TRY_LOCK : 0;

  if (calor_engine != CALOR_CHECK_UNDER_SANITIZER) {
    calor_valgrind_request(LOCK_ACQUIRED, lock, true);
    return;
  }
  __tsan_mutex_pre_lock((void *)lock, flags);
  __tsan_mutex_post_lock((void *)lock, flags, 0);
}

void calor_engine_drop_lock(uintptr_t lock)
{
  if (calor_engine != CALOR_CHECK_UNDER_SANITIZER) {
    calor_valgrind_request(LOCK_RELEASED, lock, true);
    return;
  }
  __tsan_mutex_pre_unlock((void *)lock, 0);
  __tsan_mutex_post_unlock((void *)lock, 0);
}
