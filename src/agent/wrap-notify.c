/* Calls for which the C library starts threads itself, past the wrapper of pthread_create. Each of
 * them may cost the agent its handler, and some of the threads run functions of the program's. */
#include "agent.h"
#include "handler.h"
#include "io/io-hooks.h"
#include "next.h"
#include "thread-table.h"

typedef void (*NotifyFunc)(union sigval value);

/* Nothing tells when the last notification has run, so nothing is allocated for one: each distinct
 * function gets a stand-in for good. Threads of any further functions are not sampled. */
#define STAND_INS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
#define DECLARE_STAND_IN(index) static void stand_in_##index(union sigval value);
#define NAME_STAND_IN(index) stand_in_##index,
#define DEFINE_STAND_IN(index)                                                                     \
  static void stand_in_##index(union sigval value)                                                 \
  {                                                                                                \
    start_sampling();                                                                              \
    functions[index](value);                                                                       \
  }

STAND_INS(DECLARE_STAND_IN)
static const NotifyFunc stand_ins[] = { STAND_INS(NAME_STAND_IN) };
static _Atomic NotifyFunc functions[sizeof stand_ins / sizeof *stand_ins];

static void start_sampling(void)
{
  CalorAgentThread *thread = calor_threads_self() ? NULL : calor_threads_claim(NULL);
  if (thread)
    calor_threads_start(thread);
}

STAND_INS(DEFINE_STAND_IN)

static struct sigevent *with_stand_in(const struct sigevent *event, struct sigevent *copy)
{
  if (!event || event->sigev_notify != SIGEV_THREAD)
    return (struct sigevent *)event;

  *copy = *event;
  for (size_t i = 0; i < sizeof stand_ins / sizeof *stand_ins; i++) {
    NotifyFunc holder = NULL;
    if (atomic_compare_exchange_strong(&functions[i], &holder, event->sigev_notify_function)
        || holder == event->sigev_notify_function) {
      copy->sigev_notify_function = stand_ins[i];
      break;
    }
  }
  return copy;
}

static int keep_handler(int result)
{
  if (calor_agent_is_active())
    calor_handler_install();
  return result;
}

static int note_transfer(int result)
{
  if (calor_io_warn_of_interface)
    calor_io_warn_of_interface("POSIX AIO");
  return result;
}

CALOR_EXPORT int timer_create(clockid_t clock_id, struct sigevent *evp, timer_t *timerid)
{
  struct sigevent copy;
  return keep_handler(CALOR_NEXT(timer_create)(clock_id, with_stand_in(evp, &copy), timerid));
}

CALOR_EXPORT int mq_notify(mqd_t mqdes, const struct sigevent *notification)
{
  struct sigevent copy;
  return keep_handler(CALOR_NEXT(mq_notify)(mqdes, with_stand_in(notification, &copy)));
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_TRANSFER(name, Request)                                                             \
  CALOR_EXPORT int name(Request *aiocbp)                                                           \
  {                                                                                                \
    return keep_handler(note_transfer(CALOR_NEXT(name)(aiocbp)));                                  \
  }

#define DEFINE_SYNC(name, Request)                                                                 \
  CALOR_EXPORT int name(int operation, Request *aiocbp)                                            \
  {                                                                                                \
    return keep_handler(CALOR_NEXT(name)(operation, aiocbp));                                      \
  }

#define DEFINE_LIST(name, Element, note)                                                           \
  CALOR_EXPORT int name(int mode, Element list[], int nent, struct sigevent *sig)                  \
  {                                                                                                \
    struct sigevent copy;                                                                          \
    return keep_handler(note(CALOR_NEXT(name)(mode, list, nent, with_stand_in(sig, &copy))));      \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_TRANSFER(aio_read, struct aiocb)
DEFINE_TRANSFER(aio_read64, struct aiocb64)
DEFINE_TRANSFER(aio_write, struct aiocb)
DEFINE_TRANSFER(aio_write64, struct aiocb64)
DEFINE_SYNC(aio_fsync, struct aiocb)
DEFINE_SYNC(aio_fsync64, struct aiocb64)
DEFINE_LIST(lio_listio, struct aiocb *const, note_transfer)
DEFINE_LIST(lio_listio64, struct aiocb64 *const, note_transfer)
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
DEFINE_LIST(getaddrinfo_a, struct gaicb *, )
