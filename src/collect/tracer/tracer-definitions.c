/* The stacks and objects that a process has announced. Their addresses are looked up at once, since
 * the code may be unloaded later, and they enter the stream when they are first used. */
#include "proc-fs.h"

#include "clocks.h"
#include "python/python-tracer.h"
#include "symbol-types.h"
#include "tracer-private.h"

enum {
  /* Of stacks under stacks, and of objects within objects. It bounds the recursion here. */
  MAX_NESTING = 256,
};

typedef struct Stack {
  guint64 hash;
  struct Stack *fork_stack;
  guint nesting;
  gboolean has_python;
  const char *cut_reason;
  GArray *frames; /* CalorUnwoundFrame, leaf first */
  guint32 stored; /* its id in the stream, while the recorder has had `n_flushes` */
  guint n_flushes;
} Stack;

typedef struct Object {
  guint64 hash;
  struct Object *parent;
  guint nesting;
  CalorObjectType type;
  char *name; /* its own, or NULL */
  Stack *stack;
  CalorModule *module; /* that may hold its variable, or NULL */
  guint64 elf_address;
  guint32 stored;
} Object;

/* A forked process shares its parent's, until either of them adds to it. */
struct CalorDefinitions {
  guint n_users;
  GHashTable *stacks, *objects;
};

static gpointer acquire(gpointer box)
{
  return box ? g_rc_box_acquire(box) : NULL;
}

static void release_stack(gpointer stack);
static void release_object(gpointer object);

static void clear_stack(gpointer data)
{
  Stack *stack = data;

  g_clear_pointer(&stack->fork_stack, release_stack);
  g_array_unref(stack->frames);
}

static void clear_object(gpointer data)
{
  Object *object = data;

  g_free(object->name);
  g_clear_pointer(&object->parent, release_object);
  g_clear_pointer(&object->stack, release_stack);
}

static void release_stack(gpointer stack)
{
  g_rc_box_release_full(stack, clear_stack);
}

static void release_object(gpointer object)
{
  g_rc_box_release_full(object, clear_object);
}

CalorDefinitions *calor_definitions_share(CalorDefinitions *definitions)
{
  if (definitions)
    definitions->n_users++;
  return definitions;
}

void calor_definitions_leave(CalorDefinitions *definitions)
{
  if (--definitions->n_users > 0)
    return;
  g_hash_table_unref(definitions->stacks);
  g_hash_table_unref(definitions->objects);
  g_free(definitions);
}

static void copy_entry(gpointer id, gpointer box, gpointer table)
{
  g_hash_table_insert(table, id, acquire(box));
}

static CalorDefinitions *own_definitions(CalorProcess *process)
{
  CalorDefinitions *shared = process->definitions;

  if (shared && shared->n_users == 1)
    return shared;

  CalorDefinitions *own = g_new(CalorDefinitions, 1);
  *own = (CalorDefinitions){ 1, g_hash_table_new_full(NULL, NULL, NULL, release_stack),
                             g_hash_table_new_full(NULL, NULL, NULL, release_object) };
  if (shared) {
    g_hash_table_foreach(shared->stacks, copy_entry, own->stacks);
    g_hash_table_foreach(shared->objects, copy_entry, own->objects);
    calor_definitions_leave(shared);
  }
  return process->definitions = own;
}

static Stack *find_stack(const CalorProcess *process, guint32 id)
{
  const CalorDefinitions *definitions = process->definitions;

  return definitions && id ? g_hash_table_lookup(definitions->stacks, GUINT_TO_POINTER(id)) : NULL;
}

static Object *find_object(const CalorProcess *process, guint32 id)
{
  const CalorDefinitions *definitions = process->definitions;

  return definitions && id ? g_hash_table_lookup(definitions->objects, GUINT_TO_POINTER(id)) : NULL;
}

gboolean calor_tracer_knows_key(const CalorProcess *process, const CalorTraceKey *key)
{
  return (key->stack == 0 || find_stack(process, key->stack))
         && (key->object == 0 || find_object(process, key->object))
         && (key->region == 0 || key->region == CALOR_TRACE_IDLE
             || find_object(process, key->region));
}

static CalorUnwoundFrame locate(CalorRecorder *recorder, CalorProcess *process,
                                guint64 wire_address)
{
  gboolean is_return_address = !(wire_address & CALOR_WIRE_EXACT_ADDRESS);
  guint64 address = wire_address & ~CALOR_WIRE_EXACT_ADDRESS;
  guint64 lookup_address = calor_frame_lookup_address(address, is_return_address);

  if (!calor_recorder_is_mapped(process, lookup_address) && !process->is_ending
      && calor_monotonic_ns() >= process->next_maps_ns) {
    calor_recorder_read_maps(recorder, process);
    process->next_maps_ns = calor_monotonic_ns() + CALOR_MAPS_RETRY_NS;
  }

  const CalorCodeRange *range = calor_address_space_find(process->space, lookup_address);
  return (CalorUnwoundFrame){ range ? range->module : NULL, address - (range ? range->bias : 0),
                              is_return_address };
}

gboolean calor_tracer_define_stack(CalorRecorder *recorder, CalorProcess *process,
                                   const CalorWireStack *wire, const guint8 *addresses, gsize size)
{
  static const char *const cut_reasons[CALOR_WIRE_N_STACK_ENDS] = {
    [CALOR_WIRE_NO_RULE] = CALOR_CUT_NO_RULE,
    [CALOR_WIRE_TOO_DEEP] = CALOR_CUT_TOO_DEEP,
    [CALOR_WIRE_CALLER_ONLY] = CALOR_CUT_CALLER_ONLY,
  };
  const Stack *known = find_stack(process, wire->id);
  gsize n_frames = size / sizeof(guint64);

  if (wire->id == 0 || wire->id > CALOR_WIRE_MAX_IDS || wire->end >= CALOR_WIRE_N_STACK_ENDS
      || n_frames == 0 || n_frames > CALOR_WIRE_MAX_FRAMES)
    return FALSE;
  if (known && known->hash == wire->hash)
    return TRUE;

  Stack *stack = g_rc_box_new0(Stack), *fork_stack = find_stack(process, wire->fork_stack);
  stack->hash = wire->hash;
  stack->cut_reason = cut_reasons[wire->end];
  if (fork_stack && fork_stack->nesting >= MAX_NESTING) {
    stack->cut_reason = CALOR_CUT_TOO_DEEP;
  } else if (fork_stack) {
    stack->fork_stack = acquire(fork_stack);
    stack->nesting = fork_stack->nesting + 1;
  }
  stack->frames = g_array_sized_new(FALSE, FALSE, sizeof(CalorUnwoundFrame), n_frames);
  for (gsize i = 0; i < n_frames; i++) {
    guint64 address;
    memcpy(&address, addresses + i * sizeof address, sizeof address);
    CalorUnwoundFrame frame = locate(recorder, process, address);
    frame.stack_pointer = calor_wire_frame_place(n_frames - 1 - i);
    g_array_append_val(stack->frames, frame);
  }
  g_hash_table_insert(own_definitions(process)->stacks, GUINT_TO_POINTER(wire->id), stack);
  return TRUE;
}

gboolean calor_tracer_define_python_stack(CalorRecorder *recorder, CalorProcess *process,
                                          const CalorWirePythonStack *wire,
                                          const guint8 *wire_frames, gsize n_wire_frames)
{
  const Stack *known = find_stack(process, wire->id);
  Stack *native = find_stack(process, wire->native_stack);

  if (wire->id == 0 || wire->id > CALOR_WIRE_MAX_IDS || (native && native->has_python))
    return FALSE;
  if (!native || (known && known->hash == wire->hash))
    return TRUE;

  Stack *stack = g_rc_box_dup(sizeof *stack, native);
  stack->hash = wire->hash;
  stack->has_python = TRUE;
  stack->fork_stack = acquire(native->fork_stack);
  stack->frames = g_array_copy(native->frames);
  stack->stored = 0;
  /* Unwound, and still only the caller: that of an earlier call, from frames that have gone. */
  if (wire->is_placed && g_strcmp0(native->cut_reason, CALOR_CUT_CALLER_ONLY) == 0)
    n_wire_frames = 0;
  if (calor_python_add_frames(recorder, stack->frames, wire_frames, n_wire_frames))
    stack->cut_reason = CALOR_CUT_TOO_DEEP;
  g_hash_table_insert(own_definitions(process)->stacks, GUINT_TO_POINTER(wire->id), stack);
  return TRUE;
}

gboolean calor_tracer_define_object(CalorRecorder *recorder, CalorProcess *process,
                                    const CalorWireObject *wire, const guint8 *name,
                                    gsize name_size)
{
#define STORED_TYPE(name) [CALOR_TRACE_##name] = CALOR_OBJECT_##name,
  static const CalorObjectType types[] = { CALOR_TRACE_OBJECT_TYPES(STORED_TYPE) };
  const Object *known = find_object(process, wire->id);
  Object *parent = find_object(process, wire->parent);

  if (wire->id == 0 || wire->id > CALOR_WIRE_MAX_IDS || wire->type >= G_N_ELEMENTS(types)
      || name_size > CALOR_WIRE_MAX_OBJECT_NAME || (parent && parent->nesting >= MAX_NESTING))
    return FALSE;
  if (known && known->hash == wire->hash)
    return TRUE;

  /* A module's data follows its code. */
  const CalorCodeRange *range = calor_address_space_below(process->space, wire->runtime_address);
  Object *object = g_rc_box_new(Object);
  *object = (Object){
    .hash = wire->hash,
    .parent = acquire(parent),
    .nesting = parent ? parent->nesting + 1 : 0,
    .type = types[wire->type],
    .name = name_size > 0 ? g_strndup((const char *)name, name_size) : NULL,
    .stack = acquire(find_stack(process, wire->stack)),
    .module = range ? range->module : NULL,
    .elf_address = range ? wire->runtime_address - range->bias : 0,
  };
  g_hash_table_insert(own_definitions(process)->objects, GUINT_TO_POINTER(wire->id), object);
  return TRUE;
}

static guint32 store_stack(CalorRecorder *recorder, CalorProcess *process, Stack *stack)
{
  if (!stack)
    return 0;
  if (stack->stored == 0 || stack->n_flushes != recorder->n_flushes) {
    guint32 fork_stack = stack->cut_reason ? 0 : store_stack(recorder, process, stack->fork_stack);
    stack->stored = calor_recorder_intern_frames(recorder, process, stack->frames,
                                                 stack->cut_reason, fork_stack);
    stack->n_flushes = recorder->n_flushes;
  }
  return stack->stored;
}

const GArray *calor_tracer_stack_frames(const CalorProcess *process, guint32 id)
{
  const Stack *stack = find_stack(process, id);

  return stack ? stack->frames : NULL;
}

guint32 calor_tracer_stack(CalorRecorder *recorder, CalorProcess *process, guint32 id)
{
  return store_stack(recorder, process, find_stack(process, id));
}

static guint32 store_object(CalorRecorder *recorder, CalorProcess *process, Object *object)
{
  if (!object || object->stored != 0)
    return object ? object->stored : 0;

  g_autofree char *name = object->module ? calor_module_cache_variable(
                              recorder->options.modules, object->module, object->elf_address)
                                         : g_strdup(object->name);
  guint32 parent = store_object(recorder, process, object->parent);
  guint32 stack = store_stack(recorder, process, object->stack);
  object->stored =
      calor_stream_writer_add_object(recorder->options.writer, calor_object_type_name(object->type),
                                     name ? name : "", stack, parent);
  return object->stored;
}

guint32 calor_tracer_object(CalorRecorder *recorder, CalorProcess *process, guint32 id)
{
  return store_object(recorder, process, find_object(process, id));
}
