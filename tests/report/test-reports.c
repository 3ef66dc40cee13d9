/* Reports on made-up results, where every figure is known. */
#include "capture.h"
#include "events/named-metrics.h"
#include "hardware-events.h"
#include "report.h"
#include "result-dir.h"
#include "stream-writer.h"
#include "table-export.h"

#include <string.h>

enum {
  NS_PER_MS = 1000 * 1000
};

typedef struct {
  char *dir;
  CalorStreamWriter *writer;
  guint32 thread;
  guint64 now_ns;
  CalorProfile *profile;
  CalorFilter *filter;
} Fixture;

static void set_up(Fixture *fixture, gconstpointer unused)
{
  g_autoptr(CalorManifest) manifest = calor_manifest_new();

  fixture->dir = g_dir_make_tmp("calor-test-XXXXXX", NULL);
  g_free(manifest->analysis);
  manifest->analysis = g_strdup("hotspots");
  manifest->complete = manifest->has_stacks = TRUE;
  g_assert_true(calor_manifest_write(manifest, fixture->dir, NULL));
  fixture->writer = calor_stream_writer_new(fixture->dir, 0, 0, NULL);
  guint32 process = calor_stream_writer_add_process(fixture->writer, 7, 0, "app", 0);
  fixture->thread = calor_stream_writer_add_thread(fixture->writer, process, 7, 0, "app", 0);
  fixture->filter = calor_filter_new();
}

static void tear_down(Fixture *fixture, gconstpointer unused)
{
  calor_stream_writer_free(fixture->writer);
  calor_filter_free(fixture->filter);
  calor_profile_unref(fixture->profile);
  calor_result_dir_discard(fixture->dir);
  g_free(fixture->dir);
}

static guint32 call(Fixture *fixture, guint32 caller, const char *name)
{
  guint32 frame = calor_stream_writer_named_frame(fixture->writer, CALOR_FRAME_JIT, name, "", 0);
  return calor_stream_writer_stack(fixture->writer, caller, frame);
}

static void spend(Fixture *fixture, guint32 stack, gint64 time_ms)
{
  gint64 time_ns = time_ms * NS_PER_MS;
  fixture->now_ns += time_ns;
  calor_stream_writer_add_event(fixture->writer, &calor_event_sample,
                                &(CalorEvent){ fixture->now_ns, .thread = fixture->thread,
                                               .stack = stack, .values = &time_ns });
}

static void finish(Fixture *fixture)
{
  g_autoptr(GError) error = NULL;
  calor_stream_writer_finish(fixture->writer, fixture->now_ns, CALOR_END_EXITED, 0, &error);
  g_assert_no_error(error);
  fixture->profile = calor_profile_open((const char *const[]){ fixture->dir, NULL }, NULL, &error);
  g_assert_no_error(error);
}

/* `columns` is one text for -column, or NULL. */
static char *try_report(const Fixture *fixture, const char *name, CalorFormat format,
                        const char *columns, GError **error)
{
  g_autoptr(GPtrArray) texts = g_ptr_array_new();
  CalorReportRequest request = { fixture->profile, fixture->filter, format, .columns = texts };
  Capture capture;

  if (columns)
    g_ptr_array_add(texts, (gpointer)columns);
  g_autoptr(CalorReport) made =
      calor_report_new(calor_report_type_find(name), &request, NULL, error);
  if (!made)
    return NULL;
  calor_report_write(made, capture_start(&capture, (CalorOutput){ .delimiter = ',' }));
  return capture_end(&capture);
}

static void assert_report(const Fixture *fixture, const char *name, CalorFormat format,
                          const char *columns, const char *expected)
{
  g_autofree char *text = try_report(fixture, name, format, columns, NULL);
  g_assert_cmpstr(text, ==, expected);
}

static void write_small_program(Fixture *fixture)
{
  guint32 root = call(fixture, 0, "main");
  spend(fixture, call(fixture, call(fixture, root, "a"), "leaf"), 500);
  spend(fixture, call(fixture, call(fixture, root, "b<[u8; 4], \n>"), "leaf"), 375);
  spend(fixture, root, 125);
  finish(fixture);
}

static void test_layouts(Fixture *fixture, gconstpointer unused)
{
  write_small_program(fixture);
  assert_report(fixture, "hotspots", CALOR_FORMAT_CSV, "cpu time:self",
                "Function,CPU Time\nleaf,0.875000\nmain,0.125000\n");
  assert_report(fixture, "folded", CALOR_FORMAT_TEXT, NULL,
                "main;a;leaf 500000\nmain;b<[u8, 4], \\x0a>;leaf 375000\nmain 125000\n");
  assert_report(fixture, "top-down", CALOR_FORMAT_TEXT, "CPU Time:Total",
                "Function Stack      CPU Time:Total\n"
                "------------------  --------------\n"
                "Total                       100.0%\n"
                " main                       100.0%\n"
                "  a                          50.0%\n"
                "   leaf                      50.0%\n"
                "  b<[u8; 4], \\x0a>           37.5%\n"
                "   leaf                      37.5%\n");
  assert_report(fixture, "callstacks", CALOR_FORMAT_TEXT, "CPU Time:Self",
                "Function  Function Stack    CPU Time\n"
                "--------  ----------------  --------\n"
                "leaf                          0.875s\n"
                "          a                   0.500s\n"
                "          main\n"
                "\n"
                "          b<[u8; 4], \\x0a>    0.375s\n"
                "          main\n"
                "\n"
                "main                          0.125s\n"
                "          [No Caller]         0.125s\n");
}

static void test_export(Fixture *fixture, gconstpointer unused)
{
  static const CalorGrouping groupings[] = { CALOR_BY_PROCESS, CALOR_BY_FUNCTION };
  write_small_program(fixture);
  g_autoptr(CalorTree) tree =
      calor_query_bottom_up(fixture->profile, fixture->filter, groupings, 2, TRUE);
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  g_autoptr(GPtrArray) columns = g_ptr_array_new();

  for (CalorRow *row = calor_tree_root(tree); rows->len < 3; g_ptr_array_add(rows, row))
    row = calor_row_children(row)->pdata[0];
  g_ptr_array_add(columns, calor_tree_columns(tree)->pdata[0]);
  g_ptr_array_add(columns, (gpointer)calor_tree_sort_column(tree));

  g_autofree char *text = calor_report_rows(rows, columns, '\t');
  g_assert_cmpstr(text, ==,
                  "Process\tCPU Time\napp\t1.000000\n\" leaf\"\t0.875000\n\"  a\"\t0.500000\n");
}

static void test_deep_stack(Fixture *fixture, gconstpointer unused)
{
  static const char *const names[] = { "folded", "top-down", "callstacks" };
  const gsize depth = 200000;
  guint32 stack = 0;

  for (gsize i = 0; i < depth; i++)
    stack = call(fixture, stack, "f");
  spend(fixture, stack, 1);
  finish(fixture);

  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *text =
        try_report(fixture, names[i], CALOR_FORMAT_TEXT, i ? "CPU Time:Self" : NULL, NULL);
    g_assert_cmpuint(strlen(text), >, 2 * depth);
    g_assert_cmpuint(strlen(text), <, 200 * depth);
  }
  g_autoptr(GError) error = NULL;
  g_assert_null(try_report(fixture, "top-down", CALOR_FORMAT_CSV, NULL, &error));
  g_assert_nonnull(strstr(error->message, "-format json"));
}

static void test_many_rows(Fixture *fixture, gconstpointer unused)
{
  const guint n_functions = 100000;
  guint n_lines = 0;

  for (guint i = 0; i < n_functions; i++) {
    g_autofree char *name = g_strdup_printf("f%u", i);
    spend(fixture, call(fixture, 0, name), 1);
  }
  finish(fixture);

  g_autofree char *text = try_report(fixture, "hotspots", CALOR_FORMAT_CSV, "CPU Time:Self", NULL);
  for (const char *at = text; *at; at++)
    n_lines += *at == '\n';
  g_assert_cmpuint(n_lines, ==, n_functions + 1);
}

static void test_names_of_events_stay_text(Fixture *fixture, gconstpointer unused)
{
  guint32 event =
      calor_stream_writer_add_object(fixture->writer, CALOR_OBJECT_TYPE_EVENT, "a\033[2Jb", 0, 0);
  calor_stream_writer_add_event(fixture->writer, &calor_event_event_sample,
                                &(CalorEvent){ 1, .thread = fixture->thread,
                                               .stack = call(fixture, 0, "main"), .object = event,
                                               .values = &(gint64){ 5 } });
  spend(fixture, call(fixture, 0, "main"), 1);
  finish(fixture);
  fixture->filter->metric = calor_metric_of_event("a\033[2Jb");

  CalorReportRequest request = { fixture->profile, fixture->filter, .lists_columns = TRUE };
  g_autoptr(CalorReport) report =
      calor_report_new(calor_report_type_find("hotspots"), &request, NULL, NULL);
  Capture capture;
  calor_report_write(report, capture_start(&capture, (CalorOutput){ 0 }));
  g_autofree char *columns = capture_end(&capture);
  g_autofree char *graph = try_report(fixture, "gprof-cc", CALOR_FORMAT_TEXT, NULL, NULL);
  g_assert_nonnull(strstr(columns, "a\\x1b[2Jb"));
  g_assert_nonnull(strstr(graph, "a\\x1b[2Jb"));
  g_assert_null(strchr(graph, '\033'));
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add("/reports/layouts", Fixture, NULL, set_up, test_layouts, tear_down);
  g_test_add("/reports/export", Fixture, NULL, set_up, test_export, tear_down);
  g_test_add("/reports/deep-stack", Fixture, NULL, set_up, test_deep_stack, tear_down);
  g_test_add("/reports/many-rows", Fixture, NULL, set_up, test_many_rows, tear_down);
  g_test_add("/reports/names-of-events-stay-text", Fixture, NULL, set_up,
             test_names_of_events_stay_text, tear_down);
  return g_test_run();
}
