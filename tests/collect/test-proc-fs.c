#include "clocks.h"
#include "host.h"
#include "proc-fs.h"

#include <unistd.h>

static void describe_mapping(const CalorMapping *mapping, gpointer text)
{
  g_string_append_printf(text, "%lx-%lx+%lx #%lu <%s>\n", mapping->runtime_start,
                         mapping->runtime_end, mapping->file_offset, mapping->inode, mapping->path);
}

static void test_maps(void)
{
  char maps[] = "1000-2000 r--p 00000000 fe:00 12   /lib/a.so\n"
                "2000-3000 r-xp 00001000 fe:00 12   /my lib/a b.so (deleted)\n"
                "4000-5000 rwxp 00000000 00:00 0 \n"
                "nonsense\n"
                "7ffc0000-7ffc2000 r-xp 00000000 00:00 0      [vdso]\n";
  g_autoptr(GString) text = g_string_new(NULL);

  calor_proc_parse_maps(maps, describe_mapping, text);
  g_assert_cmpstr(text->str, ==,
                  "2000-3000+1000 #12 </my lib/a b.so (deleted)>\n"
                  "4000-5000+0 #0 <>\n"
                  "7ffc0000-7ffc2000+0 #0 <[vdso]>\n");
}

static void test_stat(void)
{
  CalorProcessStatus status;

  g_assert_true(calor_proc_parse_stat(
      "42 (a) Z 9 (b) S 7 42 42 0 -1 0 1 2 3 4 100 20 3 4 20 0 1 0 555", &status));
  g_assert_cmpuint(status.pid, ==, 42);
  g_assert_cmpuint(status.parent_pid, ==, 7);
  g_assert_false(status.is_zombie);
  g_assert_cmpuint(status.cpu_time_ns, ==, 1270 * CALOR_NS_PER_MS);

  g_assert_true(calor_proc_parse_stat("1 (a) Z 7 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 3 0", &status));
  g_assert_false(status.is_zombie);
  g_assert_false(calor_proc_parse_stat("42 (cut) S", &status));
}

static gboolean lists_this_process(GHashTable *excluded)
{
  g_autoptr(GArray) found = calor_proc_descendants((guint32)getppid(), excluded);

  for (guint i = 0; i < found->len; i++)
    if (g_array_index(found, CalorProcessStatus, i).pid == (guint32)getpid())
      return TRUE;
  return FALSE;
}

static void test_descendants(void)
{
  g_autoptr(GHashTable) excluded = g_hash_table_new(NULL, NULL);

  g_assert_true(lists_this_process(excluded));
  g_hash_table_add(excluded, GINT_TO_POINTER(getpid()));
  g_assert_false(lists_this_process(excluded));
}

static void test_cpu_list(void)
{
  const guint expected[] = { 0, 1, 2, 8, 10, 11 };
  g_autoptr(GArray) cpus = calor_host_parse_cpu_list("0-2,8,10-11\n");

  g_assert_cmpmem(cpus->data, cpus->len * sizeof(guint), expected, sizeof expected);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/proc-fs/maps", test_maps);
  g_test_add_func("/proc-fs/stat", test_stat);
  g_test_add_func("/proc-fs/descendants", test_descendants);
  g_test_add_func("/proc-fs/cpu-list", test_cpu_list);
  return g_test_run();
}
