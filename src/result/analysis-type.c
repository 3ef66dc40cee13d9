#include "analysis-type.h"

#include "cpus/formula.h"

#include <glib/gi18n.h>

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char *const no_names[] = { NULL };

/* Every analysis that samples has these, and first. */
/* clang-format off */
#define SAMPLING_KNOBS \
  { "sampling-mode", N_("Sampler"), \
    N_("sw samples from inside the program and needs no rights. hw samples from the kernel, also " \
       "in static programs and at high rates. auto takes sw wherever it can."), \
    CALOR_KNOB_CHOICE, "auto", NAMES("auto", "hw", "sw") }, \
  { "sampling-interval", N_("Sampling interval"), \
    N_("CPU time between two samples of a thread. Under sw it is at least the kernel's tick."), \
    CALOR_KNOB_DECIMAL, "1", .minimum = 0.01, .maximum = 1000, .unit = N_("ms") }, \
  { "enable-stack-collection", N_("Collect stacks"), \
    N_("Records the callers of each sample, and not only where it was."), CALOR_KNOB_BOOLEAN, \
    "true" }, \
  { "stack-size", N_("Stack copy size"), \
    N_("The stack that each hw sample copies; 0 is the most that the kernel allows."), \
    CALOR_KNOB_INTEGER, "16384", .minimum = 0, .maximum = 65528, .unit = N_("bytes") }, \
  { "enable-user-tasks", N_("Collect tasks and frames"), \
    N_("Records what the program reports through the ITT API or calor.h. auto does, except in " \
       "hotspots under hw for a program whose own file uses neither."), \
    CALOR_KNOB_CHOICE, "auto", NAMES("auto", "true", "false") }

#define EVENTS_KNOB(title, help) { "event-config", title, help, CALOR_KNOB_TEXT, "" }
#define MORE_EVENTS_KNOB \
  EVENTS_KNOB(N_("Further events"), \
              N_("Events to sample besides those of the analysis, as in -collect-with runsa."))
#define BANDWIDTH_KNOB \
  { "collect-memory-bandwidth", N_("Collect memory bandwidth"), \
    N_("Reads the counters of the memory controllers, where this user may."), \
    CALOR_KNOB_BOOLEAN, "true" }
/* clang-format on */

#define KNOBS(list) list, G_N_ELEMENTS(list)

static const CalorKnob sampling_knobs[] = { SAMPLING_KNOBS };
static const CalorKnob bandwidth_knobs[] = { SAMPLING_KNOBS, BANDWIDTH_KNOB };
static const CalorKnob uarch_knobs[] = { SAMPLING_KNOBS, BANDWIDTH_KNOB, MORE_EVENTS_KNOB };

static const CalorKnob consumption_knobs[] = {
  SAMPLING_KNOBS,
  { "mem-object-size-min-thres", N_("Smallest exact block"),
    N_("Blocks of this size and more are all recorded. Smaller ones are sampled where they are "
       "many, and their figures are then estimates. 0 records every block."),
    CALOR_KNOB_INTEGER, "16384", .minimum = 0, .maximum = 1 << 20, .unit = N_("bytes") },
};

static const CalorKnob access_knobs[] = {
  SAMPLING_KNOBS,
  BANDWIDTH_KNOB,
  { "analyze-mem-objects", N_("Find allocation sites"),
    N_("Traces allocations, so that accesses to the heap are told apart by who allocated."),
    CALOR_KNOB_BOOLEAN, "true" },
  { "mem-object-size-min-thres", N_("Smallest tracked block"),
    N_("Blocks of this size and more are memory objects of their own."), CALOR_KNOB_INTEGER,
    "16384", .minimum = 64, .maximum = 1 << 30, .unit = N_("bytes") },
  MORE_EVENTS_KNOB,
};

static const CalorKnob custom_knobs[] = {
  SAMPLING_KNOBS,
  EVENTS_KNOB(
      N_("Events"),
      N_("EVENT[:sa=N],... as perf, libpfm4 or VTune name them, with a sample after each N. "
         "With none: cycles, instructions, page faults, context switches and migrations.")),
  { "event-mode", N_("Count events in"),
    N_("user leaves out what happens in the kernel, and os all else."), CALOR_KNOB_CHOICE, "all",
    NAMES("all", "user", "os") },
};

static const CalorKnob check_knobs[] = {
  { "level", N_("Level"),
    N_("As ti1 to ti3. 1 finds deadlocks, lock order and misuse, and 2 races too. 3 adds races "
       "with free(), deeper stacks and a longer memory of earlier accesses."),
    CALOR_KNOB_CHOICE, "2", NAMES("1", "2", "3") },
  { "engine", N_("Engine"),
    N_("helgrind runs any program, under Valgrind. sanitizer reads the reports of a build with "
       "-fsanitize=thread. auto takes that if the command names such a build."),
    CALOR_KNOB_CHOICE, "auto", NAMES("auto", "helgrind", "sanitizer") },
};

#define FIGURE(figure) (1U << CALOR_FIGURE_##figure)
#define FIGURES(first, last) (2 * FIGURE(last) - FIGURE(first))
#define FIRST_LEVEL                                                                                \
  (FIGURE(RETIRING) | FIGURE(FRONT_END) | FIGURE(BAD_SPECULATION) | FIGURE(BACK_END)               \
   | FIGURE(SMT_CONTENTION))

static const CalorAnalysisType types[] = {
  { "hotspots", "hs", NAMES("advanced-hotspots"), N_("Hotspots"), N_("Algorithm"),
    N_("Finds the functions, lines and call paths that take the most CPU time."),
    KNOBS(sampling_knobs) },
  { "threading", "tr", NAMES("locksandwaits", "concurrency"), N_("Threading"), N_("Parallelism"),
    N_("Finds where threads wait, for which lock, and who made them wait."), KNOBS(sampling_knobs),
    CALOR_TRACES_WAITS | CALOR_TRACES_OPENMP },
  { "hpc-performance", "hpc", no_names, N_("HPC Performance Characterization"), N_("Parallelism"),
    N_("Finds waits in MPI, serial code, OpenMP regions that lose time, and loops that are not "
       "vectorized."),
    KNOBS(bandwidth_knobs),
    CALOR_TRACES_OPENMP | CALOR_TRACES_MPI | CALOR_SHOWS_HPC | CALOR_COUNTS_EVENTS,
    FIGURE(CPI) | FIGURE(MEMORY) | FIGURES(LLC_MISSES, FLOPS) },
  { "io", "io", no_names, N_("Input and Output"), N_("I/O"),
    N_("Finds whether, where and why a program waits for files, sockets and pipes."),
    KNOBS(sampling_knobs), CALOR_TRACES_IO },
  { "memory-consumption", "mc", no_names, N_("Memory Consumption"), N_("Memory"),
    N_("Finds the code that allocates the most memory, holds it at the peak, or never frees it."),
    KNOBS(consumption_knobs), CALOR_TRACES_MEMORY },
  { "memory-access", "macc", no_names, N_("Memory Access"), N_("Microarchitecture"),
    N_("Finds the code and the data that miss the caches, fault, or use up the memory's "
       "bandwidth."),
    KNOBS(access_knobs), CALOR_COUNTS_EVENTS | CALOR_SAMPLES_ADDRESSES,
    FIGURE(CPI) | FIGURE(MEMORY) | FIGURES(CACHE_MISS_RATE, REMOTE_SHARE) },
  { "uarch-exploration", "ue", NAMES("general-exploration"), N_("Microarchitecture Exploration"),
    N_("Microarchitecture"),
    N_("Finds what keeps the processor from retiring instructions, function by function."),
    KNOBS(uarch_knobs), CALOR_COUNTS_EVENTS | CALOR_SHOWS_PIPELINE, FIGURES(CPI, CACHE_MISS_RATE) },
  { "performance-snapshot", "ps", no_names, N_("Performance Snapshot"), N_("Overview"),
    N_("Looks at the whole program in one run, and says which analysis to run next."),
    KNOBS(bandwidth_knobs), CALOR_COUNTS_EVENTS | CALOR_TAKES_SNAPSHOT,
    FIGURE(CPI) | FIRST_LEVEL | FIGURE(MEMORY) | FIGURES(BRANCH_MISS_RATE, CACHE_MISS_RATE) },
  { "runsa", "runsa", no_names, N_("Custom Events"), N_("Microarchitecture"),
    N_("Samples the hardware and kernel events that you choose."), KNOBS(custom_knobs),
    CALOR_COUNTS_EVENTS | CALOR_COUNTS_CHOSEN },
  { "threading-errors", "ti", NAMES("ti1", "ti2", "ti3"), N_("Threading Errors"), N_("Parallelism"),
    N_("Finds data races, deadlocks and misuse of the thread API."), KNOBS(check_knobs),
    CALOR_CHECKS_THREADS },
};

const CalorAnalysisType *calor_analysis_types(guint *n_types)
{
  *n_types = G_N_ELEMENTS(types);
  return types;
}

const CalorAnalysisType *calor_analysis_type_find(const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS(types); i++) {
    if (g_str_equal(types[i].name, name) || g_str_equal(types[i].code, name)
        || g_strv_contains(types[i].aliases, name))
      return &types[i];
  }
  return NULL;
}

const CalorKnob *calor_analysis_type_find_knob(const CalorAnalysisType *type, const char *name)
{
  for (guint i = 0; i < type->n_knobs; i++) {
    if (g_str_equal(type->knobs[i].name, name))
      return &type->knobs[i];
  }
  return NULL;
}

/* Each of these returns the value, or NULL and what it takes. */

static char *parse_choice(const CalorKnob *knob, const char *text, char **expected)
{
  for (guint i = 0; text[0] != '\0' && knob->choices[i] != NULL; i++) {
    if (g_str_has_prefix(knob->choices[i], text))
      return g_strdup(knob->choices[i]);
  }
  g_autofree char *choices = g_strjoinv(", ", (char **)knob->choices);
  *expected = g_strdup_printf(_("one of %s"), choices);
  return NULL;
}

static char *parse_boolean(const CalorKnob *knob, const char *text, char **expected)
{
  if (g_strv_contains(NAMES("true", "yes", "on", "1"), text))
    return g_strdup("true");
  if (g_strv_contains(NAMES("false", "no", "off", "0"), text))
    return g_strdup("false");
  *expected = g_strdup(_("true or false"));
  return NULL;
}

static char *parse_number(const CalorKnob *knob, const char *text, char **expected)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean is_whole = knob->type == CALOR_KNOB_INTEGER;
  char *end = NULL;
  double number = g_ascii_strtod(text, &end);
  if (end != text && *end == '\0' && number >= knob->minimum && number <= knob->maximum
      && (!is_whole || number == (double)(gint64)number))
    return g_strdup(g_ascii_formatd(buffer, sizeof buffer, "%.10g", number));
  g_autofree char *range =
      g_strdup_printf(is_whole ? _("a whole number from %s to %.0f")
                               /* Translators: it takes a decimal point in every language. */
                               : _("a number from %s to %.0f"),
                      g_ascii_formatd(buffer, sizeof buffer, "%g", knob->minimum), knob->maximum);
  *expected = knob->unit != NULL ? g_strdup_printf("%s (%s)", range, _(knob->unit))
                                 : g_steal_pointer(&range);
  return NULL;
}

char *calor_knob_parse(const CalorKnob *knob, const char *text, GError **error)
{
  static char *(*const parsers[])(const CalorKnob *, const char *, char **) = {
    [CALOR_KNOB_CHOICE] = parse_choice,
    [CALOR_KNOB_BOOLEAN] = parse_boolean,
    [CALOR_KNOB_INTEGER] = parse_number,
    [CALOR_KNOB_DECIMAL] = parse_number,
  };
  if (knob->type == CALOR_KNOB_TEXT)
    return g_strstrip(g_strdup(text));

  g_autofree char *plain = g_strstrip(g_ascii_strdown(text, -1));
  g_autofree char *expected = NULL;
  char *value = parsers[knob->type](knob, plain, &expected);
  if (value == NULL)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _("%s cannot be \"%s\"; give %s"),
                knob->name, text, expected);
  return value;
}

const char *calor_knob_value(const CalorAnalysisType *type, GHashTable *values, const char *name)
{
  const char *value = values != NULL ? g_hash_table_lookup(values, name) : NULL;
  const CalorKnob *knob = calor_analysis_type_find_knob(type, name);
  return value != NULL || knob == NULL ? value : knob->default_value;
}
