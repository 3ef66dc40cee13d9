#include "command-line.h"

#include "arguments.h"
#include "option-values.h"
#include "problems.h"

#include <unistd.h>

#define PASS_THROUGH_VARIABLE "AMPLXE_RUNTOOL_OPTIONS"
#define NEEDS_PROGRAM "leave it out, or have calor start the program"

static const CalorArgument *argument_at(const GArray *arguments, guint index)
{
  return &g_array_index(arguments, CalorArgument, index);
}

static gboolean apply(CalorRequest *request, const CalorArgument *argument, GError **error)
{
  const CalorOption *option = argument->option;
  return !option->parse || option->parse(request, option, argument->value, error);
}

static gboolean is_question(const CalorArgument *argument)
{
  return !g_strcmp0(argument->value, "?");
}

/* Only a result knows its columns. */
static gboolean needs_result_to_answer(const CalorOption *option)
{
  return (option->features & (CALOR_REPORT_HAS_COLUMNS | CALOR_REPORT_HAS_ORDER)) != 0;
}

static const CalorArgument *find_question(const CalorRequest *request, const GArray *arguments)
{
  for (guint i = 0; i < arguments->len; i++) {
    const CalorArgument *argument = argument_at(arguments, i);
    if (is_question(argument) && !(request->report && needs_result_to_answer(argument->option)))
      return argument;
  }
  return NULL;
}

/* -help may go with another action, which is then its topic. */
static gboolean read_action(CalorRequest *request, const GArray *arguments,
                            const CalorArgument **help, GError **error)
{
  const CalorOption *chosen = NULL;

  for (guint i = 0; i < arguments->len; i++) {
    const CalorArgument *argument = argument_at(arguments, i);
    const CalorOption *option = argument->option;
    if (option->actions == CALOR_ACTION_HELP) {
      *help = argument;
    } else if (option->is_action) {
      if (chosen)
        return calor_usage_error(error, "-%s and -%s are two actions; run calor once for each",
                                 chosen->name, option->name);
      chosen = option;
      request->action = option->actions;
      if (!is_question(argument) && !apply(request, argument, error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean read_help_topic(CalorRequest *request, const CalorArgument *help, GError **error)
{
  char **words = request->target;
  const char *name = help->value && *help->value ? help->value : *words ? *words++ : NULL;

  request->topic = calor_option_of_action(request->action);
  request->action = CALOR_ACTION_HELP;
  if (request->topic || !name || g_str_equal(name, "?"))
    return TRUE;

  request->topic = calor_option_find(name, error);
  if (!request->topic)
    return FALSE;
  return !*words || !request->topic->is_action
         || apply(request, &(CalorArgument){ request->topic, *words }, error);
}

static gboolean check_applies(const CalorRequest *request, const CalorOption *option,
                              GError **error)
{
  if (!(option->actions & request->action)) {
    const CalorOption *owner = calor_option_of_action(option->actions & -option->actions);
    return calor_usage_error(error, "-%s does not apply to -%s; it goes with -%s", option->name,
                             calor_option_of_action(request->action)->name, owner->name);
  }
  if (request->report && !calor_option_suits(option, request->report))
    return calor_usage_error(error,
                             "-%s does not apply to the %s report; see calor -help report %s",
                             option->name, request->report->name, request->report->name);
  return TRUE;
}

static gboolean apply_options(CalorRequest *request, const GArray *arguments, GError **error)
{
  for (guint i = 0; i < arguments->len; i++) {
    const CalorArgument *argument = argument_at(arguments, i);
    if (!argument->option->is_action
        && !(check_applies(request, argument->option, error) && apply(request, argument, error)))
      return FALSE;
  }
  return TRUE;
}

/* The option that takes the place of a program, or widens the view beyond it; or NULL. */
static const char *name_scope(const CalorRequest *request)
{
  if (request->target_pid)
    return "-target-pid";
  if (request->target_process)
    return "-target-process";
  return request->analyze_system ? "-analyze-system" : NULL;
}

static gboolean check_target(const CalorRequest *request, GError **error)
{
  const char *scope = name_scope(request);
  gboolean attaches = request->target_pid || request->target_process;
  gboolean launches = *request->target != NULL;
  const char *mode = calor_knob_value(request->analysis, request->knobs, "sampling-mode");
  const struct {
    gboolean holds;
    const char *setting, *remedy;
  } conflicts[] = {
    { request->target_pid && request->target_process, "-target-process", "give one of the two" },
    { attaches && request->analyze_system, "-analyze-system",
      "profile the system, and use -filter process-id=PID in a report" },
    { attaches && launches, "a program to start", "give one of the two" },
    { g_strcmp0(mode, "sw") == 0, "sampling-mode=sw",
      "leave out the knob, since only hw can do this" },
    { request->analyze_system && !request->follow_child, "-no-follow-child",
      "leave it out, and use -filter in a report" },
    { !launches && request->n_runs > 1, "-repeat", NEEDS_PROGRAM },
    { !launches && request->traces_mpi, "-trace-mpi", NEEDS_PROGRAM },
    { !launches && request->variables->pdata[0], "-env", NEEDS_PROGRAM },
    { !launches && request->working_dir, "-app-working-dir", NEEDS_PROGRAM },
    { !launches && request->returns_target_status, "-return-app-exitcode", NEEDS_PROGRAM },
  };

  if (!scope && !launches)
    return calor_usage_error(error, "there is no program to profile; name it last, as in calor "
                                    "-collect hotspots -- ./app");
  for (gsize i = 0; scope && i < G_N_ELEMENTS(conflicts); i++)
    if (conflicts[i].holds)
      return calor_usage_error(error, "%s does not go with %s; %s", conflicts[i].setting, scope,
                               conflicts[i].remedy);
  return TRUE;
}

static gboolean check_whole_run(const CalorRequest *request, GError **error)
{
  const char *setting =
      request->start_paused || request->resume_after_s > 0 ? "a pause" : name_scope(request);

  if (!(request->analysis->features & CALOR_CHECKS_THREADS))
    return TRUE;
  if (request->traces_mpi)
    return calor_usage_error(error, "a check for threading errors times no MPI calls; leave out "
                                    "-trace-mpi, or use hpc-performance");
  return !setting
         || calor_usage_error(
             error,
             "%s does not go with a check for threading errors, which has to see a "
             "program from its start; run calor -collect ti2 -- ./app",
             setting);
}

static gboolean check_collection(CalorRequest *request, GError **error)
{
  const char *passed = g_getenv(PASS_THROUGH_VARIABLE);

  if (!check_whole_run(request, error) || !check_target(request, error))
    return FALSE;
  if (!request->target_system && (request->target_install_dir || request->target_tmp_dir))
    calor_request_notice(request, "-target-install-dir and -target-tmp-dir have no effect: they go "
                                  "with -target-system");
  if (request->duration_s > 0 && request->resume_after_s >= request->duration_s)
    return calor_usage_error(error, "-duration would end the program before -resume-after starts "
                                    "the sampling; make it the longer of the two");
  if (!request->shows_summary
      && (!request->shows_inlines || request->call_stack_mode != CALOR_STACKS_USER_PLUS_ONE))
    calor_request_notice(request,
                         "-inline-mode and -call-stack-mode have no effect with -no-summary: "
                         "a result serves every mode; give them to -report");
  if (passed && *passed)
    calor_apply_idle_rule(request, &calor_option_find("run-pass-thru", NULL)->idle,
                          PASS_THROUGH_VARIABLE, passed);
  return TRUE;
}

static gboolean check_own_format(const CalorRequest *request, GError **error)
{
  const CalorReportType *report = request->report;

  if (request->format > CALOR_FORMAT_TEXT && !(report->formats & 1U << request->format))
    return calor_usage_error(error, "-report %s writes %s; leave out -format", report->name,
                             report->own_format);
  if (report->is_binary && !request->output_path && isatty(STDOUT_FILENO))
    return calor_usage_error(error,
                             "-report %s writes %s, which is no text; name it with -report-output "
                             "FILE",
                             report->name, report->own_format);
  return TRUE;
}

static gboolean check_report(CalorRequest *request, GError **error)
{
  if (request->has_gate && request->result_dirs->len != 2)
    return calor_usage_error(error,
                             "-fail-on-regression needs two results; give -r BEFORE -r AFTER");

  if (request->report->features & CALOR_REPORT_IS_EXPORT && !request->output_path)
    return calor_usage_error(error, "-report %s makes a directory; name it with -report-output DIR",
                             request->report->name);

  if (request->report->own_format && !check_own_format(request, error))
    return FALSE;

  if (request->format == CALOR_UNSET)
    request->format = request->delimiter == CALOR_UNSET ? CALOR_FORMAT_TEXT : CALOR_FORMAT_CSV;
  if (request->delimiter != CALOR_UNSET && request->format != CALOR_FORMAT_CSV)
    calor_request_notice(request, "-csv-delimiter has no effect: it goes with -format csv");
  if (request->width > 0 && request->format != CALOR_FORMAT_TEXT)
    calor_request_notice(request, "-report-width has no effect: it goes with -format text");
  return TRUE;
}

static gboolean check_request(CalorRequest *request, GError **error)
{
  if (request->lists_choices) {
    request->action = CALOR_ACTION_HELP;
    return TRUE;
  }
  if (!calor_request_check_problems(request, error))
    return FALSE;
  if (request->action == CALOR_ACTION_COLLECT)
    return check_collection(request, error);
  if (*request->target)
    return calor_usage_error(error, "'%s' is no option, and -%s runs no program%s",
                             *request->target, calor_option_of_action(request->action)->name,
                             request->action == CALOR_ACTION_VERSION ? "; leave it out"
                                                                     : "; name a result with -r");
  return request->action != CALOR_ACTION_REPORT || check_report(request, error);
}

static gboolean read_request(CalorRequest *request, GError **error)
{
  g_autoptr(GArray) arguments = calor_arguments_split(request->arguments, &request->target, error);
  const CalorArgument *help = NULL;

  if (!arguments || !read_action(request, arguments, &help, error))
    return FALSE;

  const CalorArgument *question = find_question(request, arguments);
  if (help)
    return read_help_topic(request, help, error);
  if (question) {
    request->topic = question->option;
    request->lists_choices = TRUE;
  } else if (!request->action) {
    return calor_usage_error(error, "there is no action; start with calor -collect hotspots -- "
                                    "PROGRAM, or see calor -help");
  } else if (!apply_options(request, arguments, error)) {
    return FALSE;
  }
  return check_request(request, error);
}

CalorRequest *calor_command_line_parse(const char *const *arguments, GError **error)
{
  g_autoptr(CalorRequest) request = calor_request_new(arguments);
  return read_request(request, error) ? g_steal_pointer(&request) : NULL;
}
