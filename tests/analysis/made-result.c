#include "made-result.h"

#include "hardware-events.h"
#include "problem-events.h"
#include "resource-events.h"
#include "source-store.h"
#include "stream-writer.h"
#include "symbol-writer.h"
#include "task-events.h"

#define MS 1000000
#define ROUTINE_SIZE 256
#define MAX_THREADS 16

typedef struct {
  CalorRoutine routine;
  GArray *rows, *calls;
} Routine;

typedef struct {
  char *key;
  CalorSymbolWriter *symbols;
  guint32 file, stream_id;
  GHashTable *routines; /* by name */
} Module;

typedef struct {
  MadeResult made;
  char *dir;
  GHashTable *modules; /* by name */
  CalorStreamWriter *stream;
  guint64 clocks_ns[MAX_THREADS];
  guint32 threads[MAX_THREADS];
  GHashTable *objects; /* by type and name */
} Maker;

static void routine_free(gpointer data)
{
  Routine *routine = data;
  g_array_unref(routine->rows);
  g_array_unref(routine->calls);
  g_free(routine);
}

static void module_finish(gpointer data)
{
  Module *module = data;
  g_autoptr(GList) routines = g_hash_table_get_values(module->routines);
  for (GList *at = routines; at != NULL; at = at->next) {
    Routine *made = at->data;
    made->routine.n_rows = made->rows->len;
    made->routine.rows = (CalorLineRow *)made->rows->data;
    made->routine.n_calls = made->calls->len;
    made->routine.calls = (CalorInlineCall *)made->calls->data;
    calor_symbol_writer_add_routine(module->symbols, &made->routine);
  }
  g_assert_true(calor_symbol_writer_flush(module->symbols, NULL));
  calor_symbol_writer_free(module->symbols);
  g_hash_table_unref(module->routines);
  g_free(module->key);
  g_free(module);
}

static Module *module_new(Maker *maker, const char *name)
{
  Module *module = g_new0(Module, 1);
  module->key = g_strdup_printf("%x%lx", g_str_hash(name), maker->made.first_address);
  module->symbols = calor_symbol_writer_new(maker->dir, module->key);
  module->routines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, routine_free);
  if (g_str_equal(name, maker->made.program)) {
    const char *source = maker->made.source;
    g_autoptr(GBytes) text = source != NULL ? g_bytes_new(source, strlen(source)) : NULL;
    g_autofree char *hash = text != NULL ? calor_source_store_add(maker->dir, text, NULL) : NULL;
    module->file = calor_symbol_writer_add_file(
        module->symbols, &(CalorSourceFileInfo){ maker->made.source_path, hash });
  }
  g_hash_table_insert(maker->modules, g_strdup(name), module);
  return module;
}

/* Cuts ":LINE" off the name. */
static guint32 take_line(char *name)
{
  char *colon = strrchr(name, ':');
  if (colon == NULL)
    return 0;
  *colon = '\0';
  return (guint32)g_ascii_strtoull(colon + 1, NULL, 10);
}

static guint32 add_function(Module *module, const char *name)
{
  g_autofree char *plain = g_strndup(name, strcspn(name, "("));
  return calor_symbol_writer_add_function(module->symbols,
                                          &(CalorFunctionInfo){ plain, name, module->file });
}

static guint64 add_address(Maker *maker, Module *module, const char *chain_text)
{
  g_auto(GStrv) chain = g_strsplit(chain_text, "+", -1);
  CalorLineRow row = { .file = module->file, .line = take_line(chain[0]) };
  Routine *made = g_hash_table_lookup(module->routines, chain[0]);
  if (made == NULL) {
    made = g_new(Routine, 1);
    guint64 address =
        maker->made.first_address + ROUTINE_SIZE * (g_hash_table_size(module->routines) + 1);
    *made = (Routine){ { address, ROUTINE_SIZE, add_function(module, chain[0]) },
                       g_array_new(FALSE, FALSE, sizeof(CalorLineRow)),
                       g_array_new(FALSE, FALSE, sizeof(CalorInlineCall)) };
    g_hash_table_insert(module->routines, g_strdup(chain[0]), made);
  }
  for (guint i = 1; chain[i] != NULL; i++) {
    CalorInlineCall call = { row.inline_call, 0, row.file, row.line };
    row.line = take_line(chain[i]);
    call.function = add_function(module, chain[i]);
    g_array_append_val(made->calls, call);
    row.inline_call = made->calls->len;
  }
  for (; row.offset < made->rows->len; row.offset++) {
    if (memcmp(&g_array_index(made->rows, CalorLineRow, row.offset), &row, sizeof row) == 0)
      return made->routine.elf_address + row.offset;
  }
  g_assert_cmpuint(row.offset, <, ROUTINE_SIZE);
  g_array_append_val(made->rows, row);
  return made->routine.elf_address + row.offset;
}

static guint32 add_frame(Maker *maker, const char *text, gboolean is_leaf)
{
  if (g_str_equal(text, "[cut]"))
    return calor_stream_writer_named_frame(maker->stream, CALOR_FRAME_CUT, CALOR_CUT_COPY_ENDED,
                                           NULL, 0);
  if (text[0] == '[')
    return calor_stream_writer_named_frame(maker->stream, CALOR_FRAME_SYNTHETIC, text, NULL, 0);
  const char *mark = strchr(text, '!');
  g_autofree char *name = mark ? g_strndup(text, mark - text) : g_strdup(maker->made.program);
  Module *module = g_hash_table_lookup(maker->modules, name);
  if (module == NULL)
    module = module_new(maker, name);
  if (module->stream_id == 0)
    module->stream_id = calor_stream_writer_add_module(
        maker->stream, &(CalorModuleInfo){ CALOR_MODULE_FILE, name, module->key, "x86_64" });
  guint64 address = add_address(maker, module, mark != NULL ? mark + 1 : text);
  return calor_stream_writer_native_frame(maker->stream, module->stream_id, address + !is_leaf,
                                          !is_leaf, NULL);
}

/* A region and its join are at a frame; a sync object with no name is at the stack. */
static guint32 find_object(Maker *maker, const char *type, const char *name, guint32 stack)
{
  g_autofree char *key = g_strdup_printf("%s %s %u", type, name, name[0] == '\0' ? stack : 0);
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(maker->objects, key));
  if (id != 0)
    return id;
  gboolean is_join = g_str_equal(type, "omp-join");
  guint32 parent = is_join ? find_object(maker, "omp-region", name, 0) : 0;
  if (is_join || g_str_equal(type, "omp-region")) {
    stack = calor_stream_writer_stack(maker->stream, 0, add_frame(maker, name, TRUE));
    name = "";
  }
  id = calor_stream_writer_add_object(maker->stream, type, name, stack, parent);
  g_hash_table_insert(maker->objects, g_steal_pointer(&key), GUINT_TO_POINTER(id));
  return id;
}

static gint64 number_at(char **words, guint index, gint64 otherwise)
{
  return index < g_strv_length(words) ? g_ascii_strtoll(words[index], NULL, 10) : otherwise;
}

/* Returns the time that it took of its thread. */
static guint64 add_traced(Maker *maker, CalorEvent event, char **words)
{
  gint64 values[CALOR_N_SEGMENT_VALUES] = { (gint64)event.duration_ns };
  const CalorEventKind *kind = &calor_event_segment;
  if (g_str_equal(words[0], "segment")) {
    event.object = find_object(maker, "omp-join", words[1], 0);
    values[CALOR_SEGMENT_IMBALANCE] = number_at(words, 2, 0) * MS;
    values[CALOR_SEGMENT_COUNT] = number_at(words, 3, 1);
    values[CALOR_SEGMENT_ELAPSED] = number_at(words, 4, values[0] / MS) * MS;
    values[CALOR_SEGMENT_TEAM_SIZE] = 2;
  } else {
    kind = g_str_equal(words[0], "blame") ? &calor_event_blame : &calor_event_wait;
    event.object = find_object(maker, words[1], words[2] != NULL ? words[2] : "", event.stack);
  }
  if (kind == &calor_event_wait) {
    values[CALOR_WAIT_COUNT] = calor_object_type_parse(words[1]) < CALOR_OBJECT_OMP_IDLE;
    values[CALOR_WAIT_PEER] = maker->threads[number_at(words, 3, MAX_THREADS - 1)];
    values[CALOR_WAIT_STATE] = g_str_equal(words[0], "open") ? CALOR_WAIT_OPEN : CALOR_WAIT_ENDED;
  }
  event.values = values;
  calor_stream_writer_add_event(maker->stream, kind, &event);
  return kind == &calor_event_wait ? event.duration_ns : 0;
}

/* "a>b" is the task b within a. */
static guint32 find_task(Maker *maker, const char *path)
{
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(maker->objects, path));
  if (id != 0 || g_str_equal(path, "-"))
    return id;
  const char *mark = strrchr(path, '>');
  g_autofree char *outer = mark != NULL ? g_strndup(path, mark - path) : g_strdup("-");
  id = calor_stream_writer_add_object(maker->stream, "task", mark != NULL ? mark + 1 : path, 0,
                                      find_task(maker, outer));
  g_hash_table_insert(maker->objects, g_strdup(path), GUINT_TO_POINTER(id));
  return id;
}

static void add_any(Maker *maker, CalorEvent event, char **words)
{
  static const CalorEventKind *const kinds[] = { &calor_event_task,
                                                 &calor_event_frame,
                                                 &calor_event_counter,
                                                 &calor_event_io,
                                                 &calor_event_io_account,
                                                 &calor_event_allocation,
                                                 &calor_event_heap_peak,
                                                 &calor_event_memory_level,
                                                 &calor_event_check,
                                                 &calor_event_problem,
                                                 &calor_event_problem_location,
                                                 &calor_event_event_sample,
                                                 &calor_event_event_total,
                                                 &calor_event_event_missing,
                                                 &calor_event_memory_sample,
                                                 &calor_event_memory_bandwidth };
  const CalorEventKind *const *kind = kinds;
  while (!g_str_equal((*kind)->name, words[0]))
    kind++;
  words++;
  if (*kind == &calor_event_task) {
    event.object = find_task(maker, *words++);
  } else if ((*kind)->has_object) {
    event.object = find_object(maker, words[0], words[1], 0);
    words += 2;
  }
  gint64 values[CALOR_MAX_EVENT_VALUES] = { 0 };
  for (guint i = 0; words[i] != NULL; i++) {
    CalorValueType type = (*kind)->values[i].type;
    double real = g_ascii_strtod(words[i], NULL);
    values[i] = type == CALOR_VALUE_OBJECT
                    ? find_task(maker, words[i])
                    : (gint64)real * (type == CALOR_VALUE_NANOSECONDS ? MS : 1);
    if (type == CALOR_VALUE_REAL)
      memcpy(&values[i], &real, sizeof real);
  }
  event.values = values;
  calor_stream_writer_add_event(maker->stream, *kind, &event);
}

static guint32 add_stack(Maker *maker, char **frames)
{
  guint32 stack = 0;
  for (guint i = 0; frames[i] != NULL; i++)
    stack = calor_stream_writer_stack(maker->stream, stack,
                                      add_frame(maker, frames[i], frames[i + 1] == NULL));
  return stack;
}

static void add_mpi_events(Maker *maker, const GArray *events)
{
  g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
  for (guint i = 0; events != NULL && i < events->len; i++) {
    const MadeMpiEvent *made = &g_array_index(events, MadeMpiEvent, i);
    if (!g_hash_table_contains(stacks, made->stack)) {
      g_auto(GStrv) frames = g_strsplit(made->stack, ";", -1);
      g_hash_table_insert(stacks, (gpointer)made->stack,
                          GUINT_TO_POINTER(add_stack(maker, frames)));
    }
    CalorEvent event = {
      made->span.start_ns,
      made->span.end_ns - made->span.start_ns,
      maker->threads[0],
      CALOR_NO_CPU,
      GPOINTER_TO_UINT(g_hash_table_lookup(stacks, made->stack)),
      find_object(maker, CALOR_OBJECT_MPI_FUNCTION, strrchr(made->stack, '!') + 1, 0),
      made->values,
    };
    calor_stream_writer_add_event(maker->stream, made->kind, &event);
  }
}

static const CalorValueColumn task_sample_values[] = {
  { CALOR_COLUMN_CPU_TIME, CALOR_VALUE_NANOSECONDS }, { CALOR_COLUMN_TASK, CALOR_VALUE_OBJECT }
};
static const CalorEventKind task_sample = { "sample", FALSE, FALSE, 2, task_sample_values };

static void add_line(Maker *maker, const char *line)
{
  g_auto(GStrv) halves = g_strsplit(line, " | ", 2);
  g_auto(GStrv) tags = g_strsplit(halves[1] != NULL ? halves[1] : "serial", " ", -1);
  g_auto(GStrv) words = g_strsplit(halves[0], " ", 3);
  gint64 milliseconds = g_ascii_strtoll(words[0], NULL, 10);
  guint number = words[2] != NULL ? g_ascii_strtoull(words[1] + 1, NULL, 10) : 0;
  g_auto(GStrv) frames = g_strsplit(words[2] != NULL ? words[2] : words[1], ";", -1);
  guint64 *clock_ns = &maker->clocks_ns[number];
  if (maker->threads[number] == 0) {
    g_autofree char *name = g_strdup_printf("t%u", number);
    guint64 start_ns = *clock_ns + (g_str_equal(frames[0], "sleep") ? milliseconds * MS : 0);
    maker->threads[number] =
        calor_stream_writer_add_thread(maker->stream, 1, 100 + number, 0, name, start_ns);
  }
  CalorEvent event = { *clock_ns, milliseconds * MS, maker->threads[number], number % 2 };
  if (g_str_equal(frames[0], "sleep")) {
    *clock_ns += event.duration_ns;
    return;
  }
  event.stack = add_stack(maker, frames);
  gint64 values[2] = { 0 };
  if (g_str_equal(tags[0], "event")) {
    add_any(maker, event, tags + 1);
    return;
  }
  if (g_str_equal(tags[0], "within")) {
    values[1] = find_task(maker, tags[1]);
  } else if (g_str_equal(tags[0], "in")) {
    event.object = find_object(maker, "omp-region", tags[1], 0);
  } else if (g_str_equal(tags[0], "idle")) {
    event.object = find_object(maker, "omp-idle", "", 0);
  } else if (halves[1] != NULL) {
    *clock_ns += add_traced(maker, event, tags);
    return;
  }
  const CalorEventKind *sample =
      maker->made.analysis != NULL ? &calor_event_region_sample : &calor_event_sample;
  if (strstr(maker->made.stacks, "| within") != NULL)
    sample = &task_sample;
  gboolean is_sampled = !g_str_equal(frames[0], CALOR_FRAME_UNSAMPLED);
  gint64 cpu_ns = values[0] = is_sampled ? MS : milliseconds * MS;
  event.values = values;
  for (gint64 i = 0; i < (is_sampled ? milliseconds : 1); i++) {
    *clock_ns += cpu_ns;
    event.start_ns = is_sampled ? *clock_ns : event.start_ns;
    calor_stream_writer_add_event(maker->stream, is_sampled ? sample : &calor_event_unsampled,
                                  &event);
  }
}

static void forget_stream_id(gpointer name, gpointer module, gpointer unused)
{
  ((Module *)module)->stream_id = 0;
}

static void add_run(Maker *maker, guint run, const char *text)
{
  CalorTimeSpan life = maker->made.rank.life;
  g_autoptr(CalorStreamWriter) stream =
      calor_stream_writer_new(maker->dir, run, life.start_ns, NULL);
  g_autoptr(GHashTable) objects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  *maker = (Maker){ maker->made, maker->dir, maker->modules, stream, .objects = objects };
  g_hash_table_foreach(maker->modules, forget_stream_id, NULL);
  calor_stream_writer_add_process(stream, 100, 0, maker->made.program, life.start_ns);
  for (guint i = 0; i < MAX_THREADS; i++)
    maker->clocks_ns[i] = life.start_ns;
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line != NULL; line++) {
    if (**line != '\0')
      add_line(maker, *line);
  }
  add_mpi_events(maker, maker->made.rank.events);
  guint64 end_ns = life.end_ns;
  for (guint i = 0; i < MAX_THREADS; i++)
    end_ns = MAX(end_ns, maker->clocks_ns[i]);
  g_assert_true(maker->made.is_killed ? calor_stream_writer_flush(stream, end_ns, NULL)
                                      : calor_stream_writer_finish(stream, end_ns, CALOR_END_EXITED,
                                                                   maker->made.exit_code, NULL));
}

static void write_manifest(const Maker *maker)
{
  g_autoptr(CalorManifest) manifest = calor_manifest_new();
  manifest->analysis = g_strdup(maker->made.analysis != NULL ? maker->made.analysis : "hotspots");
  manifest->host.cpu_vendor = g_strdup(maker->made.cpu_vendor);
  manifest->host.cpu_family = maker->made.cpu_family;
  manifest->host.cpu_model_number = maker->made.cpu_model;
  manifest->host.quota_millicpus = maker->made.quota_millicpus;
  manifest->command = g_strsplit(maker->made.program, " ", -1);
  manifest->sampler = g_strdup(maker->made.sampler != NULL ? maker->made.sampler : "sw");
  manifest->interval_ns = MS;
  if (maker->made.rank.job != NULL) {
    manifest->job_id = g_strdup(maker->made.rank.job);
    manifest->host.name = g_strdup(maker->made.rank.host);
    manifest->rank = maker->made.rank.number;
    manifest->world_size = maker->made.rank.world_size;
  }
  manifest->complete = manifest->has_stacks = TRUE;
  for (guint i = 0; i < 4; i++)
    g_array_append_vals(manifest->host.cpus,
                        maker->made.has_siblings ? &(CalorCpu){ i, i / 2, 0, TRUE }
                                                 : &(CalorCpu){ i, i, i, TRUE },
                        1);
  g_assert_true(calor_manifest_write(manifest, maker->dir, NULL));
}

char *made_result_write(MadeResult made)
{
  static guint count = 0;
  made.program = made.program != NULL ? made.program : "prog";
  made.source_path = made.source_path != NULL ? made.source_path : "/build/prog.c";
  g_autoptr(GHashTable) modules =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_finish);
  Maker maker = { made,
                  made.rank.job != NULL ? g_strdup_printf("%s.%d", made.rank.job, made.rank.number)
                                        : g_strdup_printf("r%u", count++),
                  modules };
  g_assert_cmpint(g_mkdir_with_parents(maker.dir, 0700), ==, 0);
  write_manifest(&maker);
  g_auto(GStrv) runs = g_strsplit(made.stacks, "--\n", -1);
  for (guint run = 0; runs[run] != NULL; run++)
    add_run(&maker, run, runs[run]);
  g_hash_table_remove_all(modules);
  return maker.dir;
}

CalorProfile *made_profile(const MadeResult *results)
{
  g_autoptr(GPtrArray) dirs = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  for (; results->stacks != NULL; results++)
    g_ptr_array_add(dirs, made_result_write(*results));
  g_autoptr(GError) error = NULL;
  CalorProfile *profile = calor_profile_open((const char *const *)dirs->pdata, NULL, &error);
  g_assert_no_error(error);
  return profile;
}

static void append_rows(GString *text, GPtrArray *rows)
{
  for (guint i = 0; i < rows->len; i++) {
    CalorRow *row = rows->pdata[i];
    CalorMetric metric = calor_tree_metric(calor_row_tree(row));
    g_autofree char *label = calor_row_label(row);
    g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", label);
    for (guint r = 0; r < calor_profile_n_results(calor_tree_profile(calor_row_tree(row))); r++) {
      double scale = calor_metric_info(metric)->unit == CALOR_UNIT_SECONDS ? 1e3 : 1;
      double total_ms = scale * calor_row_value(row, r, metric, CALOR_SCOPE_TOTAL);
      double self_ms = scale * calor_row_value(row, r, metric, CALOR_SCOPE_SELF);
      g_string_append_printf(text, "%c%g", r > 0 ? '>' : ' ', total_ms);
      if (!G_APPROX_VALUE(self_ms, total_ms, 1e-6))
        g_string_append_printf(text, "/%g", self_ms);
    }
    g_assert_cmpint(calor_row_has_children(row), ==, calor_row_children(row)->len > 0);
    if (calor_row_has_children(row)) {
      append_rows(g_string_append(text, " ("), calor_row_children(row));
      g_string_append_c(text, ')');
    }
  }
}

char *made_tree_text(CalorTree *tree)
{
  GString *text = g_string_new(NULL);
  append_rows(text, calor_row_children(calor_tree_root(tree)));
  return g_string_free(text, FALSE);
}

CalorTree *made_table(CalorProfile *profile, const CalorFilter *filter, CalorGrouping grouping)
{
  g_autoptr(CalorFilter) everything = calor_filter_new();
  return calor_query_bottom_up(profile, filter != NULL ? filter : everything, &grouping, 1, FALSE);
}

CalorGroup made_group(CalorProfile *profile, CalorGrouping grouping, const char *text)
{
  g_autoptr(GArray) ids = calor_groups_find(profile, grouping, text);
  g_assert_cmpuint(ids->len, ==, 1);
  return (CalorGroup){ grouping, g_array_index(ids, guint32, 0) };
}

CalorFilter *made_filter(CalorMetric metric)
{
  CalorFilter *filter = calor_filter_new();
  filter->metric = metric;
  return filter;
}

const CalorSummaryItem *made_item(const CalorSummary *summary, const char *label)
{
  for (guint i = 0; i < summary->items->len; i++) {
    const CalorSummaryItem *item = &g_array_index(summary->items, CalorSummaryItem, i);
    if (g_str_equal(item->label, label))
      return item;
  }
  g_error("no item is called %s", label);
}

CalorRow *made_row(CalorTree *tree, const char *label)
{
  GPtrArray *rows = calor_tree_table(tree);
  for (guint i = 0; i < rows->len; i++) {
    g_autofree char *own = calor_row_label(rows->pdata[i]);
    if (g_str_equal(own, label))
      return rows->pdata[i];
  }
  g_error("no row is called %s", label);
}
