#include "recorder/jit-map.h"
#include "stream-types.h"

#include <stdio.h>
#include <unistd.h>
#include <utime.h>

static char *path;

static void append(const char *text)
{
  FILE *file = fopen(path, "a");

  g_assert_cmpint(fputs(text, file), >=, 0);
  g_assert_cmpint(fclose(file), ==, 0);
}

static const char *find(CalorJitMap *map, guint64 address)
{
  const CalorJitCode *code = calor_jit_map_find(map, address, calor_monotonic_ns());

  return code ? code->name : NULL;
}

static void test_follows_the_file(void)
{
  g_autoptr(CalorJitMap) map = calor_jit_map_new((guint32)getpid(), calor_monotonic_ns());

  unlink(path);
  g_assert_null(find(map, 0x1000));
  append("1000 10 first one\n0x1010 0x10 second\nnonsense\n2000 0 empty\n3000 10 hal");
  g_assert_cmpstr(find(map, 0x100f), ==, "first one");
  g_assert_cmpstr(find(map, 0x1010), ==, "second");
  g_assert_null(find(map, 0x1020));
  g_assert_null(find(map, 0x2000));
  g_assert_null(find(map, 0x3000));

  append("f a line\n1008 10 replacement\n");
  g_assert_cmpstr(find(map, 0x3000), ==, "half a line");
  g_assert_cmpstr(find(map, 0x1010), ==, "replacement");
  g_assert_null(find(map, 0x1000));
  unlink(path);
}

static void test_labels_of_v8(void)
{
  static const struct {
    const char *label, *name, *file;
    guint32 first_line;
  } cases[] = {
    { "JS:*hot /src/app.js:7:20", "hot", "/src/app.js", 7 },
    { "LazyCompile:~get size /my files/a b.js:12:3", "get size", "/my files/a b.js", 12 },
    { "JS:^ node:internal/validators:161:40", "(anonymous)", "node:internal/validators", 161 },
    { "JS:+run file:///my%20files/app.mjs:2:1", "run", "/my files/app.mjs", 2 },
    { "LazyCompile:*hot /src/app.js:7", "hot", "/src/app.js", 7 },
    { "RegExp:a b:1:2", "RegExp:a b:1:2" },
    { "Ljava/lang/String;::hashCode", "Ljava/lang/String;::hashCode" },
  };
  g_autoptr(CalorJitMap) map = calor_jit_map_new((guint32)getpid(), calor_monotonic_ns());

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *line = g_strdup_printf("1000 10 %s\n", cases[i].label);
    append(line);
    const CalorJitCode *code = calor_jit_map_find(map, 0x1000, calor_monotonic_ns());
    g_assert_cmpstr(code->name, ==, cases[i].name);
    g_assert_cmpstr(code->file, ==, cases[i].file);
    g_assert_cmpuint(code->first_line, ==, cases[i].first_line);
  }
  unlink(path);
}

static void test_ignores_an_earlier_processes_file(void)
{
  g_autoptr(CalorJitMap) map = calor_jit_map_new((guint32)getpid(), calor_monotonic_ns());

  append("1000 10 stale\n");
  utime(path, &(struct utimbuf){ 0, time(NULL) - 60 });
  g_assert_null(find(map, 0x1000));
  unlink(path);
}

/* Under LeakSanitizer, this also shows that the name is freed. */
static void test_finished_map(void)
{
  append("1000 10 JS:*hot /src/app.js:7:20\n");

  g_autoptr(CalorJitMap) map = calor_jit_map_new_finished(path);
  append("2000 10 later\n");
  g_assert_cmpstr(find(map, 0x1000), ==, "hot");
  g_assert_null(find(map, 0x2000));
  unlink(path);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  path = g_strdup_printf("/tmp/perf-%d.map", getpid());
  g_test_add_func("/jit-map/follows-the-file", test_follows_the_file);
  g_test_add_func("/jit-map/v8", test_labels_of_v8);
  g_test_add_func("/jit-map/stale", test_ignores_an_earlier_processes_file);
  g_test_add_func("/jit-map/finished", test_finished_map);
  return g_test_run();
}
