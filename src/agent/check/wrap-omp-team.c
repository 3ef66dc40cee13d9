/* The regions and barriers of libgomp, and the work-sharing constructs of both runtimes. */
#include "omp-wrap.h"

typedef struct {
  void *reductions; /* libgomp looks for them in the first word of a region's data */
  void (*body)(void *data);
  void *data;
  uint64_t team;
  const CalorCheckLink *fork_frame;
  pthread_t master;
} Region;

static unsigned find_team_size(const Region *region)
{
  static CalorOmpEntry entry = { "omp_get_num_threads", "OMP_1.0" };

  return ((int (*)(void))calor_omp_function(calor_omp_bind(&entry, (uintptr_t)region->body)))();
}

/* The master stays in the region until all have come, so its frame outlasts this. */
static void run_body(void *data)
{
  const Region *region = data;
  CalorOrderTask task = calor_order_enter_team(region->team, find_team_size(region));
  CalorOrderTask *outer = calor_order_switch(&task);

  calor_omp_body = (uintptr_t)region->body;
  region->body(region->data);
  calor_order_reach_barrier(&task, region->master == pthread_self() ? region->fork_frame : NULL);
  calor_order_switch(outer);
}

CALOR_INLINE intptr_t run_region_with(const CalorOmpRequest *request, void *reductions)
{
  intptr_t *arguments = request->arguments;
  CalorOrderPlace place = calor_order_save_place();
  Region region = { reductions, (void *)arguments[0], (void *)arguments[1],
                    .fork_frame = CALOR_FRAME(), .master = pthread_self() };

  region.team = calor_order_fork();
  arguments[0] = (intptr_t)run_body;
  arguments[1] = (intptr_t)&region;
  intptr_t result = calor_forward(request);
  calor_order_join(region.team);
  calor_order_restore_place(&place);
  return result;
}

CALOR_INLINE intptr_t run_region(const CalorOmpRequest *request)
{
  return run_region_with(request, NULL);
}

CALOR_INLINE intptr_t run_reductions(const CalorOmpRequest *request)
{
  return run_region_with(request, *(void **)request->arguments[1]);
}

static void run_alone(void (*body)(void *), void *data)
{
  body(data);
}

#define WRAP_LOOP_REGION(kind, version, n)                                                         \
  CALOR_WRAP_GNU(parallel_loop_##kind, version, n, run_region)

CALOR_GOMP_WRAP_OR(parallel, 4.0, 4, calor_is_checked_gnu, run_region, run_alone);
CALOR_WRAP_GNU(parallel_reductions, 5.0, 4, run_reductions);
CALOR_WRAP_GNU(parallel_sections, 4.0, 5, run_region);
WRAP_LOOP_REGION(static, 4.0, 8);
WRAP_LOOP_REGION(dynamic, 4.0, 8);
WRAP_LOOP_REGION(guided, 4.0, 8);
WRAP_LOOP_REGION(runtime, 4.0, 7);
WRAP_LOOP_REGION(nonmonotonic_dynamic, 4.5, 8);
WRAP_LOOP_REGION(nonmonotonic_guided, 4.5, 8);
WRAP_LOOP_REGION(nonmonotonic_runtime, 5.0, 7);
WRAP_LOOP_REGION(maybe_nonmonotonic_runtime, 5.0, 7);

CALOR_INLINE intptr_t pass_barrier(const CalorOmpRequest *request)
{
  CalorOrderTask *task = calor_order_current();

  calor_order_reach_barrier(task, CALOR_FRAME());
  intptr_t result = calor_forward(request);
  calor_order_pass_barrier(task);
  return result;
}

CALOR_GOMP_WRAP_OR(barrier, 1.0, 1, calor_is_checked_gnu, pass_barrier, calor_omp_do_nothing);
CALOR_WRAP_GNU(barrier_cancel, 4.0, 1, pass_barrier);
CALOR_WRAP_GNU(loop_end, 1.0, 1, pass_barrier);
CALOR_WRAP_GNU(loop_end_cancel, 4.0, 1, pass_barrier);
CALOR_WRAP_GNU(sections_end, 1.0, 1, pass_barrier);
CALOR_WRAP_GNU(sections_end_cancel, 4.0, 1, pass_barrier);
CALOR_WRAP_GNU(workshare_task_reduction_unregister, 5.0, 1, pass_barrier);
CALOR_GOMP_WRAP_RECENT(barrier_ext, calor_is_checked_gnu, pass_barrier);
CALOR_GOMP_WRAP_RECENT(barrier_cancel_ext, calor_is_checked_gnu, pass_barrier);

CALOR_INLINE intptr_t send_then_call(const CalorOmpRequest *request, CalorOrderChannel channel)
{
  calor_order_send(channel);
  return calor_forward(request);
}

CALOR_INLINE intptr_t call_then_receive(const CalorOmpRequest *request, CalorOrderChannel channel)
{
  intptr_t result = calor_forward(request);

  calor_order_receive(channel);
  return result;
}

#define SEND_COPY(...) send_then_call(__VA_ARGS__, CALOR_ORDER_COPY)
#define RECEIVE_COPY(...) call_then_receive(__VA_ARGS__, CALOR_ORDER_COPY)
#define SEND_ITERATION(...) send_then_call(__VA_ARGS__, CALOR_ORDER_ITERATION)
#define RECEIVE_ITERATION(...) call_then_receive(__VA_ARGS__, CALOR_ORDER_ITERATION)

CALOR_WRAP_GNU(single_copy_start, 1.0, 1, RECEIVE_COPY);
CALOR_WRAP_GNU(single_copy_end, 1.0, 1, SEND_COPY);
CALOR_WRAP_GNU(ordered_start, 1.0, 1, RECEIVE_ITERATION);
CALOR_WRAP_GNU(ordered_end, 1.0, 1, SEND_ITERATION);
/* A wait has an argument for each loop of its nest. */
CALOR_WRAP_GNU(doacross_wait, 4.5, 11, RECEIVE_ITERATION);
CALOR_WRAP_GNU(doacross_ull_wait, 4.5, 11, RECEIVE_ITERATION);
CALOR_WRAP_GNU(doacross_post, 4.5, 1, SEND_ITERATION);
CALOR_WRAP_GNU(doacross_ull_post, 4.5, 1, SEND_ITERATION);

CALOR_WRAP_LLVM(ordered, 2, RECEIVE_ITERATION);
CALOR_WRAP_LLVM(end_ordered, 2, SEND_ITERATION);
CALOR_WRAP_LLVM(doacross_wait, 3, RECEIVE_ITERATION);
CALOR_WRAP_LLVM(doacross_post, 3, SEND_ITERATION);

CALOR_INLINE intptr_t take_work(const CalorOmpRequest *request)
{
  intptr_t result = calor_omp_forward(request);

  if ((uint8_t)result)
    calor_order_share_work(request->call.site.return_address);
  return result;
}

#define WRAP_CHUNKS(kind, version, ull_version, n, ull_n)                                          \
  CALOR_WRAP_GNU(loop_##kind##_start, version, n, take_work);                                      \
  CALOR_WRAP_GNU(loop_##kind##_next, version, 2, take_work);                                       \
  CALOR_WRAP_GNU(loop_ull_##kind##_start, ull_version, ull_n, take_work);                          \
  CALOR_WRAP_GNU(loop_ull_##kind##_next, ull_version, 2, take_work)

WRAP_CHUNKS(dynamic, 1.0, 2.0, 6, 7);
WRAP_CHUNKS(guided, 1.0, 2.0, 6, 7);
WRAP_CHUNKS(runtime, 1.0, 2.0, 5, 6);
WRAP_CHUNKS(nonmonotonic_dynamic, 4.5, 4.5, 6, 7);
WRAP_CHUNKS(nonmonotonic_guided, 4.5, 4.5, 6, 7);
WRAP_CHUNKS(nonmonotonic_runtime, 5.0, 5.0, 5, 6);
WRAP_CHUNKS(maybe_nonmonotonic_runtime, 5.0, 5.0, 5, 6);
CALOR_WRAP_GNU(sections_start, 1.0, 1, take_work);
CALOR_WRAP_GNU(sections_next, 1.0, 1, take_work);

CALOR_WRAP_LLVM(dispatch_next_4, 6, take_work);
CALOR_WRAP_LLVM(dispatch_next_4u, 6, take_work);
CALOR_WRAP_LLVM(dispatch_next_8, 6, take_work);
CALOR_WRAP_LLVM(dispatch_next_8u, 6, take_work);
