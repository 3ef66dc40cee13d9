#include "memory-objects.h"

#include "clocks.h"
#include "hardware-events.h"
#include "hw/perf-records.h"
#include "proc-fs.h"
#include "tracer/tracer-private.h"

/* The first thread's stack grows after the fault that asks for it. Nothing is mapped this close. */
#define STACK_GROWTH ((guint64)64 << 20)
#define FIRST_KERNEL_ADDRESS ((guint64)1 << 63)

#define STACK_AREA "[Stack]"
#define ANONYMOUS_AREA "[Anonymous]"

typedef struct {
  const char *type;
  char *name;
  guint32 stored; /* 0 until something falls into it */
} Named;

typedef struct {
  CalorAddressSpace *areas;  /* each range's module is a Named */
  CalorAddressSpace *blocks; /* each range's bias is the stream's object */
  GHashTable *sites;         /* those objects, by the agent's id of their stack */
  guint64 next_maps_ns;
} Memory;

struct CalorMemoryObjects {
  CalorRecorder *recorder;
  GHashTable *memories; /* by pid */
  GHashTable *named;    /* a set */
};

static guint hash_named(gconstpointer named)
{
  return g_str_hash(((const Named *)named)->name);
}

static gboolean is_same_named(gconstpointer first, gconstpointer second)
{
  const Named *a = first, *b = second;

  return g_str_equal(a->type, b->type) && g_str_equal(a->name, b->name);
}

static void free_named(gpointer named)
{
  g_free(((Named *)named)->name);
  g_free(named);
}

static void free_memory(gpointer data)
{
  Memory *memory = data;

  g_array_unref(memory->areas);
  g_array_unref(memory->blocks);
  g_hash_table_unref(memory->sites);
  g_free(memory);
}

CalorMemoryObjects *calor_memory_objects_new(CalorRecorder *recorder)
{
  CalorMemoryObjects *objects = g_new(CalorMemoryObjects, 1);

  *objects =
      (CalorMemoryObjects){ recorder, g_hash_table_new_full(NULL, NULL, NULL, free_memory),
                            g_hash_table_new_full(hash_named, is_same_named, free_named, NULL) };
  return objects;
}

void calor_memory_objects_free(CalorMemoryObjects *objects)
{
  g_hash_table_unref(objects->memories);
  g_hash_table_unref(objects->named);
  g_free(objects);
}

static Memory *memory_of(CalorMemoryObjects *objects, guint32 pid)
{
  Memory *memory = g_hash_table_lookup(objects->memories, GUINT_TO_POINTER(pid));

  if (!memory) {
    memory = g_new(Memory, 1);
    *memory = (Memory){ calor_address_space_new(), calor_address_space_new(),
                        g_hash_table_new(NULL, NULL) };
    g_hash_table_insert(objects->memories, GUINT_TO_POINTER(pid), memory);
  }
  return memory;
}

static Named *intern(CalorMemoryObjects *objects, const char *type, const char *name)
{
  Named *named = g_hash_table_lookup(objects->named, &(Named){ type, (char *)name });

  if (!named) {
    named = g_memdup2(&(Named){ type, g_strdup(name) }, sizeof *named);
    g_hash_table_add(objects->named, named);
  }
  return named;
}

static Named *intern_area(CalorMemoryObjects *objects, const char *name)
{
  return intern(objects, CALOR_OBJECT_TYPE_MEMORY_AREA, name);
}

static Named *name_mapping(CalorMemoryObjects *objects, const char *path)
{
  if (g_str_equal(path, "[stack]"))
    return intern_area(objects, STACK_AREA);
  if (g_str_equal(path, "[heap]"))
    return intern_area(objects, "[Heap]");
  if (path[0] != '/' || path[1] == '/' || g_str_has_prefix(path, "/dev/zero")
      || g_str_has_prefix(path, "/anon_hugepage"))
    return intern_area(objects, ANONYMOUS_AREA);

  g_autofree char *name = calor_proc_dup_file_path(path);
  return intern(objects, CALOR_OBJECT_TYPE_MAPPED_FILE, name);
}

static void map(CalorMemoryObjects *objects, guint32 pid, const CalorMapping *mapping)
{
  CalorCodeRange range = { mapping->runtime_start, mapping->runtime_end,
                           .module = name_mapping(objects, mapping->path) };

  if (g_str_equal(mapping->path, "[stack]"))
    range.runtime_start = calor_excess(range.runtime_start, STACK_GROWTH);
  calor_address_space_map(memory_of(objects, pid)->areas, &range);
}

void calor_memory_objects_set_block(CalorMemoryObjects *objects, CalorProcess *process,
                                    guint64 runtime_start, guint64 runtime_end, guint32 stack)
{
  CalorRecorder *recorder = objects->recorder;
  Memory *memory = memory_of(objects, process->pid);
  guint32 site = GPOINTER_TO_UINT(g_hash_table_lookup(memory->sites, GUINT_TO_POINTER(stack)));

  if (site == 0 && calor_tracer_stack_frames(process, stack)) {
    site = calor_stream_writer_add_object(recorder->options.writer, CALOR_OBJECT_TYPE_ALLOCATION,
                                          "", calor_tracer_stack(recorder, process, stack), 0);
    g_hash_table_insert(memory->sites, GUINT_TO_POINTER(stack), GUINT_TO_POINTER(site));
  }
  if (site == 0)
    calor_address_space_unmap(memory->blocks, runtime_start, runtime_end);
  else
    calor_address_space_map(memory->blocks,
                            &(CalorCodeRange){ runtime_start, runtime_end, .bias = site });
}

static void forget(CalorMemoryObjects *objects, guint32 pid)
{
  g_hash_table_remove(objects->memories, GUINT_TO_POINTER(pid));
}

static void inherit(CalorMemoryObjects *objects, guint32 parent_pid, guint32 pid)
{
  forget(objects, pid);

  const Memory *parent = memory_of(objects, parent_pid), *child = memory_of(objects, pid);
  g_array_append_vals(child->areas, parent->areas->data, parent->areas->len);
  g_array_append_vals(child->blocks, parent->blocks->data, parent->blocks->len);
}

/* /proc is then asked again. */
static void doubt(gpointer pid, gpointer memory, gpointer unused)
{
  g_array_set_size(((Memory *)memory)->areas, 0);
}

void calor_memory_objects_follow(CalorMemoryObjects *objects,
                                 const struct perf_event_header *record)
{
  const CalorPerfMmapRecord *mapping = (const CalorPerfMmapRecord *)record;
  const CalorPerfTaskRecord *task = (const CalorPerfTaskRecord *)record;

  switch (record->type) {
  case PERF_RECORD_MMAP:
    map(objects, mapping->pid,
        &(CalorMapping){ mapping->runtime_start, mapping->runtime_start + mapping->length,
                         .path = mapping->path });
    break;
  case PERF_RECORD_COMM:
    if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
      forget(objects, task->pid);
    break;
  case PERF_RECORD_FORK:
    if (task->pid != task->parent_pid)
      inherit(objects, task->parent_pid, task->pid);
    break;
  case PERF_RECORD_EXIT:
    if (task->pid == task->tid)
      forget(objects, task->pid);
    break;
  case PERF_RECORD_LOST:
    g_hash_table_foreach(objects->memories, doubt, NULL);
    break;
  default:
    break;
  }
}

typedef struct {
  CalorMemoryObjects *objects;
  guint32 pid;
} Listing;

/* /proc shows the present, so it only fills gaps. */
static void add_listed(const CalorMapping *mapping, gpointer user_data)
{
  const Listing *listing = user_data;

  if (!calor_address_space_find(memory_of(listing->objects, listing->pid)->areas,
                                mapping->runtime_end - 1))
    map(listing->objects, listing->pid, mapping);
}

static Named *find_area(CalorMemoryObjects *objects, guint32 pid, guint64 runtime_address,
                        guint64 stack_pointer)
{
  Memory *memory = memory_of(objects, pid);

  if (runtime_address >= FIRST_KERNEL_ADDRESS)
    return intern_area(objects, "[Kernel]");
  if (!calor_address_space_find(memory->areas, runtime_address)
      && calor_monotonic_ns() >= memory->next_maps_ns) {
    g_autofree char *text = calor_proc_read_maps(pid);
    calor_proc_parse_all_maps(text, add_listed, &(Listing){ objects, pid });
    memory->next_maps_ns = calor_monotonic_ns() + CALOR_MAPS_QUICK_RETRY_NS;
  }

  const CalorCodeRange *range = calor_address_space_find(memory->areas, runtime_address);
  if (!range)
    return intern_area(objects, "[Unknown]");
  /* The stacks of other threads are anonymous mappings. */
  if (range == calor_address_space_find(memory->areas, stack_pointer))
    return intern_area(objects, STACK_AREA);
  return range->module;
}

/* A module's data follows its code. */
static Named *find_variable(CalorMemoryObjects *objects, CalorProcess *process,
                            guint64 runtime_address)
{
  const CalorCodeRange *code = calor_address_space_below(process->space, runtime_address);
  g_autofree char *name =
      code ? calor_module_cache_whole_variable(objects->recorder->options.modules, code->module,
                                               runtime_address - code->bias)
           : NULL;

  return name ? intern(objects, CALOR_OBJECT_TYPE_VARIABLE, name) : NULL;
}

static guint32 store(const CalorMemoryObjects *objects, Named *named)
{
  if (named->stored == 0)
    named->stored = calor_stream_writer_add_object(objects->recorder->options.writer, named->type,
                                                   named->name, 0, 0);
  return named->stored;
}

guint32 calor_memory_objects_find(CalorMemoryObjects *objects, CalorProcess *process,
                                  guint64 runtime_address, guint64 stack_pointer)
{
  const CalorCodeRange *block =
      calor_address_space_find(memory_of(objects, process->pid)->blocks, runtime_address);

  if (block)
    return (guint32)block->bias;

  Named *named = find_variable(objects, process, runtime_address)
                     ?: find_area(objects, process->pid, runtime_address, stack_pointer);
  return store(objects, named);
}

guint32 calor_memory_objects_find_file(CalorMemoryObjects *objects, guint32 pid,
                                       guint64 runtime_address)
{
  const Named *area = find_area(objects, pid, runtime_address, 0);

  return g_str_equal(area->type, CALOR_OBJECT_TYPE_MAPPED_FILE) ? store(
             objects, intern(objects, calor_object_type_name(CALOR_OBJECT_FILE), area->name))
                                                                : 0;
}
