/* calor.h: tells the Calor profiler of a program's tasks and frames, and pauses it.
 *
 *   calor_pause();                      Stops collecting, in all threads and processes,
 *   calor_resume();                     until this.
 *   calor_task_begin("solve");          A task of the calling thread. Tasks nest.
 *   calor_task_end();
 *   calor_frame_begin("time step");     A frame of the whole process, in a domain of this name.
 *   calor_frame_end("time step");
 *   calor_scoped_task task("solve");    In C++, a task that ends with its scope.
 *
 * They do nothing outside Calor. A name is copied, so it may be built at run time. This file is all
 * that is needed, in C89 or later and in any C++; there is nothing to link. With CALOR_DISABLE
 * defined, no code is left of the calls.
 *
 * SPDX-License-Identifier: MIT
 *
 * Copyright (c) the Calor contributors
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
 * associated documentation files (the "Software"), to deal in the Software without restriction,
 * including without limitation the rights to use, copy, modify, merge, publish, distribute,
 * sublicense, and/or sell copies of the Software, and to permit persons to whom the Software is
 * furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in all copies or
 * substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT
 * NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
 * NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM,
 * DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
 * OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE. */
#ifndef CALOR_H
#define CALOR_H

#if defined(CALOR_DISABLE) || !defined(__linux__) || !defined(__GNUC__)

#define calor_pause() ((void)0)
#define calor_resume() ((void)0)
#define calor_task_begin(name) ((void)(name))
#define calor_task_end() ((void)0)
#define calor_frame_begin(domain) ((void)(domain))
#define calor_frame_end(domain) ((void)(domain))

#else

#include <stdlib.h>

struct calor_interface_ {
  void (*pause_run)(void), (*resume_run)(void);
  void (*begin_task)(const char *, size_t), (*end_task)(void);
  void (*begin_frame)(const char *, size_t), (*end_frame)(const char *, size_t);
};

static __inline__ void calor_skip_(void)
{
}

static __inline__ void calor_skip_named_(const char *calor_name_, size_t calor_size_)
{
  (void)calor_name_;
  (void)calor_size_;
}

/* Calor's agent stands before getenv(), and answers by writing behind the name, which no variable
 * can do. A weak symbol would stay 0 in a program that is not position-independent, and dlsym()
 * needs -ldl before glibc 2.34. */
static __inline__ const struct calor_interface_ *calor_find_(void)
{
  static const struct calor_interface_ calor_idle_ = { calor_skip_,       calor_skip_,
                                                       calor_skip_named_, calor_skip_,
                                                       calor_skip_named_, calor_skip_named_ };
  static struct {
    char name[16];
    const struct calor_interface_ *answer;
  } calor_request_ = { "calor.h=1", NULL };

  if (!__atomic_load_n(&calor_request_.answer, __ATOMIC_ACQUIRE)) {
    /* A compiler knows that getenv() writes nothing. */
    char *(*volatile calor_ask_)(const char *) = getenv;
    (void)calor_ask_(calor_request_.name);
    if (!__atomic_load_n(&calor_request_.answer, __ATOMIC_ACQUIRE))
      __atomic_store_n(&calor_request_.answer, &calor_idle_, __ATOMIC_RELEASE);
  }
  return __atomic_load_n(&calor_request_.answer, __ATOMIC_ACQUIRE);
}

/* Macros, so that a task's stack ends in the line that began it. */
#define calor_pause() (calor_find_()->pause_run())
#define calor_resume() (calor_find_()->resume_run())
#define calor_task_begin(name) (calor_find_()->begin_task((name), ~0UL))
#define calor_task_end() (calor_find_()->end_task())
#define calor_frame_begin(domain) (calor_find_()->begin_frame((domain), ~0UL))
#define calor_frame_end(domain) (calor_find_()->end_frame((domain), ~0UL))

#endif

#ifdef __cplusplus
class calor_scoped_task
{
public:
  explicit calor_scoped_task(const char *name)
  {
    calor_task_begin(name);
  }
  ~calor_scoped_task()
  {
    calor_task_end();
  }

private:
  calor_scoped_task(const calor_scoped_task &);
  calor_scoped_task &operator=(const calor_scoped_task &);
};
#endif

#endif
