#include "generated-result.h"

#include "intern-table.h"
#include "manifest.h"
#include "stream-writer.h"
#include "symbol-writer.h"
#include "task-events.h"

enum {
  N_MODULES = 8,
  FUNCTIONS_PER_FILE = 25,
  STACKS_PER_FUNCTION = 20,
  /* A function's first rows of lines are its calls. The others have samples, the last inlined. */
  N_CALL_ROWS = 3,
  N_LEAF_ROWS = 5,
  N_ROWS = N_CALL_ROWS + N_LEAF_ROWS,
  ROW_SIZE = 16,
  ROUTINE_SIZE = N_ROWS * ROW_SIZE,
  MAX_NEW_CALLS = 8,
  MAX_DEPTH = 48,
  INTERVAL_NS = 1000000,
  JITTER_NS = 20000,
  SAMPLES_PER_DRAIN = 10, /* of one thread's ring */
  DRAINS_PER_FLUSH = 100,
};

/* The phases. All threads are in one region after another, or in serial code. */
enum {
  N_REGIONS = 15,
  REGION_NS = 50000000,
  N_TASK_TYPES = 8,
  TASK_NS = 250000000,
  N_DOMAINS = 2,
};

#define STAY_ON_CPU_NS 10000000000

/* Frames of the second domain come as sums, which cover a part of their time. */
static const struct {
  const char *name;
  gint64 period_ns, duration_ns, time_ns, count;
} domains[N_DOMAINS] = {
  { "Render", 16666667, 16000000, 16000000, 1 },
  { "Input", 1000000000, 100000000, 70000000, 50 },
};

/* A frame below its callers. */
typedef struct {
  guint32 parent, function, row, depth;
  guint32 stack, flush; /* the writer's id, which holds for one flush */
} Node;

typedef struct {
  GeneratedResult size;
  guint n_functions;
  GRand *rand;
  CalorStreamWriter *writer;
  CalorInternTable ids; /* of nodes */
  GArray *nodes, *leaves;
  guint32 flush;
  guint32 regions[N_REGIONS + 1], joins[N_REGIONS + 1], tasks[N_TASK_TYPES + 1]; /* objects */
} Generator;

static guint64 function_address(guint32 function)
{
  return (guint64)(function / N_MODULES + 1) * ROUTINE_SIZE;
}

static void add_routine(CalorSymbolWriter *symbols, guint32 function, guint32 file)
{
  g_autofree char *name = g_strdup_printf("generated::Part%u::step_%u", file, function);
  g_autofree char *helper = g_strdup_printf("generated::Part%u::element", file);
  guint32 line = 10 + function / N_MODULES % FUNCTIONS_PER_FILE * 2 * N_ROWS;
  CalorLineRow rows[N_ROWS];
  for (guint32 i = 0; i < N_ROWS; i++)
    rows[i] = (CalorLineRow){ i * ROW_SIZE, file, line + 1 + i };
  rows[N_ROWS - 1] = (CalorLineRow){ (N_ROWS - 1) * ROW_SIZE, file, 2, 1 };
  CalorInlineCall call = {
    0, calor_symbol_writer_add_function(symbols, &(CalorFunctionInfo){ helper, helper, file, 1 }),
    file, line + N_ROWS
  };
  guint32 id =
      calor_symbol_writer_add_function(symbols, &(CalorFunctionInfo){ name, name, file, line });
  calor_symbol_writer_add_routine(
      symbols,
      &(CalorRoutine){ function_address(function), ROUTINE_SIZE, id, N_ROWS, 1, rows, &call });
}

static void add_module(const Generator *generator, const char *dir, guint32 module)
{
  g_autofree char *key = g_strdup_printf("%08x%08x", module, generator->n_functions);
  g_autofree char *path = module == 0 ? g_strdup("/generated/generated-program")
                                      : g_strdup_printf("/generated/libpart%u.so", module);
  calor_stream_writer_add_module(generator->writer,
                                 &(CalorModuleInfo){ CALOR_MODULE_FILE, path, key, "x86_64" });
  g_autoptr(CalorSymbolWriter) symbols = calor_symbol_writer_new(dir, key);
  guint32 file = 0;
  for (guint32 function = module; function < generator->n_functions; function += N_MODULES) {
    g_autofree char *source = g_strdup_printf("/generated/part%u-%u.cpp", module, file);
    if (function / N_MODULES % FUNCTIONS_PER_FILE == 0)
      file = calor_symbol_writer_add_file(symbols, &(CalorSourceFileInfo){ source, "" });
    add_routine(symbols, function, file);
  }
  g_assert_true(calor_symbol_writer_flush(symbols, NULL));
}

static Node *node_at(const Generator *generator, guint32 node)
{
  return &g_array_index(generator->nodes, Node, node);
}

static guint32 add_node(Generator *generator, guint32 parent, guint32 function, guint32 row)
{
  guint32 id = calor_intern(&generator->ids, parent, calor_pack_ids(function, row));
  Node node = { parent, function, row, node_at(generator, parent)->depth + 1 };
  if (id == generator->nodes->len)
    g_array_append_val(generator->nodes, node);
  return id;
}

static guint32 draw(const Generator *generator, guint n)
{
  return (guint32)g_rand_int_range(generator->rand, 0, (gint32)n);
}

/* The first hundredth is drawn a fifth of the time. */
static guint32 draw_skewed(const Generator *generator, guint n)
{
  double share = g_rand_double(generator->rand);
  return (guint32)(share * share * share * n);
}

/* Each new path branches off an earlier one, and ends in a function that has several addresses. */
static void grow_tree(Generator *generator)
{
  guint32 main_call = add_node(generator, 0, 0, 0);
  while (generator->leaves->len < generator->size.n_stacks) {
    guint n_leaves = generator->leaves->len;
    guint32 node = n_leaves > 0 ? node_at(generator, g_array_index(generator->leaves, guint32,
                                                                   draw(generator, n_leaves)))
                                      ->parent
                                : main_call;
    for (guint up = draw(generator, 3);
         node != main_call && (up > 0 || node_at(generator, node)->depth > MAX_DEPTH); up -= up > 0)
      node = node_at(generator, node)->parent;
    for (guint down = draw(generator, MAX_NEW_CALLS); down > 0; down--)
      node = add_node(generator, node, draw(generator, generator->n_functions),
                      draw(generator, N_CALL_ROWS));
    guint32 function = draw(generator, generator->n_functions);
    for (guint32 row = N_CALL_ROWS;
         row < N_ROWS && generator->leaves->len < generator->size.n_stacks; row++) {
      guint32 next = generator->nodes->len;
      if (add_node(generator, node, function, row) == next)
        g_array_append_val(generator->leaves, next);
    }
  }
}

static guint32 intern_stack(const Generator *generator, guint32 leaf)
{
  Node *path[MAX_DEPTH + MAX_NEW_CALLS + 1];
  guint depth = 0;
  guint32 known = leaf;
  for (; known != 0 && node_at(generator, known)->flush != generator->flush;
       known = node_at(generator, known)->parent)
    path[depth++] = node_at(generator, known);
  guint32 stack = node_at(generator, known)->stack;
  while (depth > 0) {
    Node *node = path[--depth];
    guint32 frame = calor_stream_writer_native_frame(
        generator->writer, node->function % N_MODULES + 1,
        function_address(node->function) + (guint64)node->row * ROW_SIZE + 5,
        node->row < N_CALL_ROWS, NULL);
    stack = node->stack = calor_stream_writer_stack(generator->writer, stack, frame);
    node->flush = generator->flush;
  }
  return stack;
}

static guint32 any_stack(const Generator *generator, guint64 number)
{
  return intern_stack(generator,
                      g_array_index(generator->leaves, guint32, number % generator->leaves->len));
}

/* The later half of the tasks lie within the first. */
static void add_phase_objects(Generator *generator)
{
  CalorStreamWriter *writer = generator->writer;
  for (guint i = 1; i <= N_REGIONS; i++) {
    guint32 stack = any_stack(generator, (guint64)i * N_LEAF_ROWS);
    generator->regions[i] = calor_stream_writer_add_object(writer, "omp-region", "", stack, 0);
    generator->joins[i] =
        calor_stream_writer_add_object(writer, "omp-join", "", stack, generator->regions[i]);
  }
  for (guint i = 1; i <= N_TASK_TYPES; i++) {
    g_autofree char *name = g_strdup_printf("task %u", i);
    generator->tasks[i] = calor_stream_writer_add_object(
        writer, "task", name, 0, i > N_TASK_TYPES / 2 ? generator->tasks[1] : 0);
  }
}

static guint region_at(guint64 time_ns)
{
  return time_ns / REGION_NS % (N_REGIONS + 1);
}

static guint32 task_at(const Generator *generator, guint32 thread, guint64 time_ns)
{
  return generator->tasks[(time_ns / TASK_NS + thread) % (N_TASK_TYPES + 1)];
}

static void add_sample(const Generator *generator, CalorEvent event, gint64 cpu_ns)
{
  const CalorEventKind *kind = &calor_event_sample;
  gint64 values[] = { cpu_ns, task_at(generator, event.thread, event.start_ns) };
  if (generator->size.has_phases) {
    kind = calor_event_kind_with_task(&calor_event_region_sample);
    event.object = generator->regions[region_at(event.start_ns)];
    event.cpu = (event.cpu + event.start_ns / STAY_ON_CPU_NS) % generator->size.n_threads;
  }
  event.values = values;
  calor_stream_writer_add_event(generator->writer, kind, &event);
}

static void add_phase(const Generator *generator, const CalorEventKind *kind, CalorEvent event,
                      const gint64 *values)
{
  event.stack = any_stack(generator, event.object);
  event.values = values;
  if (event.object != 0)
    calor_stream_writer_add_event(generator->writer, kind, &event);
}

static void add_phases(const Generator *generator, guint64 end_ns)
{
  guint n_threads = generator->size.n_threads;
  for (guint64 time_ns = 0; time_ns + REGION_NS <= end_ns; time_ns += REGION_NS)
    add_phase(
        generator, &calor_event_segment,
        (CalorEvent){ time_ns, REGION_NS, 1, .object = generator->joins[region_at(time_ns)] },
        (gint64[CALOR_N_SEGMENT_VALUES]){ REGION_NS, 1, [CALOR_SEGMENT_TEAM_SIZE] = n_threads });
  for (guint64 time_ns = 0; time_ns + TASK_NS <= end_ns; time_ns += TASK_NS) {
    for (guint32 thread = 1; thread <= n_threads; thread++)
      add_phase(
          generator, &calor_event_task,
          (CalorEvent){ time_ns, TASK_NS, thread, .object = task_at(generator, thread, time_ns) },
          (gint64[CALOR_N_TASK_VALUES]){ TASK_NS, 1 });
  }
  for (guint i = 0; i < N_DOMAINS; i++) {
    guint32 domain =
        calor_stream_writer_add_object(generator->writer, "domain", domains[i].name, 0, 0);
    for (guint64 time_ns = 0; time_ns + domains[i].duration_ns <= end_ns;
         time_ns += domains[i].period_ns)
      add_phase(generator, &calor_event_frame,
                (CalorEvent){ time_ns, domains[i].duration_ns, 1, .object = domain },
                (gint64[]){ domains[i].time_ns, domains[i].count,
                            domains[i].count > 1 ? CALOR_WAIT_SUMMED : CALOR_WAIT_ENDED });
  }
}

/* Every thread runs every kind of stack, which is the dearest case for a reader. Returns the end.
 */
static guint64 add_samples(Generator *generator)
{
  GeneratedResult size = generator->size;
  g_autofree guint64 *clocks_ns = g_new0(guint64, size.n_threads);
  guint stride = size.n_samples / size.n_stacks;
  guint64 end_ns = 0;
  for (guint i = 0; i < size.n_samples; i++) {
    guint thread = i / SAMPLES_PER_DRAIN % size.n_threads;
    guint leaf = i % stride == 0 && i / stride < size.n_stacks
                     ? i / stride
                     : draw_skewed(generator, size.n_stacks);
    gint64 cpu_ns = INTERVAL_NS - JITTER_NS + draw(generator, 2 * JITTER_NS);
    clocks_ns[thread] += cpu_ns + draw(generator, JITTER_NS);
    end_ns = MAX(end_ns, clocks_ns[thread]);
    CalorEvent event = { clocks_ns[thread], .thread = thread + 1, .cpu = thread,
                         .stack = intern_stack(generator,
                                               g_array_index(generator->leaves, guint32, leaf)) };
    add_sample(generator, event, cpu_ns);
    if ((i + 1) % (size.n_threads * SAMPLES_PER_DRAIN * DRAINS_PER_FLUSH) == 0) {
      g_assert_true(calor_stream_writer_flush(generator->writer, end_ns, NULL));
      generator->flush++;
    }
  }
  return end_ns;
}

static void write_manifest(const char *dir, GeneratedResult size)
{
  g_autoptr(CalorManifest) manifest = calor_manifest_new();
  manifest->analysis = g_strdup(size.has_phases ? "hpc-performance" : "hotspots");
  manifest->command = g_strsplit("/generated/generated-program", " ", -1);
  manifest->sampler = g_strdup("sw");
  manifest->sampler_reason = g_strdup("the samples were generated");
  manifest->interval_ns = INTERVAL_NS;
  manifest->has_stacks = manifest->complete = TRUE;
  manifest->host.name = g_strdup("generated");
  for (guint i = 0; i < size.n_threads; i++)
    g_array_append_vals(manifest->host.cpus, (&(CalorCpu){ i, i, 0, TRUE }), 1);
  g_assert_true(calor_manifest_write(manifest, dir, NULL));
}

void generated_result_write(const char *dir, GeneratedResult size)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  g_autoptr(CalorStreamWriter) writer = calor_stream_writer_new(dir, 0, 0, NULL);
  g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Node)), 1);
  g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_assert_nonnull(writer);
  Generator generator = {
    size, MAX(size.n_stacks / STACKS_PER_FUNCTION, N_MODULES), rand, writer, { 0 }, nodes, leaves, 1
  };
  calor_stream_writer_log(writer, 0, CALOR_LOG_INFO, "This result was generated; no program ran.");
  for (guint32 module = 0; module < N_MODULES; module++)
    add_module(&generator, dir, module);
  guint32 process = calor_stream_writer_add_process(writer, 1000, 0, "generated-program", 0);
  for (guint i = 0; i < size.n_threads; i++)
    calor_stream_writer_add_thread(writer, process, 1000 + i, 0, "worker", 0);
  grow_tree(&generator);
  calor_intern_table_clear(&generator.ids);
  if (size.has_phases)
    add_phase_objects(&generator);
  guint64 end_ns = add_samples(&generator);
  if (size.has_phases)
    add_phases(&generator, end_ns);
  g_assert_true(calor_stream_writer_finish(writer, end_ns, CALOR_END_EXITED, 0, NULL));
  write_manifest(dir, size);
}
