/* Numbers and tells collectives, with the bytes of each rank's buffers. */
#include "mpi-call.h"
#include "trace-private.h"

/* How many blocks a buffer holds. */
typedef enum {
  NOTHING,
  ONE, /* at the root too, unless that is of the other group */
  ONE_AT_ROOT,
  ONE_BUT_AT_ROOT,
  PER_PEER,
  PER_PEER_AT_ROOT,
  PER_MEMBER,
  PER_NEIGHBOR,
} Blocks;

static const struct {
  Blocks sent, received;
  CalorWireMpiFlow flow;
} shapes[CALOR_MPI_N_ROLES] = {
  [CALOR_MPI_BARRIER] = { NOTHING, NOTHING, CALOR_WIRE_FLOW_ALL },
  [CALOR_MPI_BROADCAST] = { ONE_AT_ROOT, ONE_BUT_AT_ROOT, CALOR_WIRE_FLOW_FROM_ROOT },
  [CALOR_MPI_REDUCE] = { ONE, ONE_AT_ROOT, CALOR_WIRE_FLOW_TO_ROOT },
  [CALOR_MPI_REDUCE_ALL] = { ONE, ONE, CALOR_WIRE_FLOW_ALL },
  [CALOR_MPI_SCAN] = { ONE, ONE },
  [CALOR_MPI_REDUCE_SCATTER] = { PER_MEMBER, ONE, CALOR_WIRE_FLOW_ALL },
  [CALOR_MPI_GATHER] = { ONE, PER_PEER_AT_ROOT, CALOR_WIRE_FLOW_TO_ROOT },
  [CALOR_MPI_SCATTER] = { PER_PEER_AT_ROOT, ONE, CALOR_WIRE_FLOW_FROM_ROOT },
  [CALOR_MPI_GATHER_ALL] = { ONE, PER_PEER, CALOR_WIRE_FLOW_ALL },
  [CALOR_MPI_EXCHANGE] = { PER_PEER, PER_PEER, CALOR_WIRE_FLOW_ALL },
  [CALOR_MPI_GATHER_NEAR] = { ONE, PER_NEIGHBOR },
  [CALOR_MPI_EXCHANGE_NEAR] = { PER_NEIGHBOR, PER_NEIGHBOR },
};

/* The letters of the arguments that describe a buffer. */
typedef struct {
  char buffer, count, counts, type, types;
} Side;

static const Side sending = { 'b', 'n', 'v', 't', 'w' }, receiving = { 'B', 'N', 'V', 'T', 'W' };

static bool is_root(const CalorMpiCall *call, const CalorMpiCommunicator *communicator)
{
  return calor_mpi_has(call, 'r')
         && calor_mpi_int(call, 'r')
                == (communicator->is_inter ? calor_mpi.abi.own_root : communicator->rank);
}

static int count_neighbors(CalorMpiWord handle, int rank, bool is_sending)
{
  int topology = 0, n_in = 0, n_out = 0, is_weighted;

  CALOR_MPI_ASK(Topo_test, handle, &topology);
  if (topology == calor_mpi.abi.cartesian) {
    CALOR_MPI_ASK(Cartdim_get, handle, &n_in);
    return 2 * n_in;
  }
  if (topology == calor_mpi.abi.graph) {
    CALOR_MPI_ASK(Graph_neighbors_count, handle, rank, &n_in);
    return n_in;
  }
  CALOR_MPI_ASK(Dist_graph_neighbors_count, handle, &n_in, &n_out, &is_weighted);
  return is_sending ? n_out : n_in;
}

static int count_blocks(const CalorMpiCall *call, const CalorMpiCommunicator *communicator,
                        Blocks blocks, bool is_sending)
{
  bool is_in_root_group = calor_mpi_has(call, 'r') && calor_mpi_int(call, 'r') < 0;

  switch (blocks) {
  case ONE:
    return !is_in_root_group;
  case ONE_AT_ROOT:
    return is_root(call, communicator);
  case ONE_BUT_AT_ROOT:
    return !is_in_root_group && !is_root(call, communicator);
  case PER_PEER:
    return communicator->n_peers;
  case PER_PEER_AT_ROOT:
    return is_root(call, communicator) ? communicator->n_peers : 0;
  case PER_MEMBER:
    return communicator->size;
  case PER_NEIGHBOR:
    return count_neighbors(calor_mpi_argument(call, 'c'), communicator->rank, is_sending);
  default:
    return 0;
  }
}

/* Arguments that mean nothing on this rank may hold anything, and are never read. */
static uint64_t measure(const CalorMpiCall *call, const CalorMpiCommunicator *communicator,
                        Blocks blocks, bool is_sending)
{
  const Side *side = is_sending ? &sending : &receiving;
  int n_blocks = count_blocks(call, communicator, blocks, is_sending);
  if (n_blocks == 0)
    return 0;

  bool is_in_place = calor_mpi_has(call, side->buffer)
                     && calor_mpi_argument(call, side->buffer) == calor_mpi.abi.in_place;
  if (is_in_place || !(calor_mpi_has(call, side->count) || calor_mpi_has(call, side->counts)))
    side = is_sending ? &receiving : &sending;
  if (calor_mpi_has(call, side->count))
    return n_blocks
           * calor_mpi_bytes(calor_mpi_count(call, side->count),
                             calor_mpi_argument(call, side->type));

  const void *counts = calor_mpi_pointer(call, side->counts);
  int first = blocks == ONE ? communicator->rank : 0;
  uint64_t bytes = 0;
  int64_t total = 0;
  for (int i = first; i < first + n_blocks; i++) {
    int64_t count =
        call->form & CALOR_MPI_LARGE ? ((const int64_t *)counts)[i] : ((const int *)counts)[i];
    total += count;
    if (calor_mpi_has(call, side->types))
      bytes += calor_mpi_bytes(count, calor_mpi_handle_at(calor_mpi_pointer(call, side->types), i));
  }
  return calor_mpi_has(call, side->types)
             ? bytes
             : calor_mpi_bytes(total, calor_mpi_argument(call, side->type));
}

/* A rank that has nothing to give or to get need not be waited for. */
static CalorWireMpiFlow flow_of(const CalorMpiCall *call, const CalorMpiCommunicator *communicator,
                                const CalorMpiPart *part)
{
  bool may_be_empty = calor_mpi_has(call, 'v') || calor_mpi_has(call, 'V')
                      || (part->bytes + part->received_bytes == 0 && calor_mpi_has(call, 'n'));
  return may_be_empty || communicator->is_inter ? CALOR_WIRE_FLOW_SOME : shapes[call->role].flow;
}

static CalorMpiPart describe(const CalorMpiCall *call, CalorMpiCommunicator *communicator)
{
  CalorMpiPart part = {
    .kind = CALOR_TRACE_MPI_COLLECTIVE,
    .ranks = communicator->size + (communicator->is_inter ? communicator->n_peers : 0),
    .identity = { communicator->id, communicator->collectives.n_numbered++,
                  .root = CALOR_WIRE_NO_RANK },
    .bytes = measure(call, communicator, shapes[call->role].sent, true),
    .received_bytes = measure(call, communicator, shapes[call->role].received, false),
    .is_counted = true,
  };

  part.identity.flow = flow_of(call, communicator, &part);
  if (is_root(call, communicator))
    part.identity.root = calor_mpi_own_world_rank();
  else if (calor_mpi_has(call, 'r'))
    part.identity.root = calor_mpi_world_rank(communicator, calor_mpi_int(call, 'r'));
  return part;
}

void calor_mpi_start_collective(CalorMpiCall *call, CalorMpiRequest *request)
{
  request->part.identity.sequence += request->is_persistent;
  request->is_active = true;

  CalorMpiPart start = request->part;
  start.identity.flow = CALOR_WIRE_FLOW_STARTED;
  calor_mpi_add_part(call, &start, &request->communicator->collectives);
}

void calor_mpi_complete_collective(CalorMpiCall *call, const CalorMpiRequest *request)
{
  const CalorMpiPart end = { request->part.kind, request->part.ranks, request->part.identity };
  calor_mpi_add_part(call, &end, &request->communicator->collectives);
}

static void take_part(CalorMpiCall *call, CalorMpiCommunicator *communicator)
{
  if (!communicator)
    return;

  CalorMpiRequest request = { .communicator = communicator,
                              .part = describe(call, communicator),
                              .is_persistent = call->form & CALOR_MPI_PERSISTENT };
  CalorWireMpiIdentity *identity = &request.part.identity;
  if (!calor_mpi_has(call, 'q')) {
    calor_mpi_add_part(call, &request.part, &communicator->collectives);
    return;
  }
  /* Ranks may start persistent collectives in different orders, so each counts by itself. */
  if (request.is_persistent)
    identity->communicator = calor_hash_step(identity->communicator << 1, identity->sequence) >> 1;
  else
    calor_mpi_start_collective(call, &request);
  calor_mpi_keep(call, &request);
}

void calor_mpi_after_collective(CalorMpiCall *call)
{
  take_part(call, calor_mpi_call_communicator(call));
}

void calor_mpi_after_derive(CalorMpiCall *call)
{
  CalorMpiCommunicator *parent = calor_mpi_call_communicator(call);
  CalorMpiWord child = calor_mpi_output(call, 'C');

  if (parent && child != calor_mpi.abi.no_communicator)
    calor_mpi_communicator_derive(child, calor_mpi_has(call, 'q') ? parent->entry.key : child,
                                  parent, parent->collectives.n_numbered);
  take_part(call, parent);
}

void calor_mpi_after_found(CalorMpiCall *call)
{
  CalorMpiWord handle = calor_mpi_output(call, 'C');

  if (handle != calor_mpi.abi.no_communicator) {
    calor_mpi_communicator_forget(handle);
    take_part(call, calor_mpi_communicator(handle));
  }
}

void calor_mpi_after_finalize(CalorMpiCall *call)
{
  take_part(call, calor_mpi_communicator(calor_mpi.abi.world));
}
