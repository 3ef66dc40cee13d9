/* The locks, critical sections and reductions of both runtimes. OMPT would not do for these: it
 * tells of a release when the next thread may have the lock already. */
#include "omp-wrap.h"

/* The collector takes a lock in this library for the critical section with no name. */
static uint64_t unnamed_section, atomic_section;

CALOR_INLINE uintptr_t identify(intptr_t address)
{
  return address + CALOR_CHECK_OPENMP_LOCK;
}

CALOR_INLINE void note_taken(uintptr_t lock, bool is_attempt)
{
  if (calor_holds_add(calor_board_self(), lock, false, CALOR_FRAME()) > 1)
    return;
  calor_engine_enter(CALOR_FRAME());
  calor_engine_take_lock(lock, is_attempt);
  calor_engine_leave();
}

CALOR_INLINE intptr_t take(const CalorOmpRequest *request, intptr_t address,
                           CalorCheckWaitKind kind)
{
  CalorCheckThread *self = calor_board_self();

  calor_holds_await(self, kind, identify(address), CALOR_FRAME());
  calor_omp_forward(request);
  calor_holds_resume(self);
  note_taken(identify(address), false);
  return 0;
}

CALOR_INLINE intptr_t drop(const CalorOmpRequest *request, intptr_t address)
{
  if (calor_holds_remove(calor_board_self(), identify(address), CALOR_FRAME()) == 0) {
    calor_engine_enter(CALOR_FRAME());
    calor_engine_drop_lock(identify(address));
    calor_engine_leave();
  }
  return calor_omp_forward(request);
}

#define TAKE_FIRST(...) take(__VA_ARGS__, arguments[0], CALOR_CHECK_AWAITS_LOCK)
#define TAKE_NESTED(...) take(__VA_ARGS__, arguments[0], CALOR_CHECK_AWAITS_REENTRANT_LOCK)
#define DROP_FIRST(...) drop(__VA_ARGS__, arguments[0])
#define TAKE_THIRD(...) take(__VA_ARGS__, arguments[2], CALOR_CHECK_AWAITS_LOCK)
#define DROP_THIRD(...) drop(__VA_ARGS__, arguments[2])
#define TAKE_UNNAMED(...) take(__VA_ARGS__, (intptr_t)&unnamed_section, CALOR_CHECK_AWAITS_LOCK)
#define DROP_UNNAMED(...) drop(__VA_ARGS__, (intptr_t)&unnamed_section)

CALOR_GOMP_WRAP(critical_start, 1.0, 1, calor_is_checked, TAKE_UNNAMED);
CALOR_GOMP_WRAP(critical_end, 1.0, 1, calor_is_checked, DROP_UNNAMED);
CALOR_GOMP_WRAP(critical_name_start, 1.0, 1, calor_is_checked, TAKE_FIRST);
CALOR_GOMP_WRAP(critical_name_end, 1.0, 1, calor_is_checked, DROP_FIRST);
CALOR_WRAP_LLVM(critical, 3, TAKE_THIRD);
CALOR_WRAP_LLVM(critical_with_hint, 4, TAKE_THIRD);
CALOR_WRAP_LLVM(end_critical, 3, DROP_THIRD);

CALOR_INLINE intptr_t attempt(const CalorOmpRequest *request)
{
  intptr_t result = calor_omp_forward(request);

  if ((int)result != 0)
    note_taken(identify(request->arguments[0]), true);
  return result;
}

CALOR_INLINE intptr_t change_life(const CalorOmpRequest *request, void (*tell)(uintptr_t lock))
{
  calor_engine_enter(CALOR_FRAME());
  tell(identify(request->arguments[0]));
  calor_engine_leave();
  return calor_omp_forward(request);
}

#define CREATE(...) change_life(__VA_ARGS__, calor_engine_create_lock)
#define DESTROY(...) change_life(__VA_ARGS__, calor_engine_destroy_lock)

#define WRAP_AS(id, name, version, handler)                                                        \
  CALOR_OMP_WRAPPER(id, name, version, 2, calor_is_checked, handler, NULL)                         \
  CALOR_OMP_EXPORT(id, name, version)

/* For libgomp and for LLVM's runtime, in C and in Fortran. */
#define WRAP_LOCK_CALL(id, handler)                                                                \
  WRAP_AS(gnu_##id, "omp_" #id, "OMP_3.0", handler);                                               \
  WRAP_AS(gnu_##id##_, "omp_" #id "_", "OMP_3.0", handler);                                        \
  WRAP_AS(llvm_##id, "omp_" #id, CALOR_LLVM_VERSION, handler);                                     \
  WRAP_AS(llvm_##id##_, "omp_" #id "_", CALOR_LLVM_VERSION, handler)

#define WRAP_LOCK(kind, taker)                                                                     \
  WRAP_LOCK_CALL(init_##kind, CREATE);                                                             \
  WRAP_AS(hinted_##kind, "omp_init_" #kind "_with_hint", CALOR_LLVM_VERSION, CREATE);              \
  WRAP_LOCK_CALL(destroy_##kind, DESTROY);                                                         \
  WRAP_LOCK_CALL(set_##kind, taker);                                                               \
  WRAP_LOCK_CALL(test_##kind, attempt);                                                            \
  WRAP_LOCK_CALL(unset_##kind, DROP_FIRST)

WRAP_LOCK(lock, TAKE_FIRST);
WRAP_LOCK(nest_lock, TAKE_NESTED);

/* GCC's reductions, and the atomics that the processor lacks. */
CALOR_INLINE intptr_t begin_atomic(const CalorOmpRequest *request)
{
  calor_omp_forward(request);
  calor_engine_acquire((uintptr_t)&atomic_section);
  return 0;
}

CALOR_INLINE intptr_t end_atomic(const CalorOmpRequest *request)
{
  calor_engine_release((uintptr_t)&atomic_section);
  return calor_omp_forward(request);
}

CALOR_GOMP_WRAP(atomic_start, 1.0, 1, calor_is_checked, begin_atomic);
CALOR_GOMP_WRAP(atomic_end, 1.0, 1, calor_is_checked, end_atomic);

/* LLVM's runtime may combine the threads' values in a tree, or have each add its own. */
enum {
  COMBINER = 5,
  ADDS_ATOMICALLY = 2,
};

typedef void Combiner(void *into, void *from);
static _Thread_local Combiner *combiner;

static void combine(void *into, void *from)
{
  calor_order_receive(CALOR_ORDER_REDUCTION);
  combiner(into, from);
  calor_order_send(CALOR_ORDER_REDUCTION);
}

CALOR_INLINE intptr_t begin_reduction(const CalorOmpRequest *request)
{
  Combiner *outer = combiner;

  combiner = (Combiner *)request->arguments[COMBINER];
  if (combiner)
    request->arguments[COMBINER] = (intptr_t)combine;
  calor_order_send(CALOR_ORDER_REDUCTION);
  intptr_t result = calor_forward(request);
  if ((int)result != ADDS_ATOMICALLY)
    calor_order_receive(CALOR_ORDER_REDUCTION);
  combiner = outer;
  return result;
}

CALOR_INLINE intptr_t end_reduction(const CalorOmpRequest *request)
{
  calor_order_send(CALOR_ORDER_REDUCTION);
  return calor_forward(request);
}

CALOR_WRAP_LLVM(reduce, 7, begin_reduction);
CALOR_WRAP_LLVM(reduce_nowait, 7, begin_reduction);
CALOR_WRAP_LLVM(end_reduce, 3, end_reduction);
CALOR_WRAP_LLVM(end_reduce_nowait, 3, end_reduction);
