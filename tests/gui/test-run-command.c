#include "run-command.h"

/* Keys and texts alternate. */
static CalorRunCommand *build(const char *const *settings)
{
  g_autoptr(CalorRunConfig) config = calor_run_config_new();

  calor_run_config_set(config, "application", "/bin/sh");
  for (; settings[0]; settings += 2)
    calor_run_config_set(config, settings[0], settings[1]);
  return calor_run_command_new(config, "/no such/project", FALSE);
}

static void test_line(void)
{
  g_autoptr(CalorRunCommand) command = build((const char *[]){
      "parameters", "-c 'echo \"$A\"'", "environment", "A='x y' B=", "knob.sampling-mode", "hw",
      "knob.sampling-interval", "1.0", "duration", " 2.50 ", "follow-child", "false", "search-dir",
      "/ /usr", NULL });
  g_autofree char *line = calor_run_command_format(command);

  g_assert_cmpuint(g_hash_table_size(command->problems), ==, 0);
  g_assert_cmpstr(strstr(line, "-collect"), ==,
                  "-collect hotspots -quiet -r '/no such/project/r000hs' -knob sampling-mode=hw "
                  "-duration 2.5 -no-follow-child -search-dir / -search-dir /usr "
                  "-env 'A=x y' -env B= -app-working-dir /bin -- /bin/sh -c 'echo \"$A\"'");
}

static void test_finds_program(void)
{
  g_autoptr(CalorRunCommand) on_path =
      build((const char *[]){ "application", "sh", "environment", "PATH=/none:/bin", NULL });
  g_autoptr(CalorRunCommand) relative =
      build((const char *[]){ "application", "./sh", "working-dir", "/bin", NULL });

  g_assert_cmpstr(on_path->program, ==, "/bin/sh");
  g_assert_cmpstr(relative->program, ==, "/bin/sh");
}

static void test_problems(void)
{
  static const char *const cases[][3] = {
    { "application", "", "Choose" },
    { "application", "/bin/sh -c ls", "next field" },
    { "application", "/bin", "not a file" },
    { "application", "/etc/passwd", "chmod +x" },
    { "parameters", "\"a", "not closed" },
    { "working-dir", "/no such", "no folder" },
    { "environment", "A=two words", "words" },
    { "duration", "1,5", "a number" },
    { "repeat", "0", "from 1" },
    { "knob.sampling-mode", "fast", "auto" },
    { "analysis", "future", "future" },
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(CalorRunCommand) command = build((const char *[]){ cases[i][0], cases[i][1], NULL });

    g_assert_cmpuint(g_hash_table_size(command->problems), ==, 1);
    g_assert_nonnull(strstr(g_hash_table_lookup(command->problems, cases[i][0]), cases[i][2]));
  }
}

static void test_shell_syntax_is_pointed_out(void)
{
  g_autoptr(CalorRunCommand) command =
      build((const char *[]){ "parameters", "< input", "environment", "PATH=/a:$PATH", NULL });

  g_assert_cmpuint(g_hash_table_size(command->problems), ==, 0);
  g_assert_cmpuint(g_hash_table_size(command->cautions), ==, 2);
}

static void test_places_and_targets(void)
{
  static const struct {
    const char *settings[13];
    const char *part;
  } cases[] = {
    { { "launcher", "env -i" }, "cd /bin && env -i /" },
    { { "trace-mpi", "true" }, "r000hs' -trace-mpi -app" },
    { { "trace-mpi", "true", "analysis", "hpc-performance" }, "r000hpc' -app" },
    { { "what", "attach", "process", "1", "repeat", "3" }, "r000hs' -target-pid 1" },
    { { "what", "attach", "process", "my app" }, "-target-process 'my app'" },
    { { "what", "system", "duration", "2", "launcher", "mpirun" }, "-duration 2 -analyze-system" },
    { { "where", "ssh", "host", "me@far:22", "application", "~/no/app" },
      "-target-system ssh:me@far:22 -app-working-dir ./no -- ./no/app" },
    { { "where", "ssh", "host", "far", "application", "./app", "working-dir", "/no", "launcher",
        "mpirun -n 2" },
      "-app-working-dir /no -- mpirun -n 2 /no/app" },
    { { "where", "ssh", "host", "far", "application", "no/app", "launcher", "mpirun" },
      "-app-working-dir ./no -- mpirun ./app" },
    { { "where", "batch", "host", "far", "application", "~/my app", "parameters", "~/a $(b)" },
      "srun calor -collect hotspots -quiet -r \"$SLURM_SUBMIT_DIR/\"r000hs -app-working-dir ~ -- "
      "~/'my app' '~/a' '$(b)'" },
    { { "where", "batch", "script", "#!/bin/sh\n# @COMMAND@\nmpirun @COMMAND@ >log" },
      "-- /bin/sh >log" },
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(CalorRunCommand) command = build(cases[i].settings);
    g_autofree char *line = calor_run_command_format(command);

    g_assert_cmpuint(g_hash_table_size(command->problems), ==, 0);
    if (!strstr(line, cases[i].part))
      g_assert_cmpstr(line, ==, cases[i].part);
  }
}

static void test_problems_of_places_and_targets(void)
{
  /* The first key has the problem. */
  static const char *const cases[][7] = {
    { "where", "moon" },
    { "launcher", "no-such-mpirun -n 4" },
    { "process", "", "what", "attach" },
    { "process", "2000000000", "what", "attach" },
    { "knob.sampling-mode", "sw", "what", "system" },
    { "follow-child", "false", "analyze-system", "true" },
    { "host", "", "where", "ssh" },
    { "host", "-v far", "where", "ssh" },
    { "time-limit", "soon", "where", "batch" },
    { "script", "#!/bin/sh\n# @COMMAND@", "where", "batch" },
    { "script", "srun @COMMAND@", "where", "batch" },
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(CalorRunCommand) command = build(cases[i]);

    g_assert_cmpuint(g_hash_table_size(command->problems), ==, 1);
    g_assert_true(g_hash_table_contains(command->problems, cases[i][0]));
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/run-command/line", test_line);
  g_test_add_func("/run-command/finds-program", test_finds_program);
  g_test_add_func("/run-command/problems", test_problems);
  g_test_add_func("/run-command/shell-syntax", test_shell_syntax_is_pointed_out);
  g_test_add_func("/run-command/places-and-targets", test_places_and_targets);
  g_test_add_func("/run-command/problems-of-places", test_problems_of_places_and_targets);
  return g_test_run();
}
