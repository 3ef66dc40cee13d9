/* The tasks of libgomp. A header goes in front of each task's data, and libgomp copies both. */
#include "omp-wrap.h"

#include <alloca.h>

/* The arguments that GOMP_task and GOMP_taskloop share, and those that they do not. */
enum {
  FUNCTION,
  DATA,
  COPIER,
  SIZE,
  ALIGNMENT,
  LOOP_FLAGS = 5,
  TASK_FLAGS = 6,
  TASK_DEPENDENCES,
};

enum {
  HAS_DEPENDENCES = 1 << 3,
  HAS_NO_GROUP = 1 << 11,
  HAS_REDUCTIONS = 1 << 12,
  IS_DETACHED = 1 << 13,
  DEPEND_IN = 1,
};

typedef struct {
  /* Where libgomp puts a loop's bounds or a task's event, and looks for a loop's reductions. */
  uintptr_t words[3];
  unsigned n_written_words;
  size_t data_offset;
  void (*function)(void *data);
  void (*copier)(void *to, void *from);
  void *original;
  CalorOrderTask task;
  CalorDependence dependences[];
} Header;

static size_t count_dependences(const uintptr_t *list)
{
  return list[0] ? list[0] : list[1];
}

/* The old form has two counts: all, and writers. The new one has 0 and four: all, writers,
 * exclusive ones and readers; what is left points at an address and a kind. */
static CalorDependence read_dependence(const uintptr_t *list, size_t index)
{
  if (list[0])
    return (CalorDependence){ list[2 + index], index < list[1] };
  if (index < list[2] + list[3] + list[4])
    return (CalorDependence){ list[5 + index], index < list[2] + list[3] };

  const uintptr_t *object = (const uintptr_t *)list[5 + index];
  return (CalorDependence){ object[0], object[1] != DEPEND_IN };
}

/* No memcpy, which a sanitizer would take for the program's. */
static void copy_bytes(void *to, const void *from, size_t size)
{
  typedef uint64_t __attribute__((aligned(1), may_alias)) Word;
  size_t done = 0;

  for (; done + sizeof(Word) <= size; done += sizeof(Word))
    *(volatile Word *)((char *)to + done) = *(const Word *)((const char *)from + done);
  for (; done < size; done++)
    ((volatile char *)to)[done] = ((const char *)from)[done];
}

static void run_task(void *data)
{
  Header *header = data;
  CalorOrderTask task = header->task;
  CalorOrderPlace place = calor_order_save_place();
  CalorOrderTask *outer = calor_order_switch(&task);

  task.dependences = header->dependences;
  calor_order_begin_task(&task);
  calor_order_share_work((uintptr_t)header->function);
  copy_bytes((char *)data + header->data_offset, data, header->n_written_words * sizeof(uintptr_t));
  calor_omp_body = (uintptr_t)header->function;
  header->function((char *)data + header->data_offset);
  calor_order_end_task(&task);
  calor_order_switch(outer);
  calor_order_restore_place(&place);
}

static void copy_task(void *to, void *from)
{
  const Header *header = from;

  copy_bytes(to, header, header->data_offset);
  /* The event of a detached task. */
  if (header->n_written_words == 1)
    *(uintptr_t *)header->original = header->words[0];
  header->copier((char *)to + header->data_offset, header->original);
  calor_order_submit_task(&header->task);
}

CALOR_INLINE void submit(const CalorOmpRequest *request, const uintptr_t *list,
                         unsigned n_written_words, bool has_reductions)
{
  intptr_t *arguments = request->arguments;
  size_t n_dependences = list ? count_dependences(list) : 0;
  size_t alignment = (size_t)arguments[ALIGNMENT] > _Alignof(Header) ? (size_t)arguments[ALIGNMENT]
                                                                     : _Alignof(Header);
  size_t offset =
      (sizeof(Header) + n_dependences * sizeof(CalorDependence) + alignment - 1) & -alignment;
  size_t copied_size = arguments[COPIER] ? 0 : arguments[SIZE];
  char *room = alloca(offset + copied_size + alignment);
  Header *header = (Header *)(room + (-(uintptr_t)room & (alignment - 1)));

  *header = (Header){ .n_written_words = arguments[DATA] ? n_written_words : 0,
                      .data_offset = offset,
                      .function = (void *)arguments[FUNCTION],
                      .copier = (void *)arguments[COPIER],
                      .original = (void *)arguments[DATA],
                      .task = calor_order_create_task(calor_order_current()) };
  header->task.n_dependences = n_dependences;
  for (size_t i = 0; i < n_dependences; i++)
    header->dependences[i] = read_dependence(list, i);
  if (has_reductions)
    header->words[2] = ((const uintptr_t *)header->original)[2];
  copy_bytes((char *)header + offset, header->original, copied_size);

  arguments[FUNCTION] = (intptr_t)run_task;
  arguments[DATA] = (intptr_t)header;
  arguments[COPIER] = header->copier ? (intptr_t)copy_task : 0;
  arguments[SIZE] += (intptr_t)offset;
  arguments[ALIGNMENT] = (intptr_t)alignment;
  calor_order_submit_task(&header->task);
  calor_forward(request);
}

CALOR_INLINE intptr_t create_task(const CalorOmpRequest *request)
{
  unsigned flags = request->arguments[TASK_FLAGS];

  submit(request, flags & HAS_DEPENDENCES ? (void *)request->arguments[TASK_DEPENDENCES] : NULL,
         flags & IS_DETACHED ? 1 : 0, false);
  return 0;
}

CALOR_INLINE intptr_t create_loop(const CalorOmpRequest *request)
{
  unsigned flags = request->arguments[LOOP_FLAGS];

  if (!(flags & HAS_NO_GROUP))
    calor_order_open_group(calor_order_current());
  submit(request, NULL, 2, flags & HAS_REDUCTIONS);
  if (!(flags & HAS_NO_GROUP))
    calor_order_close_group(calor_order_current());
  return 0;
}

CALOR_INLINE intptr_t await_children(const CalorOmpRequest *request)
{
  calor_forward(request);
  calor_order_await_children(calor_order_current());
  return 0;
}

CALOR_INLINE intptr_t await_dependences(const CalorOmpRequest *request)
{
  const uintptr_t *list = (const uintptr_t *)request->arguments[0];

  calor_forward(request);
  for (size_t i = 0; i < count_dependences(list); i++)
    calor_order_await_dependence(calor_order_current()->id, read_dependence(list, i));
  return 0;
}

CALOR_INLINE intptr_t open_group(const CalorOmpRequest *request)
{
  calor_order_open_group(calor_order_current());
  return calor_forward(request);
}

CALOR_INLINE intptr_t close_group(const CalorOmpRequest *request)
{
  calor_forward(request);
  calor_order_close_group(calor_order_current());
  return 0;
}

CALOR_WRAP_GNU(task, 2.0, 10, create_task);
CALOR_WRAP_GNU(taskloop, 4.5, 11, create_loop);
CALOR_WRAP_GNU(taskloop_ull, 4.5, 11, create_loop);
CALOR_WRAP_GNU(taskwait, 2.0, 1, await_children);
CALOR_WRAP_GNU(taskwait_depend, 5.0, 1, await_dependences);
CALOR_WRAP_GNU(taskgroup_start, 4.0, 1, open_group);
CALOR_WRAP_GNU(taskgroup_end, 4.0, 1, close_group);

CALOR_INLINE intptr_t fulfill(const CalorOmpRequest *request)
{
  calor_order_fulfill();
  return calor_forward(request);
}

#define WRAP_FULFILL(id)                                                                           \
  CALOR_OMP_WRAPPER(id, "omp_" #id, "OMP_5.0.1", 1, calor_is_checked_gnu, fulfill, NULL)           \
  CALOR_OMP_EXPORT(id, "omp_" #id, "OMP_5.0.1")

WRAP_FULFILL(fulfill_event);
WRAP_FULFILL(fulfill_event_);
