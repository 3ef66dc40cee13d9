/* Addresses, scripts and records: what users type stays text. */
#include "../scratch-dir.h"
#include "batch-job.h"
#include "batch-script.h"
#include "shell.h"

#define ODD_TEXT "a 'b' \"c\" $(d) `e` \\f;\n-g *\xff"

static void test_addresses(void)
{
  static const char *const hosts[] = { "ssh:node", "ssh:ann@login-1.example:2222",
                                       "ssh:ann@corp@node", "ssh:[::1]:22" };
  for (guint i = 0; i < G_N_ELEMENTS(hosts); i++) {
    g_autofree char *text = g_strconcat(hosts[i], ":", "runs/a:b", NULL);
    g_autoptr(CalorAddress) host = calor_address_parse_host(hosts[i], NULL);
    g_autoptr(CalorAddress) result = calor_address_parse_path(text, NULL);
    g_autofree char *again = calor_address_format(host, result->path);
    g_assert_cmpstr(again, ==, text);
  }
}

static void test_bad_addresses(void)
{
  static const char *const texts[] = {
    "node",           "ssh:",         "ssh:-oX=y", "ssh:-l@node", "ssh:a b",
    "ssh:a;b",        "ssh:$(a)",     "ssh:a`b`",  "ssh:node\n",  "ssh:node:0",
    "ssh:node:65536", "ssh:node:run", "ssh:%h",    "ssh:n\xe9",
  };
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(calor_address_parse_host(texts[i], &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  }
}

static void test_arguments_stay_text(void)
{
  g_autoptr(CalorConnection) here =
      calor_connection_open(NULL, CALOR_LOGIN_IN_BACKGROUND, NULL, NULL);
  g_autofree char *output =
      calor_shell_run(here, "printf '%s|' \"$@\"", CALOR_WORDS(ODD_TEXT, ""), NULL, NULL);

  g_assert_cmpstr(output, ==, ODD_TEXT "||");
}

static void test_script(void)
{
  CalorBatchSettings settings = { "my job", .n_tasks = 4, .mpi = "pmix" };
  g_autofree char *script = calor_batch_script_new(&settings, CALOR_WORDS(ODD_TEXT, ""), NULL);
  g_auto(GStrv) words = NULL;
  g_autoptr(GError) error = NULL;

  g_assert_nonnull(strstr(script, "\n#SBATCH --job-name=\"my job\"\n#SBATCH --ntasks=4\n"));
  g_assert_true(g_shell_parse_argv(strstr(script, "srun"), NULL, &words, NULL));
  g_assert_cmpstrv(words, CALOR_WORDS("srun", "--mpi=pmix", ODD_TEXT, ""));

  settings.partition = "short\ntrue";
  g_assert_null(calor_batch_script_new(&settings, CALOR_WORDS("true"), &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
}

static void test_record(void)
{
  CalorBatchJob job = { NULL, "17", "", "/" ODD_TEXT, "/out", CALOR_BATCH_TIMED_OUT, "TIMEOUT" };
  g_autoptr(GError) error = NULL;

  g_assert_true(calor_batch_job_save(&job, "record", NULL));
  g_autoptr(CalorBatchJob) read = calor_batch_job_load("record", NULL);
  g_assert_null(read->system);
  g_assert_cmpstr(read->result_path, ==, job.result_path);
  g_assert_cmpint(read->state, ==, job.state);

  job.id = "--me";
  g_assert_true(calor_batch_job_save(&job, "record", NULL));
  g_assert_null(calor_batch_job_load("record", &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/texts/addresses", test_addresses);
  g_test_add_func("/texts/bad-addresses", test_bad_addresses);
  g_test_add_func("/texts/arguments-stay-text", test_arguments_stay_text);
  g_test_add_func("/texts/script", test_script);
  g_test_add_func("/texts/record", test_record);
  return run_tests_in_scratch_dir();
}
