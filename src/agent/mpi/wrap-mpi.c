/* The wrappers of MPI's functions, which serve every language: a Fortran binding calls the C
 * function. They differ only in their row of wire-mpi-functions.h. */
#include "mpi-call.h"
#include "trace-private.h"

#include <stdlib.h>

#define ROW(name, role, arguments, form) { arguments, CALOR_MPI_##role, form },
static const struct {
  char arguments[CALOR_MPI_MAX_ARGUMENTS + 1];
  uint8_t role, form;
} rows[] = { CALOR_MPI_FUNCTIONS(ROW) };

static void after_init(CalorMpiCall *call)
{
  calor_mpi_enter_world();
}

static const struct {
  void (*after)(CalorMpiCall *call); /* NULL for a collective */
  char input;                        /* the letter of the handles that it takes */
} roles[CALOR_MPI_N_ROLES] = {
  [CALOR_MPI_TIMED] = { calor_mpi_keep_nothing },
  [CALOR_MPI_INIT] = { after_init },
  [CALOR_MPI_FINALIZE] = { calor_mpi_after_finalize },
  [CALOR_MPI_TRANSFER] = { calor_mpi_after_transfer },
  [CALOR_MPI_PROBE] = { calor_mpi_after_probe },
  [CALOR_MPI_RECEIVE_MATCHED] = { calor_mpi_after_matched_receive, 'm' },
  [CALOR_MPI_START] = { calor_mpi_after_start, 'q' },
  [CALOR_MPI_COMPLETE] = { calor_mpi_after_complete, 'q' },
  [CALOR_MPI_FREE_REQUEST] = { calor_mpi_after_free_request, 'q' },
  [CALOR_MPI_DERIVE] = { calor_mpi_after_derive },
  [CALOR_MPI_FOUND] = { calor_mpi_after_found },
  [CALOR_MPI_FREE_COMMUNICATOR] = { calor_mpi_keep_nothing },
};

/* What most calls need, on the stack. */
typedef struct {
  CalorMpiPart parts[CALOR_MPI_FEW_REQUESTS];
  CalorMpiWord handles[CALOR_MPI_FEW_REQUESTS];
  char statuses[CALOR_MPI_FEW_REQUESTS][CALOR_MPI_MAX_STATUS_SIZE];
  void *allocated;
} Room;

static atomic_bool is_locked;
static __thread CalorCallSite outer_site;

static void lock(void)
{
  while (atomic_exchange_explicit(&is_locked, true, memory_order_acquire))
    calor_syscall(SYS_sched_yield);
}

static void unlock(void)
{
  atomic_store_explicit(&is_locked, false, memory_order_release);
}

static const uint8_t *places_of(CalorMpiFunction function)
{
  static uint8_t places[CALOR_N_MPI_FUNCTIONS]['z' + 1];
  static atomic_bool is_known[CALOR_N_MPI_FUNCTIONS];

  if (!atomic_load_explicit(&is_known[function], memory_order_acquire)) {
    for (int i = 0; rows[function].arguments[i]; i++)
      places[function][(int)rows[function].arguments[i]] = i + 1;
    is_known[function] = true;
  }
  return places[function];
}

/* An error handler can leave a call by an exception or a jump. Its frame is then gone. */
static bool is_inner(CalorCallSite site)
{
  if (site.return_address >= calor_mpi.runtime_start && site.return_address < calor_mpi.runtime_end)
    return true;
  return site.stack_pointer < outer_site.stack_pointer
         && *(const uintptr_t *)(outer_site.stack_pointer - CALOR_RETURN_ADDRESS_DEPTH)
                == outer_site.return_address;
}

/* Notes the handles, and asks for the statuses that the program ignores. Returns whether the call
 * can be followed. */
static bool prepare(CalorMpiCall *call, Room *room)
{
  char input = roles[call->role].input, status = calor_mpi_has(call, 'S') ? 'S' : 's';
  const void *handles = input ? calor_mpi_pointer(call, input) : NULL;
  int n_handles = calor_mpi_has(call, 'k') ? calor_mpi_int(call, 'k') : input != 0;
  void *statuses = room->statuses;

  if (n_handles < 0 || (n_handles > 0 && !handles))
    return false;
  if (n_handles > CALOR_MPI_FEW_REQUESTS) {
    call->parts = room->allocated =
        malloc(n_handles * (sizeof *room->parts + sizeof *room->handles + sizeof *room->statuses));
    if (!call->parts)
      return false;
    call->handles = (CalorMpiWord *)(call->parts + n_handles);
    statuses = call->handles + n_handles;
  }
  for (; call->n_handles < n_handles; call->n_handles++)
    call->handles[call->n_handles] = calor_mpi_handle_at(handles, call->n_handles);
  if (calor_mpi_has(call, status)
      && calor_mpi_argument(call, status) == calor_mpi.abi.ignored_status)
    call->arguments[call->places[(int)status] - 1] = (CalorMpiWord)statuses;

  /* Afterwards another thread may have the handle. */
  if (call->role == CALOR_MPI_FREE_COMMUNICATOR && calor_mpi_pointer(call, 'C')) {
    lock();
    calor_mpi_communicator_forget(calor_mpi_output(call, 'C'));
    unlock();
  }
  return true;
}

/* A message that was too long for its buffer has still been received. */
static bool has_failed(const CalorMpiCall *call, int result)
{
  int class = 0;

  if (result != 0 && calor_mpi_has(call, 's'))
    CALOR_MPI_ASK(Error_class, result, &class);
  return result != 0 && class != calor_mpi.abi.truncation_error;
}

static void follow(CalorMpiCall *call, int result)
{
  void (*after)(CalorMpiCall *) = roles[call->role].after;

  call->has_failed = has_failed(call, result);
  if ((call->has_failed && call->role != CALOR_MPI_COMPLETE)
      || (call->role == CALOR_MPI_TIMED && !calor_mpi_has(call, 'q')))
    return;
  lock();
  (after ? after : calor_mpi_after_collective)(call);
  unlock();
}

static inline int pass_on(CalorMpiFunction function, const CalorMpiWord *a)
{
  return calor_mpi.functions[function](a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9],
                                       a[10], a[11], a[12]);
}

__attribute__((noinline)) static int trace(CalorMpiFunction function, CalorMpiWord *arguments,
                                           CalorCallSite site)
{
  if (!calor_trace_wants(CALOR_TRACE_MPI) || !calor_trace_is_running() || is_inner(site))
    return pass_on(function, arguments);

  Room room;
  CalorMpiCall call = {
    .function = function,
    .role = rows[function].role,
    .form = rows[function].form,
    .arguments = arguments,
    .places = places_of(function),
    .stack = calor_trace_stack((const void *)calor_mpi.functions[function], site),
    .serial = calor_mpi_last_serial(),
    .handles = room.handles,
    .parts = room.parts,
  };
  outer_site = site;
  room.allocated = NULL;
  bool is_followed = prepare(&call, &room);

  call.start_ns = calor_trace_now() & ~CALOR_TIME_FLAG;
  calor_trace_begin_call((CalorTraceKey){ CALOR_TRACE_MPI_CALL, call.stack, .function = function },
                         call.start_ns);
  int result = pass_on(function, arguments);
  call.end_ns = calor_trace_now();

  if (is_followed)
    follow(&call, result);
  calor_mpi_tell(&call);
  if (room.allocated)
    free(room.allocated);
  outer_site.stack_pointer = 0;
  return result;
}

/* Each has its function's name, which is what a sample in the agent's own work shows. */
#define DEFINE_WRAPPER(name, role, arguments, form)                                                \
  static int MPI_##name(CALOR_MPI_PARAMETERS)                                                      \
  {                                                                                                \
    CalorMpiWord words[] = { a, b, c, d, e, f, g, h, i, j, k, l, m };                              \
    return trace(CALOR_MPI_FUNCTION_##name, words, CALOR_CALL_SITE());                             \
  }
CALOR_MPI_FUNCTIONS(DEFINE_WRAPPER)

#define WRAPPER(name, role, arguments, form) MPI_##name,
CalorMpiFunc *const calor_mpi_wrappers[] = { CALOR_MPI_FUNCTIONS(WRAPPER) };
