#include "arguments.h"
#include "command-line.h"

#include <string.h>

static CalorRequest *try_parse(const char *line, GError **error)
{
  g_auto(GStrv) words = NULL;
  g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
  return calor_command_line_parse((const char *const *)words, error);
}

static CalorRequest *parse(const char *line)
{
  g_autoptr(GError) error = NULL;
  CalorRequest *request = try_parse(line, &error);
  g_assert_no_error(error);
  return request;
}

static void assert_refused(const char *line, const char *words)
{
  g_autoptr(GError) error = NULL;
  g_assert_null(try_parse(line, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  if (!strstr(error->message, words))
    g_error("%s: \"%s\" lacks \"%s\"", line, error->message, words);
}

static void test_spellings(void)
{
  static const char *const lines[] = {
    "-collect hotspots -result-dir out -quiet -- ./app -q",
    "--collect=hotspots --result-dir=out --quiet ./app -q",
    "-q -r out -c hs ./app -q",
    "-r=out '-collect hotspot' –quiet ./app -q",
    "—coll adv –result–dir out -qui – ./app -q",
    "-no-quiet '-res-d   out' -c HOTSPOTS -q ./app -q",
  };

  for (guint i = 0; i < G_N_ELEMENTS(lines); i++) {
    g_autoptr(CalorRequest) request = parse(lines[i]);
    g_assert_cmpint(request->action, ==, CALOR_ACTION_COLLECT);
    g_assert_cmpstr(request->analysis->name, ==, "hotspots");
    g_assert_cmpstr(request->result_dirs->pdata[0], ==, "out");
    g_assert_true(request->is_quiet);
    g_assert_cmpstrv(request->target, ((const char *const[]){ "./app", "-q", NULL }));
  }
}

static void test_collection_options(void)
{
  g_autoptr(CalorRequest) request =
      parse("-k sampling-m=h -c hs -k sampling-interval=0.5 -duration 2.5 -resume-after 1 "
            "-data-limit=0 -repeat 3 -no-follow -no-embed -no-summ -return-app "
            "-search-dir src:rp=/ -search-dir all:r=/usr -search-dir /dev -- -odd");

  g_assert_cmpstr(g_hash_table_lookup(request->knobs, "sampling-mode"), ==, "hw");
  g_assert_cmpstr(g_hash_table_lookup(request->knobs, "sampling-interval"), ==, "0.5");
  g_assert_cmpfloat(request->duration_s, ==, 2.5);
  g_assert_cmpfloat(request->resume_after_s, ==, 1);
  g_assert_cmpfloat(request->data_limit_mb, ==, 0);
  g_assert_cmpint(request->n_runs, ==, 3);
  g_assert_false(request->follow_child || request->embed_sources || request->shows_summary);
  g_assert_true(request->returns_target_status);
  g_assert_cmpstrv(request->source_search_dirs->pdata,
                   ((const char *const[]){ "/", "/usr", NULL }));
  g_assert_cmpstrv(request->search_dirs->pdata, ((const char *const[]){ "/usr", "/dev", NULL }));
  g_assert_cmpstr(request->target[0], ==, "-odd");
  g_assert_cmpuint(request->notices->len, ==, 0);
}

static void test_report_options(void)
{
  g_autoptr(CalorRequest) request =
      parse("-R hot -r a -r b -group-by thread,source-l -group-by thread -csv-del tab "
            "'-column=CPU Time:Self, Module' -sort-asc Module -time-filter 0.5: "
            "-filter 'function!=operator==' -filter 'Source File=a b.c' -filter TID=7 "
            "-filter 'Function Stack' -filter function-stack=main -fail 'cpu time=10%'");
  const CalorNamedCondition *conditions = (gpointer)request->conditions->data;

  g_assert_cmpint(request->format, ==, CALOR_FORMAT_CSV);
  g_assert_cmpint(request->delimiter, ==, '\t');
  g_assert_cmpuint(request->groupings->len, ==, 2);
  g_assert_cmpint(g_array_index(request->groupings, CalorGrouping, 1), ==, CALOR_BY_SOURCE_LINE);
  g_assert_cmpstr(request->columns->pdata[1], ==, "Module");
  g_assert_cmpuint(g_array_index(request->times, CalorTimeCondition, 0).span.start_ns, ==, 5e8);
  g_assert_cmpuint(request->conditions->len, ==, 4);
  g_assert_true(conditions[0].condition.exclude);
  g_assert_cmpstr(conditions[0].value, ==, "operator==");
  g_assert_cmpint(conditions[1].condition.group.grouping, ==, CALOR_BY_SOURCE_FILE);
  g_assert_cmpint(conditions[2].condition.group.grouping, ==, CALOR_BY_THREAD_ID);
  g_assert_true(conditions[3].condition.with_callees);
  g_assert_cmpstr(request->gate_metric, ==, "CPU Time");
  g_assert_cmpfloat(request->gate_percent, ==, 10);
  g_assert_cmpuint(request->notices->len, ==, 0);
}

static void test_refusals(void)
{
  static const char *const cases[][2] = {
    { "./app", "no action" },
    { "-c hotpsots app", "did you mean 'hotspots'" },
    { "-c hs -reslut-dir r app", "did you mean '-result-dir'" },
    { "-col hs app", "-collect or -column" },
    { "-c hs", "no program" },
    { "-c hs '-target-pid 12' app", "a program to start does not go with -target-pid" },
    { "-c hs -target-pid 12 -target-process app", "give one of the two" },
    { "-c hs -target-pid 12 -analyze-system", "-filter process-id" },
    { "-c hs -target-pid 12 -repeat 2", "-repeat does not go" },
    { "-c hs -target-process app -env A=1", "-env does not go" },
    { "-c hs -analyze-system -k sampling-mode=sw app", "only hw" },
    { "-c hs -analyze-system -no-follow-child app", "-no-follow-child does not go" },
    { "-c hs -R summary app", "two actions" },
    { "-c hs -r -- app", "needs a value" },
    { "-c hs -r -no-summary app", "needs a value" },
    { "-c hs -r '' app", "needs a value" },
    { "-c hs -r a -r b app", "at most 1 result" },
    { "-c hs -quiet=yes app", "takes no value" },
    { "-c hs -format csv app", "does not apply to -collect" },
    { "-c hs -duration nan app", "give a number" },
    { "-c hs -duration 1,5 app", "give a number" },
    { "-c hs -duration 1 -resume-after 2 app", "before -resume-after" },
    { "-c hs -repeat 0 app", "from 1 to" },
    { "-c hs -k sampling-mode app", "needs a value" },
    { "-c hs -k sampling-mode=fast app", "auto, hw, sw" },
    { "-c hs -k stack-sise=1 app", "did you mean 'stack-size'" },
    { "-R hotspots r000hs", "name a result with -r" },
    { "-R hotspots -duration 1", "does not apply to -report" },
    { "-R summary -group-by thread", "does not apply to the summary report" },
    { "-R hotspots -group-by source", "ambiguous" },
    { "-R hotspots -group-by ,", "names nothing" },
    { "-R hotspots -filter fucntion=f", "did you mean 'function'" },
    { "-R hotspots -time-filter 2:1", "BEGIN:END" },
    { "-R hotspots -time-filter 2", "BEGIN:END" },
    { "-R hotspots -frame-filter 0.02", "SHORTEST:LONGEST" },
    { "-R hotspots -limit -1", "whole number" },
    { "-R hotspots -csv-delimiter '\"'", "other than a quote" },
    { "-R hotspots -source-object main", "function=NAME" },
    { "-R hotspots -r a -fail-on-regression 5", "two results" },
    { "-R hotspots -r a -r b -fail-on-regression Heat=5", "unknown metric" },
    { "-c hs -k event-config=cycles app", "use -collect-with runsa" },
    { "-version -q", "does not apply" },
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_refused(cases[i][0], cases[i][1]);
}

static void test_vtune_settings(void)
{
  g_autoptr(CalorRequest) needless =
      parse("-c hs -run-pass-thru --no-altstack '-mrte-mode native' -discard-raw-data "
            "-finalization-mode full -auto-finalize -no-trace-mpi -k analyze-openmp=false app");
  g_assert_cmpuint(needless->notices->len, ==, 0);

  g_setenv("AMPLXE_RUNTOOL_OPTIONS", "--profiling-signal 33", TRUE);
  g_autoptr(CalorRequest) undone =
      parse("-c hs -mrte-mode managed -strategy ld:notrace:notrace -k analyze-openmp=true app");
  g_unsetenv("AMPLXE_RUNTOOL_OPTIONS");
  g_assert_cmpuint(undone->notices->len, ==, 4);

  g_autoptr(CalorRequest) copied =
      parse("-c hs -follow-child -mrte-mode=auto -target-duration-type=short -d 5 "
            "-no-allow-multiple-runs -no-analyze-system -slow-frames-threshold=40 "
            "-k stack-type=software -k mrte-type=java,python -verbose app");
  g_assert_cmpuint(copied->notices->len, ==, 3);
  g_assert_cmpstr(calor_option_find("-ver", NULL)->name, ==, "version");
}

static void test_help_topics(void)
{
  static const char *const cases[][2] = {
    { "-help", NULL },
    { "-h collect", "collect" },
    { "--help -report top-down", "report" },
    { "-help=command", "command" },
    { "-collect hotspots -help", "collect" },
    { "-help group-by", "group-by" },
    { "-collect ?", "collect" },
    { "-R hotspots -format ?", "format" },
    { "-c hs -k sampling-mode=?", "knob" },
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(CalorRequest) request = parse(cases[i][0]);
    g_assert_cmpint(request->action, ==, CALOR_ACTION_HELP);
    g_assert_cmpstr(request->topic ? request->topic->name : NULL, ==, cases[i][1]);
  }
}

static char *shorten(const char *name, GRand *random)
{
  g_auto(GStrv) words = g_strsplit(name, "-", -1);
  for (guint i = 0; words[i]; i++)
    words[i][g_rand_int_range(random, 1, (int)strlen(words[i]) + 1)] = '\0';
  return g_strjoinv("-", words);
}

/* An abbreviation means its option or is refused. It never means another, unless it is that one's
 * short name. */
static void test_abbreviations(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  guint n_options, n_understood = 0;
  const CalorOption *options = calor_options(&n_options);

  for (guint round = 0; round < 3000; round++) {
    const CalorOption *meant = &options[round % n_options];
    g_autofree char *typed =
        meant->needs_full_name ? g_strdup(meant->name) : shorten(meant->name, random);
    g_autoptr(GError) error = NULL;
    const CalorOption *found = calor_option_find(typed, &error);
    if (!found)
      g_assert_true(strstr(error->message, meant->name) && strstr(error->message, "ambiguous"));
    else if (found != meant)
      g_assert_true(found->short_name == typed[0] && !typed[1]);
    n_understood += found == meant;
  }
  g_assert_cmpuint(n_understood, >, 1500);
}

/* The help lists every name of a choice. */
static void test_analyses_are_named_once(void)
{
  g_autoptr(GArray) choices = calor_option_choices(calor_option_find("collect", NULL), NULL);
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

  g_assert_cmpuint(choices->len, >, 0);
  for (guint i = 0; i < choices->len; i++)
    g_assert_true(g_hash_table_add(names, (gpointer)calor_choice_at(choices, i)->name));
}

/* Any words give a request or one usage error. */
static void test_random_lines(void)
{
  static const char *const words[] = {
    "",        "-",    "--",    "–",    "=",        "?",   "!=",        ",",    ":",
    "1",       "-1",   "1e999", "hs",   "hotspots", "csv", "function=", "=x",   "a=b",
    "src:rp=", "\xff", "- -",   "-no-", "---",      "-c",  "-R",        "stop",
  };
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  guint n_options, n_accepted = 0;
  const CalorOption *options = calor_options(&n_options);

  for (guint round = 0; round < 5000; round++) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, round % 2 ? "-c=hs" : "-R=hotspots");
    for (int n = g_rand_int_range(random, 1, 4); n > 0; n--) {
      g_autofree char *option =
          g_strconcat("-", options[g_rand_int_range(random, 0, (int)n_options)].name, NULL);
      g_strv_builder_add(builder, option);
      g_strv_builder_add(builder, words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);
    }
    g_auto(GStrv) line = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    g_autoptr(CalorRequest) request = calor_command_line_parse((const char *const *)line, &error);
    if (request)
      g_assert_no_error(error);
    else
      g_assert_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
    n_accepted += request != NULL;
  }
  g_assert_cmpuint(n_accepted, >, 100);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_unsetenv("AMPLXE_RUNTOOL_OPTIONS");
  g_test_add_func("/grammar/spellings", test_spellings);
  g_test_add_func("/grammar/collection-options", test_collection_options);
  g_test_add_func("/grammar/report-options", test_report_options);
  g_test_add_func("/grammar/refusals", test_refusals);
  g_test_add_func("/grammar/vtune-settings", test_vtune_settings);
  g_test_add_func("/grammar/help-topics", test_help_topics);
  g_test_add_func("/grammar/abbreviations", test_abbreviations);
  g_test_add_func("/grammar/analyses-are-named-once", test_analyses_are_named_once);
  g_test_add_func("/grammar/random-lines", test_random_lines);
  return g_test_run();
}
