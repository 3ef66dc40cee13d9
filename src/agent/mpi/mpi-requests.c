/* Follows requests from the call that makes them to the one that completes them.
 *
 * Once a call has freed a request, another thread may get its handle before this one is back here.
 * So a handle can have several entries, and a call means the last that was made before it began. */
#include "mpi-call.h"

#include <stdatomic.h>
#include <stdlib.h>

static CalorMpiTable requests, matched_messages;
static _Atomic uint64_t last_serial;

uint64_t calor_mpi_last_serial(void)
{
  return atomic_load_explicit(&last_serial, memory_order_relaxed);
}

void calor_mpi_keep(const CalorMpiCall *call, const CalorMpiRequest *request)
{
  bool is_request = calor_mpi_has(call, 'q');
  CalorMpiRequest *kept = calor_mpi_allocate(sizeof *kept);
  if (!kept)
    return;

  *kept = *request;
  kept->serial = calor_mpi_last_serial() + 1;
  atomic_store_explicit(&last_serial, kept->serial, memory_order_relaxed);
  if (kept->communicator)
    calor_mpi_communicator_hold(kept->communicator);
  calor_mpi_table_add(is_request ? &requests : &matched_messages, &kept->entry,
                      calor_mpi_output(call, is_request ? 'q' : 'm'));
}

void calor_mpi_keep_nothing(CalorMpiCall *call)
{
  if (calor_mpi_has(call, 'q') && calor_mpi_table_find(&requests, calor_mpi_output(call, 'q')))
    calor_mpi_keep(call, &(CalorMpiRequest){ .is_persistent = call->form & CALOR_MPI_PERSISTENT });
}

static CalorMpiRequest *find(CalorMpiTable *table, const CalorMpiCall *call, int index)
{
  CalorMpiRequest *found = NULL;

  for (CalorMpiRequest *each = calor_mpi_table_find(table, call->handles[index]); each;
       each = calor_mpi_table_next(&each->entry))
    if (each->serial <= call->serial && (!found || each->serial > found->serial))
      found = each;
  return found;
}

static void drop(CalorMpiTable *table, CalorMpiRequest *request)
{
  calor_mpi_table_remove(table, &request->entry);
  if (request->communicator)
    calor_mpi_communicator_release(request->communicator);
  free(request);
}

CalorMpiRequest *calor_mpi_find_matched(const CalorMpiCall *call)
{
  return find(&matched_messages, call, 0);
}

void calor_mpi_drop_matched(CalorMpiRequest *matched)
{
  drop(&matched_messages, matched);
}

void calor_mpi_after_start(CalorMpiCall *call)
{
  for (int i = 0; i < call->n_handles; i++) {
    CalorMpiRequest *request = find(&requests, call, i);
    if (!request || !request->communicator)
      continue;
    if (request->part.kind == CALOR_TRACE_MPI_COLLECTIVE)
      calor_mpi_start_collective(call, request);
    else
      calor_mpi_start_message(call, request);
  }
}

static void complete(CalorMpiCall *call, int index, const void *status)
{
  CalorMpiRequest *request =
      index >= 0 && index < call->n_handles ? find(&requests, call, index) : NULL;
  if (!request)
    return;

  if (request->is_active && request->part.kind == CALOR_TRACE_MPI_COLLECTIVE)
    calor_mpi_complete_collective(call, request);
  else if (request->is_active)
    calor_mpi_complete_receive(call, request, status);
  request->is_active = false;
  if (!request->is_persistent)
    drop(&requests, request);
}

void calor_mpi_after_free_request(CalorMpiCall *call)
{
  for (int i = 0; i < call->n_handles; i++) {
    bool is_freed = calor_mpi_handle_at(calor_mpi_pointer(call, 'q'), i) != call->handles[i];
    CalorMpiRequest *request = is_freed ? find(&requests, call, i) : NULL;
    if (request)
      drop(&requests, request);
  }
}

void calor_mpi_after_complete(CalorMpiCall *call)
{
  if (call->has_failed) {
    calor_mpi_after_free_request(call);
    return;
  }
  if (!calor_mpi_has_found(call))
    return;

  const char *statuses = calor_mpi_pointer(call, calor_mpi_has(call, 'S') ? 'S' : 's');
  const int *indices = calor_mpi_has(call, 'i') ? calor_mpi_pointer(call, 'i') : NULL;
  int n_done = indices ? 1 : call->n_handles;
  if (calor_mpi_has(call, 'o'))
    n_done = *(const int *)calor_mpi_pointer(call, 'o');
  for (int i = 0; i < n_done; i++)
    complete(call, indices ? indices[i] : i, statuses + i * calor_mpi.abi.status_size);
}
