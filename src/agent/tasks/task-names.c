/* Gives each path of tasks an object. A task that recurs is a leaf, and what begins within it hangs
 * beside it, so that a recursion of any depth makes only a few. */
#include "tasks.h"

#include <string.h>

enum {
  ID_BITS = 18,
  CACHE_SETS = 1 << 14,
  CACHE_WAYS = 4,
  /* The collector takes objects that nest a little deeper. */
  MAX_PATH_LENGTH = 200,
  /* The rest of the ids are left for names, locks and files. */
  MAX_PATHS = 50000,
};

_Static_assert(CALOR_WIRE_MAX_IDS < 1 << ID_BITS, "three ids have to fit into a word");

/* All 0 for a task with none around it. */
typedef struct {
  uint32_t name, parent; /* the objects of the task by itself, and of the path around it */
  bool is_leaf;
} Path;

static Path paths[CALOR_WIRE_MAX_IDS + 1];
static _Atomic uint32_t n_paths;
/* An entry holds a name, the enclosing task and their path. */
static _Atomic uint64_t cache[CACHE_SETS][CACHE_WAYS];

uint32_t calor_tasks_named_object(CalorTraceObjectType type, const char *text, size_t size,
                                  uint32_t parent)
{
  static const char unnamed[] = "[Unnamed]";

  size = size < CALOR_WIRE_MAX_OBJECT_NAME ? size : CALOR_WIRE_MAX_OBJECT_NAME;
  size = text ? strnlen(text, size) : 0;
  return size > 0 ? calor_trace_named_object(type, text, size, parent)
                  : calor_trace_named_object(type, unnamed, sizeof unnamed - 1, parent);
}

static uint32_t object_under(const CalorTaskName *name, uint32_t parent)
{
  if (name->function)
    return calor_trace_object(CALOR_TRACE_TASK, NULL, calor_trace_code_stack(name->function, false),
                              parent);
  return calor_tasks_named_object(CALOR_TRACE_TASK, name->text, name->size, parent);
}

CalorTaskName calor_tasks_name(CalorTaskName name)
{
  name.object = object_under(&name, name.domain);
  return name;
}

static uint32_t make_path(const CalorTaskName *name, uint32_t enclosing)
{
  Path path = { name->object, paths[enclosing].is_leaf ? paths[enclosing].parent : enclosing };
  int length = 0;

  if (n_paths >= MAX_PATHS) {
    calor_trace_warn("a process has nested its tasks in more than 50,000 ways; further ones are "
                     "shown as if no task were around them, so give them fewer names");
    return name->object;
  }
  for (uint32_t at = path.parent; at != 0 && !path.is_leaf; at = paths[at].parent)
    path.is_leaf = at == path.name || paths[at].name == path.name || ++length >= MAX_PATH_LENGTH;

  uint32_t object = object_under(name, path.parent);
  if (object != 0 && paths[object].name == 0) {
    paths[object] = path;
    n_paths++;
  }
  return object;
}

uint32_t calor_tasks_path(const CalorTaskName *name, uint32_t enclosing)
{
  if (enclosing == 0 || enclosing > CALOR_WIRE_MAX_IDS || name->object == 0)
    return name->object;

  uint64_t key = (uint64_t)name->object << ID_BITS | enclosing;
  uint64_t hash = calor_hash_step(CALOR_HASH_SEED, key);
  _Atomic uint64_t *set = cache[(hash >> 32) % CACHE_SETS];
  int way = 0;

  for (uint64_t entry; way < CACHE_WAYS; way++) {
    entry = atomic_load_explicit(&set[way], memory_order_acquire);
    if (entry >> ID_BITS == key)
      return entry % (1 << ID_BITS);
    if (entry == 0)
      break;
  }

  uint32_t object = make_path(name, enclosing);
  atomic_store_explicit(&set[way < CACHE_WAYS ? way : (int)(hash % CACHE_WAYS)],
                        key << ID_BITS | object, memory_order_release);
  return object;
}
