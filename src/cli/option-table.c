#include "option-table.h"

#include "job-dir.h"
#include "option-values.h"
#include "problems.h"

#define COLLECT CALOR_ACTION_COLLECT
#define REPORT CALOR_ACTION_REPORT
#define COMMAND CALOR_ACTION_COMMAND
#define ARCHIVE CALOR_ACTION_ARCHIVE
#define IMPORT CALOR_ACTION_IMPORT
#define FINALIZE CALOR_ACTION_FINALIZE
#define ON_RESULTS (COLLECT | REPORT | COMMAND | ARCHIVE | IMPORT | FINALIZE)
#define FIELD(name) .field = G_STRUCT_OFFSET(CalorRequest, name)
#define CHOICES(...) .choices = ((const CalorChoice[]){ __VA_ARGS__, { NULL } })

#define SHORTEST_TIME_S 0.001
#define FRAME_RULE "a frame is judged against the median of its domain"

static const CalorOption options[] = {
  { "collect", 'c', "TYPE", COLLECT, calor_parse_analysis,
    "Runs a program under an analysis and stores a result", .is_action = TRUE, .noun = "analysis",
    .add_choices = calor_add_analyses },
  { "collect-with", 0, "runsa", COLLECT, calor_parse_collector,
    "Samples the events in -knob event-config=EVENT[:sa=N],...; the value ? lists them",
    .is_action = TRUE, .noun = "collector",
    CHOICES({ "runsa", 0, "Samples hardware and kernel events" }) },
  { "report", 'R', "NAME", REPORT, calor_parse_report, "Prints a report on one or more results",
    .is_action = TRUE, .noun = "report", .add_choices = calor_add_reports },
  { "create-suppression-file", 0, "FILE", REPORT, calor_parse_new_suppression_file,
    "Adds a rule to the file for each problem of a result that passes -filter", .is_action = TRUE,
    .needs_full_name = TRUE },
  { "command", 'C', "NAME", COMMAND, calor_parse_command, "Controls a running collection",
    .is_action = TRUE, .noun = "command",
    CHOICES({ "pause", 0, "Stops sampling; the program runs on" }, { "resume", 1, "Samples again" },
            { "stop", 2, "Completes the result, and ends a program that calor started" },
            { "status", 3, "Prints the state of the collection" },
            { "mark", 4, "Puts a mark on the timeline" }) },
  { "archive", 0, NULL, ARCHIVE, NULL,
    "Packs a result or a job into one file, NAME.calor in the current folder, which -r opens",
    .is_action = TRUE },
  { "import", 0, "FILE", IMPORT, calor_parse_path,
    "Makes a result of a recording of perf record, or of folded stacks; - is standard input",
    .is_action = TRUE, FIELD(import_path) },
  { "finalize", 0, NULL, FINALIZE, NULL,
    "Resolves a result's symbols: those that were deferred, and those of debug files and sources "
    "that are here now",
    .is_action = TRUE },
  { "help", 'h', NULL, CALOR_ACTION_HELP, NULL, "Explains an action, as in -help collect hotspots",
    .is_action = TRUE },
  { "version", 0, NULL, CALOR_ACTION_VERSION, NULL, "Prints the version", .is_action = TRUE },

  { "result-dir", 'r', "DIR", ON_RESULTS, calor_parse_result_dir,
    "The result. A new one is r@@@{at} by default: the next free number and the analysis' code. "
    "The default for reading is the highest-numbered one. Reports compare several. "
    "They also read an archive, and ssh:[USER@]HOST[:PORT]:PATH.",
    .suits_exports = TRUE },
  { "user-data-dir", 0, "DIR", ON_RESULTS, calor_parse_path,
    "The folder that holds results, in place of the current one", FIELD(user_data_dir),
    .suits_exports = TRUE },
  { "quiet", 'q', NULL, ON_RESULTS, calor_parse_switch, "Leaves only errors on standard error",
    FIELD(is_quiet), .suits_exports = TRUE },

  { "knob", 'k', "NAME=VALUE", COLLECT, calor_parse_knob, "A setting of the analysis; repeatable",
    .noun = "knob", .add_choices = calor_add_knobs },
  { "target-pid", 0, "PID", COLLECT, calor_parse_integer,
    "Attaches to a running process, which runs on afterwards", FIELD(target_pid), .minimum = 1,
    .maximum = G_MAXINT },
  { "target-process", 0, "NAME", COLLECT, calor_parse_path,
    "Attaches to the one running process of this name", FIELD(target_process) },
  { "analyze-system", 0, NULL, COLLECT, calor_parse_switch,
    "Profiles every process and the kernel, with or without a program", FIELD(analyze_system) },
  { "target-system", 0, "ssh:[USER@]HOST[:PORT]", COLLECT, calor_parse_system,
    "Collects on that host and brings the result here; the program and its paths are the host's" },
  { "target-install-dir", 0, "DIR", COLLECT, calor_parse_path,
    "Where on that host the collector is put; default ~/.cache/calor", FIELD(target_install_dir) },
  { "target-tmp-dir", 0, "DIR", COLLECT, calor_parse_path,
    "Where on that host the result lies during the run; default ~/.cache/calor",
    FIELD(target_tmp_dir) },
  { "duration", 'd', "SECONDS", COLLECT, calor_parse_duration,
    "Ends the collection, and a program that it started, after this time", FIELD(duration_s),
    .minimum = SHORTEST_TIME_S, .maximum = CALOR_LONGEST_TIME_S },
  { "start-paused", 0, NULL, COLLECT, calor_parse_switch, "Takes no samples until -command resume",
    FIELD(start_paused) },
  { "resume-after", 0, "SECONDS", COLLECT, calor_parse_decimal,
    "Starts paused, and resumes after this time", FIELD(resume_after_s),
    .maximum = CALOR_LONGEST_TIME_S },
  { "data-limit", 0, "MB", COLLECT, calor_parse_decimal,
    "Stops collecting at this size while the program runs on. Default 1000; 0 is no limit.",
    FIELD(data_limit_mb), .maximum = 1e9 },
  { "repeat", 0, "N", COLLECT, calor_parse_integer,
    "Stores N runs in one result, so that a comparison knows the noise between runs", FIELD(n_runs),
    .minimum = 1, .maximum = 1000 },
  { "app-working-dir", 0, "DIR", COLLECT, calor_parse_path, "Runs the program in this folder",
    FIELD(working_dir) },
  { "env", 0, "NAME=VALUE", COLLECT, calor_parse_variable,
    "Sets a variable for the program, and not for calor; repeatable" },
  { "follow-child", 0, NULL, COLLECT, calor_parse_switch, "Leaves out child processes",
    .is_on = TRUE, FIELD(follow_child) },
  { "trace-mpi", 0, NULL, COLLECT, calor_parse_switch,
    "Traces MPI calls and messages, as hpc-performance always does", FIELD(traces_mpi) },
  { "embed-sources", 0, NULL, COLLECT | IMPORT, calor_parse_switch,
    "Keeps source text out of the result", .is_on = TRUE, FIELD(embed_sources) },
  { "summary", 0, NULL, COLLECT | IMPORT, calor_parse_switch, "Prints no summary at the end",
    .is_on = TRUE, FIELD(shows_summary) },
  { "return-app-exitcode", 0, NULL, COLLECT, calor_parse_switch,
    "Exits with the program's own status, and not with 4, when that fails",
    FIELD(returns_target_status) },

  { "format", 0, "NAME", REPORT, calor_parse_choice, "The format; default text", FIELD(format),
    .noun = "format",
    CHOICES({ "text", CALOR_FORMAT_TEXT }, { "csv", CALOR_FORMAT_CSV },
            { "json", CALOR_FORMAT_JSON }, { "html", CALOR_FORMAT_HTML }) },
  { "csv-delimiter", 0, "NAME|CHAR", REPORT, calor_parse_delimiter,
    "Separates CSV fields, and implies -format csv; default comma, and tab under VTune's names",
    .noun = "delimiter",
    CHOICES({ "comma", ',' }, { "tab", '\t' }, { "\\t", '\t' }, { "semicolon", ';' },
            { "colon", ':' }),
    .needs_table = TRUE },
  { "report-output", 0, "FILE", REPORT, calor_parse_path,
    "Writes the report to a file, or an export to a new directory", FIELD(output_path),
    .suits_exports = TRUE },
  { "report-width", 0, "N", REPORT, calor_parse_integer,
    "Fits text into N columns. The default is the terminal's width; 0 is no limit.", FIELD(width),
    .maximum = 1000000, .needs_table = TRUE },
  { "group-by", 0, "KEY[,KEY]", REPORT, calor_parse_groupings,
    "What each row stands for; default function", .features = CALOR_REPORT_HAS_GROUPINGS,
    .noun = "grouping", .add_choices = calor_add_groupings },
  { "column", 0, "TEXT[,TEXT]", REPORT, calor_parse_columns,
    "Keeps the columns whose names contain a text, and the grouping columns",
    .features = CALOR_REPORT_HAS_COLUMNS },
  { "filter", 0, "KEY=VALUE", REPORT, calor_parse_filter,
    "Counts only this function, module, thread and so on; KEY!=VALUE leaves it out. Repeats of "
    "one key are ORed.",
    .noun = "filter key", .add_choices = calor_add_filter_keys },
  { "time-filter", 0, "BEGIN:END", REPORT, calor_parse_time_filter,
    "Counts only this span, in seconds from the start; either end may be left out" },
  { "frame-filter", 0, "slow|SHORTEST:LONGEST", REPORT, calor_parse_frame_filter,
    "Counts only the time in slow frames, or in frames of this length in seconds; either end may "
    "be left out" },
  { "limit", 0, "N", REPORT, calor_parse_integer, "Keeps the first N rows; 0 is all", FIELD(limit),
    .maximum = G_MAXINT, .needs_table = TRUE },
  { "metric", 0, "METRIC", REPORT, calor_parse_metric,
    "What rows are ordered, shared out and judged by, and what exports of stacks show; default CPU "
    "Time, but I/O Wait Time for io and Allocation Size for memory-consumption. event:NAME is the "
    "count of an event",
    FIELD(metric), .noun = "metric", .add_choices = calor_add_metrics,
    .features = CALOR_REPORT_HAS_METRIC },
  { "sort-asc", 0, "COLUMN[,COLUMN]", REPORT, calor_parse_rising_order, "Sorts rows, least first",
    .features = CALOR_REPORT_HAS_ORDER },
  { "sort-desc", 0, "COLUMN[,COLUMN]", REPORT, calor_parse_falling_order,
    "Sorts rows, greatest first; the default is the first metric",
    .features = CALOR_REPORT_HAS_ORDER },
  { "source-object", 0, "function=NAME", REPORT, calor_parse_source_object,
    "Lists a function's lines; with -group-by address or basic-block, its instructions",
    .features = CALOR_REPORT_HAS_SOURCE },
  { "fail-on-regression", 0, "[METRIC=]PERCENT", REPORT, calor_parse_gate,
    "With two results, exits with 8 if the second's metric is significantly higher by more than "
    "this. The default metric is Elapsed Time, or CPU Time under a filter.",
    .maximum = 1e9, .noun = "metric", .add_choices = calor_add_gate_metrics },
  { "exit-on-problems", 0, "WHICH", REPORT, calor_parse_choice,
    "Exits with 8 if a check has such problems, and with 2 if it cannot rule them out",
    FIELD(problem_gate), .noun = "kind of problem", .features = CALOR_REPORT_TAKES_CHECKS,
    CHOICES({ "any", CALOR_GATE_ANY_PROBLEM, "Any that is not suppressed" },
            { "new", CALOR_GATE_NEW_PROBLEM, "Any that only the second result has" }) },
  { "suppression-file", 0, "FILE", COLLECT | REPORT, calor_parse_suppression_file,
    "Leaves out the threading errors that its rules cover; repeatable",
    .features = CALOR_REPORT_TAKES_CHECKS, .needs_full_name = TRUE },
  { "report-knob", 0, "show-issues=BOOL", REPORT, calor_parse_report_knob,
    "With false, leaves the advice out of a summary", .needs_table = TRUE },

  { "mpi-layout", 0, "LAYOUT", COLLECT, calor_parse_choice,
    "Where a rank stores its result under mpirun or srun; default node", FIELD(layout),
    .noun = "layout",
    CHOICES({ "node", CALOR_LAYOUT_NODE, "In DIR.HOST/rank.N" },
            { "rank", CALOR_LAYOUT_RANK, "In DIR.N" },
            { "single", CALOR_LAYOUT_SINGLE, "In DIR itself, as if there were no job" }) },
  { "inline-mode", 0, "MODE", COLLECT | REPORT, calor_parse_choice,
    "Whether inlined functions count as functions; default on", FIELD(shows_inlines),
    .noun = "inline mode",
    CHOICES({ "on", TRUE, "Self time goes to the innermost inlined function" },
            { "off", FALSE, "It goes to the function that holds the code" }) },
  { "call-stack-mode", 0, "MODE", COLLECT | REPORT, calor_parse_choice,
    "Where the time of system code goes; default user-plus-one", FIELD(call_stack_mode),
    .noun = "call stack mode",
    CHOICES({ "all", CALOR_STACKS_ALL, "Stays where it was spent" },
            { "user-only", CALOR_STACKS_USER_ONLY, "To the user code that called it" },
            { "user-plus-one", CALOR_STACKS_USER_PLUS_ONE,
              "To the first system function that user code called" }) },
  { "search-dir", 0, "DIR", COLLECT | REPORT | IMPORT | FINALIZE, calor_parse_search_dir,
    "Where to look for debug files, and for programs and libraries that have moved; repeatable" },
  { "source-search-dir", 0, "DIR", COLLECT | REPORT | IMPORT | FINALIZE,
    calor_parse_source_search_dir, "Where to look for source files that have moved; repeatable" },

  { "finalization-mode", 0, "MODE", COLLECT, calor_parse_choice,
    "When symbols are resolved; default full. No mode drops samples.", FIELD(finalization),
    .noun = "finalization mode",
    CHOICES(
        { "full", CALOR_FINALIZE_DURING_RUN, "While the program runs" },
        { "fast", CALOR_FINALIZE_AT_FIRST_USE, "After it, for the summary or the first report" },
        { "deferred", CALOR_FINALIZE_LATER, "By -finalize or the first report; no summary" },
        { "none", CALOR_FINALIZE_LATER }) },
  { "auto-finalize", 0, NULL, COLLECT, calor_parse_switch, "As -finalization-mode deferred",
    .is_on = TRUE, FIELD(auto_finalizes) },
  { "count-unit", 0, "TIME|RATE", IMPORT, calor_parse_count_unit,
    "The CPU time that a count of 1 in folded stacks stands for, such as us, 10ms or 99Hz",
    .minimum = 1, .maximum = 1e12 },

  /* A result never holds raw stacks. */
  { "discard-raw-data", 0, NULL, COLLECT | REPORT, calor_parse_switch },
  { "run-pass-thru", 0, "TEXT", COLLECT, calor_parse_idle,
    .idle = { CALOR_NAMES("--no-altstack", "-no-altstack", "-timestamp=sys", "--timestamp=sys"),
              "the collector takes no such options" } },
  { "mrte-mode", 0, "MODE", COLLECT, calor_parse_idle,
    .idle = { CALOR_NAMES("auto", "native"), "Java and .NET runtimes are not traced" } },
  { "strategy", 0, "TEXT", COLLECT, calor_parse_idle,
    .idle = { CALOR_NAMES(":trace:trace"),
              "every child process is profiled; use -no-follow-child, or -filter in a report" } },
  { "target-duration-type", 0, "TYPE", COLLECT, calor_parse_idle,
    .idle = { CALOR_NAMES("veryshort", "short"),
              "it does not lengthen the interval; use -knob sampling-interval=MS" } },
  { "allow-multiple-runs", 0, NULL, COLLECT, calor_parse_idle, .needs_full_name = TRUE,
    .idle = { CALOR_NAMES("false"), "events that do not fit share the counters in one run" } },
  { "verbose", 0, NULL, COLLECT | REPORT, calor_parse_idle, .needs_full_name = TRUE,
    .idle = { CALOR_NAMES("false"), "all that there is to say is said" } },
  { "slow-frames-threshold", 0, "RATE", COLLECT, calor_parse_idle, .needs_full_name = TRUE,
    .idle = { NULL, FRAME_RULE } },
  { "fast-frames-threshold", 0, "RATE", COLLECT, calor_parse_idle, .needs_full_name = TRUE,
    .idle = { NULL, FRAME_RULE } },
  { "cpu-mask", 0, "CPUS", COLLECT, calor_parse_idle, .needs_full_name = TRUE,
    .idle = { CALOR_NAMES("all"), "every CPU is sampled; use -filter cpuid=N in a report" } },
  { "ring-buffer", 0, "SECONDS", COLLECT, calor_parse_idle, .needs_full_name = TRUE,
    .idle = { CALOR_NAMES("0"), "the whole run is kept; use -time-filter in a report" } },
  { "loop-mode", 0, "MODE", COLLECT | REPORT, calor_parse_idle, .needs_full_name = TRUE,
    .idle = { CALOR_NAMES("function-only"), "use -group-by loop in a report" } },
  { "show-as", 0, "KIND", REPORT, calor_parse_idle, .needs_full_name = TRUE,
    .idle = { CALOR_NAMES("values"),
              "each column has one unit; -column Samples adds the samples" } },
  { "cumulative-threshold-percent", 0, "PERCENT", REPORT, calor_parse_idle, .needs_full_name = TRUE,
    .idle = { CALOR_NAMES("100"), "every row is printed; use -limit N" } },

};

gboolean calor_option_suits(const CalorOption *option, const CalorReportType *report)
{
  if (report->features & CALOR_REPORT_IS_EXPORT)
    return option->suits_exports || !option->help;
  return !(option->features & ~report->features) && !(option->needs_table && report->own_format);
}

const CalorOption *calor_options(guint *n_options)
{
  *n_options = G_N_ELEMENTS(options);
  return options;
}

const CalorOption *calor_option_of_action(CalorAction action)
{
  for (guint i = 0; i < G_N_ELEMENTS(options); i++) {
    if (options[i].is_action && options[i].actions == action)
      return &options[i];
  }
  return NULL;
}

GArray *calor_option_choices(const CalorOption *option, const CalorRequest *request)
{
  GArray *choices = calor_choices_new();

  for (const CalorChoice *choice = option->choices; choice && choice->name; choice++)
    calor_choices_add(choices, *choice);
  if (option->add_choices)
    option->add_choices(request, choices);
  return choices;
}

gboolean calor_option_pick(const CalorOption *option, const CalorRequest *request,
                           const char *typed, int *id, GError **error)
{
  g_autoptr(GArray) choices = calor_option_choices(option, request);
  const CalorChoice *choice =
      calor_choices_match(choices, &(CalorChoiceKind){ option->noun }, typed, error);

  if (choice)
    *id = choice->id;
  return choice != NULL;
}
