/* Numbers and tells the messages of point-to-point calls. MPI matches a channel's messages in the
 * order in which their receives were posted, so a receive is numbered then, unless it has a
 * wildcard and learns its channel only at its end. */
#include "mpi-call.h"

static int field_of(const void *status, size_t offset)
{
  return *(const int *)((const char *)status + offset);
}

static CalorMpiSeries *channel_of(const CalorMpiRequest *request)
{
  return calor_mpi_channel(request->communicator, request->part.kind == CALOR_TRACE_MPI_SEND,
                           request->peer, request->tag);
}

/* A probe only looks at the next number. Returns the channel, or NULL. */
static CalorMpiSeries *number(CalorMpiRequest *request, bool takes_number)
{
  CalorMpiSeries *channel = channel_of(request);
  if (!channel)
    return NULL;

  request->part.ranks = calor_mpi_world_rank(request->communicator, request->peer);
  request->part.identity = (CalorWireMpiIdentity){ .communicator = request->communicator->id,
                                                   .sequence = channel->n_numbered,
                                                   .tag = request->tag };
  request->is_numbered = true;
  channel->n_numbered += takes_number;
  return channel;
}

void calor_mpi_start_message(CalorMpiCall *call, CalorMpiRequest *request)
{
  if (request->part.kind == CALOR_TRACE_MPI_SEND) {
    calor_mpi_add_part(call, &request->part, number(request, true));
    return;
  }
  request->is_active = true;
  request->is_numbered = false;
  if (request->peer != calor_mpi.abi.any_source && request->tag != calor_mpi.abi.any_tag)
    number(request, true);
}

/* Returns whether there was a message. */
static bool read_envelope(CalorMpiRequest *request, const void *status)
{
  request->peer = field_of(status, calor_mpi.abi.source_offset);
  request->tag = field_of(status, calor_mpi.abi.tag_offset);
  return request->peer >= 0 && request->peer < request->communicator->n_peers;
}

void calor_mpi_complete_receive(CalorMpiCall *call, CalorMpiRequest *request, const void *status)
{
  CalorMpiRequest receive = *request;
  int is_cancelled = 0;
  int64_t bytes = 0;

  if (!receive.lacks_status) {
    CALOR_MPI_ASK(Test_cancelled, status, &is_cancelled);
    CALOR_MPI_ASK(Get_elements_x, status, calor_mpi.abi.byte, &bytes);
    receive.part.bytes = bytes > 0 ? bytes : 0;
  }

  CalorMpiSeries *channel = receive.is_numbered ? channel_of(&receive) : NULL;
  if (is_cancelled) {
    if (channel)
      channel->n_numbered--;
    return;
  }
  if (!channel && !receive.lacks_status && read_envelope(&receive, status))
    channel = number(&receive, true);
  calor_mpi_add_part(call, &receive.part, channel);
}

/* Returns whether the call has such a side, and a peer on it. */
static bool read_side(const CalorMpiCall *call, CalorTraceKind kind, CalorMpiRequest *request)
{
  bool is_send = kind == CALOR_TRACE_MPI_SEND;
  char peer = is_send ? 'p' : 'P';

  if (!calor_mpi_has(call, peer) || calor_mpi_int(call, peer) == calor_mpi.abi.no_process)
    return false;
  *request = (CalorMpiRequest){
    .communicator = calor_mpi_call_communicator(call),
    .part = { kind, .is_counted = true },
    .peer = calor_mpi_int(call, peer),
    .tag = calor_mpi_int(call, is_send ? 'g' : 'G'),
    .is_persistent = call->form & CALOR_MPI_PERSISTENT,
  };
  return request->communicator != NULL;
}

static uint64_t bytes_of(const CalorMpiCall *call, char count, char type)
{
  return calor_mpi_bytes(calor_mpi_count(call, count), calor_mpi_argument(call, type));
}

static void finish_or_keep(CalorMpiCall *call, CalorMpiRequest *receive)
{
  if (calor_mpi_has(call, 'q'))
    calor_mpi_keep(call, receive);
  else
    calor_mpi_complete_receive(call, receive, calor_mpi_pointer(call, 's'));
}

void calor_mpi_after_transfer(CalorMpiCall *call)
{
  CalorMpiRequest request;

  if (read_side(call, CALOR_TRACE_MPI_SEND, &request)) {
    request.part.bytes = bytes_of(call, 'n', 't');
    if (request.is_persistent) {
      calor_mpi_keep(call, &request);
      return;
    }
    calor_mpi_start_message(call, &request);
  }
  if (!read_side(call, CALOR_TRACE_MPI_RECEIVE, &request)) {
    calor_mpi_keep_nothing(call);
    return;
  }

  /* MPICH leaves the status of an MPI_Isendrecv empty, so the buffer's size has to do. */
  request.lacks_status = calor_mpi_has(call, 'p') && calor_mpi_has(call, 'q');
  if (request.lacks_status)
    request.part.bytes =
        calor_mpi_has(call, 'N') ? bytes_of(call, 'N', 'T') : bytes_of(call, 'n', 't');
  if (!request.is_persistent)
    calor_mpi_start_message(call, &request);
  finish_or_keep(call, &request);
}

void calor_mpi_after_probe(CalorMpiCall *call)
{
  bool is_matching = calor_mpi_has(call, 'm');
  CalorMpiRequest request;

  if (!calor_mpi_has_found(call) || !read_side(call, CALOR_TRACE_MPI_RECEIVE, &request)
      || !read_envelope(&request, calor_mpi_pointer(call, 's')))
    return;

  CalorMpiSeries *channel = number(&request, is_matching);
  request.is_active = true;
  if (is_matching)
    calor_mpi_keep(call, &request);
  request.part.is_counted = false;
  if (!calor_mpi_has(call, 'f'))
    calor_mpi_add_part(call, &request.part, channel);
}

void calor_mpi_after_matched_receive(CalorMpiCall *call)
{
  CalorMpiRequest *matched = calor_mpi_find_matched(call);

  if (matched) {
    finish_or_keep(call, matched);
    calor_mpi_drop_matched(matched);
  } else {
    calor_mpi_keep_nothing(call);
  }
}
