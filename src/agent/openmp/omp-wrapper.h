/* Defines wrappers of an OpenMP runtime's entry points, one for each row of a table. They all take
 * and return integers or pointers, which are handed on as whole words.
 *
 * A wrapper is exported under the version that the runtime has, but not as the default. So it
 * serves what was linked to a runtime, and a program that probes for one with dlsym is not misled.
 */
#pragma once

#include "next.h"
#include "omp-activity.h"
#include "omp-binding.h"

typedef struct {
  CalorOmpCall call;
  CalorOmpBinding binding;
  intptr_t *arguments;
  intptr_t (*forward)(const void *function, const intptr_t *arguments);
} CalorOmpRequest;

/* Makes the call, with the arguments as they are now. */
static inline intptr_t calor_omp_forward(const CalorOmpRequest *request)
{
  return request->forward(request->call.function, request->arguments);
}

/* Makes it in another activity. An untied task may give up its thread meanwhile. */
static inline intptr_t calor_omp_forward_as(const CalorOmpRequest *request,
                                            CalorOmpActivity activity)
{
  CalorOmpMember *member = calor_omp_member;
  CalorOmpActivity before = calor_omp_switch(member, activity, request->call);
  intptr_t result = calor_omp_forward(request);

  if (member->activity.state == activity.state)
    calor_omp_switch(member, before, request->call);
  return result;
}

/* The handler of a call that is due to be timed as scheduling. */
static inline intptr_t calor_omp_time_scheduling(const CalorOmpRequest *request)
{
  return calor_omp_forward_as(request, calor_omp_timed_call(CALOR_OMP_SCHEDULING));
}

static inline bool calor_omp_is_in_gnu_team(CalorOmpBinding binding)
{
  return calor_omp_member && calor_omp_is_gnu(binding);
}

/* The stand-in for a call that means nothing to a single thread. */
static inline intptr_t calor_omp_do_nothing(void)
{
  return 0;
}

#define CALOR_OMP_LIST_1(X) X(0)
#define CALOR_OMP_LIST_2(X) CALOR_OMP_LIST_1(X), X(1)
#define CALOR_OMP_LIST_3(X) CALOR_OMP_LIST_2(X), X(2)
#define CALOR_OMP_LIST_4(X) CALOR_OMP_LIST_3(X), X(3)
#define CALOR_OMP_LIST_5(X) CALOR_OMP_LIST_4(X), X(4)
#define CALOR_OMP_LIST_6(X) CALOR_OMP_LIST_5(X), X(5)
#define CALOR_OMP_LIST_7(X) CALOR_OMP_LIST_6(X), X(6)
#define CALOR_OMP_LIST_8(X) CALOR_OMP_LIST_7(X), X(7)
#define CALOR_OMP_LIST_9(X) CALOR_OMP_LIST_8(X), X(8)
#define CALOR_OMP_LIST_10(X) CALOR_OMP_LIST_9(X), X(9)
#define CALOR_OMP_LIST_11(X) CALOR_OMP_LIST_10(X), X(10)
#define CALOR_OMP_PARAMETER(i) intptr_t word_##i
#define CALOR_OMP_ARGUMENT(i) word_##i
#define CALOR_OMP_ELEMENT(i) arguments[i]
#define CALOR_OMP_CAST(function, n)                                                                \
  ((intptr_t(*)(CALOR_OMP_LIST_##n(CALOR_OMP_PARAMETER)))(function))

/* The function calor_omp_export_ID, of `n` arguments, and its entry_ID. If `is_wanted(binding)`, it
 * calls `handler(request)`. Otherwise it jumps to the runtime. */
#define CALOR_OMP_WRAPPER(id, name, version, n, is_wanted, handler, stand_in)                      \
  static CalorOmpEntry entry_##id = { name, version, stand_in };                                   \
  static intptr_t forward_##id(const void *function, const intptr_t *arguments)                    \
  {                                                                                                \
    return CALOR_OMP_CAST(function, n)(CALOR_OMP_LIST_##n(CALOR_OMP_ELEMENT));                     \
  }                                                                                                \
  CALOR_EXPORT intptr_t calor_omp_export_##id(CALOR_OMP_LIST_##n(CALOR_OMP_PARAMETER));            \
  intptr_t calor_omp_export_##id(CALOR_OMP_LIST_##n(CALOR_OMP_PARAMETER))                          \
  {                                                                                                \
    CalorOmpBinding binding = calor_omp_bind(&entry_##id, (uintptr_t)__builtin_return_address(0)); \
    void *function = calor_omp_function(binding);                                                  \
    if (!is_wanted(binding))                                                                       \
      return CALOR_OMP_CAST(function, n)(CALOR_OMP_LIST_##n(CALOR_OMP_ARGUMENT));                  \
    intptr_t arguments[] = { CALOR_OMP_LIST_##n(CALOR_OMP_ARGUMENT) };                             \
    return handler(                                                                                \
        &(CalorOmpRequest){ { function, CALOR_CALL_SITE() }, binding, arguments, forward_##id });  \
  }

/* Each version has to be in versions.map. */
#define CALOR_OMP_EXPORT(id, name, version)                                                        \
  __asm__(".symver calor_omp_export_" #id ", " name "@" version)

/* A library that was not linked to its runtime asks for no version, and gets the map's first. */
#define CALOR_GOMP_EXPORT(id, version)                                                             \
  __asm__(".globl calor_omp_export_any_" #id "\n.set calor_omp_export_any_" #id                    \
          ", calor_omp_export_" #id);                                                              \
  CALOR_OMP_EXPORT(any_##id, "GOMP_" #id, "GLIBC_2.2.5");                                          \
  CALOR_OMP_EXPORT(id, "GOMP_" #id, "GOMP_" #version)

#define CALOR_GOMP_WRAP_OR(id, version, n, is_wanted, handler, stand_in)                           \
  CALOR_OMP_WRAPPER(id, "GOMP_" #id, "GOMP_" #version, n, is_wanted, handler, stand_in)            \
  CALOR_GOMP_EXPORT(id, version)

#define CALOR_GOMP_WRAP(id, version, n, is_wanted, handler)                                        \
  CALOR_GOMP_WRAP_OR(id, version, n, is_wanted, handler, NULL)

/* For the barriers of recent GCC, which tell their kind. It serves any version, and hands on six
 * arguments. */
#define CALOR_GOMP_WRAP_RECENT(id, is_wanted, handler)                                             \
  CALOR_OMP_WRAPPER(id, "GOMP_" #id, NULL, 6, is_wanted, handler, NULL)                            \
  __asm__(".globl GOMP_" #id "\n.set GOMP_" #id ", calor_omp_export_" #id)

/* LLVM's and Intel's runtimes have one version for everything. */
#define CALOR_LLVM_VERSION "VERSION"

#define CALOR_KMPC_WRAP(id, n, is_wanted, handler)                                                 \
  CALOR_OMP_WRAPPER(kmpc_##id, "__kmpc_" #id, CALOR_LLVM_VERSION, n, is_wanted, handler, NULL)     \
  CALOR_OMP_EXPORT(kmpc_##id, "__kmpc_" #id, CALOR_LLVM_VERSION)
