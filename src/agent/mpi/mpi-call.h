/* One call of an MPI function, shared by the files that tell what each kind of call did.
 *
 * What comes after a call runs under the MPI lock, which is never held in the call itself. The
 * arguments are known to be valid only after a call has succeeded. */
#pragma once

#include "mpi-communicator.h"
#include "trace.h"

typedef enum {
  CALOR_MPI_TIMED,
  CALOR_MPI_INIT,
  CALOR_MPI_FINALIZE,
  CALOR_MPI_TRANSFER,
  CALOR_MPI_PROBE,
  CALOR_MPI_RECEIVE_MATCHED,
  CALOR_MPI_START,
  CALOR_MPI_COMPLETE,
  CALOR_MPI_FREE_REQUEST,
  CALOR_MPI_DERIVE, /* makes a communicator, together with all of its parent */
  CALOR_MPI_FOUND,  /* makes one in another way */
  CALOR_MPI_FREE_COMMUNICATOR,
  /* The rest are the shapes of collectives. */
  CALOR_MPI_BARRIER,
  CALOR_MPI_BROADCAST,
  CALOR_MPI_REDUCE,
  CALOR_MPI_REDUCE_ALL,
  CALOR_MPI_SCAN,
  CALOR_MPI_REDUCE_SCATTER,
  CALOR_MPI_GATHER,
  CALOR_MPI_SCATTER,
  CALOR_MPI_GATHER_ALL,
  CALOR_MPI_EXCHANGE,
  CALOR_MPI_GATHER_NEAR,
  CALOR_MPI_EXCHANGE_NEAR,
  CALOR_MPI_N_ROLES,
} CalorMpiRole;

/* A message or a collective. */
typedef struct {
  CalorTraceKind kind;
  int ranks; /* as in its key */
  CalorWireMpiIdentity identity;
  uint64_t bytes, received_bytes;
  uint64_t quiet_ns; /* since the last of its series */
  bool is_counted;   /* and not a probe, or the end of what was counted at its start */
} CalorMpiPart;

/* What a request, or a matched message, stands for. */
typedef struct {
  CalorMpiEntry entry;
  uint64_t serial;
  CalorMpiCommunicator *communicator; /* NULL for one with nothing to tell */
  CalorMpiPart part;
  int peer, tag; /* as they were given */
  bool is_persistent, is_active;
  bool is_numbered; /* a receive whose place in its series is known */
  bool lacks_status;
} CalorMpiRequest;

enum {
  CALOR_MPI_FEW_REQUESTS = 16,
};

typedef struct {
  CalorMpiFunction function;
  CalorMpiRole role;
  CalorMpiForm form;
  CalorMpiWord *arguments;
  const uint8_t *places; /* by letter, counted from 1 */
  uint32_t stack;
  uint64_t start_ns, end_ns;
  bool has_failed;
  uint64_t serial;       /* of the last request that was made before it */
  CalorMpiWord *handles; /* of its requests or its message, which it may overwrite */
  int n_handles, n_parts;
  CalorMpiPart *parts; /* room for one for each handle, or two */
} CalorMpiCall;

static inline bool calor_mpi_has(const CalorMpiCall *call, char letter)
{
  return call->places[(int)letter] != 0;
}

static inline CalorMpiWord calor_mpi_argument(const CalorMpiCall *call, char letter)
{
  return call->arguments[call->places[(int)letter] - 1];
}

static inline int calor_mpi_int(const CalorMpiCall *call, char letter)
{
  return (int)calor_mpi_argument(call, letter);
}

static inline void *calor_mpi_pointer(const CalorMpiCall *call, char letter)
{
  return (void *)calor_mpi_argument(call, letter);
}

static inline int64_t calor_mpi_count(const CalorMpiCall *call, char letter)
{
  return call->form & CALOR_MPI_LARGE ? (int64_t)calor_mpi_argument(call, letter)
                                      : calor_mpi_int(call, letter);
}

/* The handle that an argument points at. */
static inline CalorMpiWord calor_mpi_output(const CalorMpiCall *call, char letter)
{
  return calor_mpi_handle_at(calor_mpi_pointer(call, letter), 0);
}

static inline CalorMpiCommunicator *calor_mpi_call_communicator(const CalorMpiCall *call)
{
  return calor_mpi_communicator(calor_mpi_handle(calor_mpi_argument(call, 'c')));
}

/* Whether a call that may find nothing has found something. */
static inline bool calor_mpi_has_found(const CalorMpiCall *call)
{
  return !calor_mpi_has(call, 'f') || *(const int *)calor_mpi_pointer(call, 'f');
}

/* mpi-log.c */

void calor_mpi_add_part(CalorMpiCall *call, const CalorMpiPart *part, CalorMpiSeries *series);
/* Tells the call and its parts, with no lock. */
void calor_mpi_tell(const CalorMpiCall *call);

/* mpi-messages.c */

void calor_mpi_after_transfer(CalorMpiCall *call);
void calor_mpi_after_probe(CalorMpiCall *call);
void calor_mpi_after_matched_receive(CalorMpiCall *call);
void calor_mpi_start_message(CalorMpiCall *call, CalorMpiRequest *request);
void calor_mpi_complete_receive(CalorMpiCall *call, CalorMpiRequest *request, const void *status);

/* mpi-collectives.c */

void calor_mpi_after_collective(CalorMpiCall *call);
void calor_mpi_after_derive(CalorMpiCall *call);
void calor_mpi_after_found(CalorMpiCall *call);
void calor_mpi_after_finalize(CalorMpiCall *call);
void calor_mpi_start_collective(CalorMpiCall *call, CalorMpiRequest *request);
void calor_mpi_complete_collective(CalorMpiCall *call, const CalorMpiRequest *request);

/* mpi-requests.c */

/* Keeps a copy under the request that the call has made, or else under its matched message. */
void calor_mpi_keep(const CalorMpiCall *call, const CalorMpiRequest *request);
/* For a call that may have made a request with nothing to tell. */
void calor_mpi_keep_nothing(CalorMpiCall *call);
/* What was kept under the call's matched message, or NULL. */
CalorMpiRequest *calor_mpi_find_matched(const CalorMpiCall *call);
void calor_mpi_drop_matched(CalorMpiRequest *matched);
uint64_t calor_mpi_last_serial(void);
void calor_mpi_after_start(CalorMpiCall *call);
/* This one is also for a call that has failed. */
void calor_mpi_after_complete(CalorMpiCall *call);
void calor_mpi_after_free_request(CalorMpiCall *call);
