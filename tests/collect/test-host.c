#include "host.h"

#include "../scratch-dir.h"
#include "cpu-quota.h"

#include <glib/gstdio.h>

#define VERSION_2 "30 1 0:26 / @/v\\0402 rw shared:4 - cgroup2 cgroup2 rw\n"
#define VERSION_1(root)                                                                            \
  "31 1 0:27 " root " @/v1 rw - cgroup cgroup rw,cpu,cpuacct\n"                                    \
  "32 1 0:28 / @/sets rw - cgroup cgroup rw,cpuset\n"

static const char *const settings[][2] = {
  { "v 2/job/cpu.max", "250000 100000\n" },
  { "v 2/job/step/cpu.max", "max 100000\n" },
  { "v 2/job/step/loose/cpu.max", "400000 100000\n" },
  { "v 2/job/step/tight/cpu.max", "25000 50000\n" },
  { "v 2/free/cpu.max", "max 100000\n" },
  { "v 2/broken/cpu.max", "100 0\n" },
  { "v1/cpu.cfs_quota_us", "300000\n" },
  { "v1/cpu.cfs_period_us", "100000\n" },
  { "v1/a/cpu.cfs_quota_us", "150000\n" },
  { "v1/a/cpu.cfs_period_us", "100000\n" },
  { "v1/b/cpu.cfs_quota_us", "-1\n" },
  { "v1/b/cpu.cfs_period_us", "100000\n" },
};

static const struct {
  const char *cgroups, *mounts;
  guint64 quota_millicpus;
} cases[] = {
  { "0::/job/step/loose\n", VERSION_2, 2500 },
  { "0::/job/step/tight\n", VERSION_2, 500 },
  { "0::/free\n", VERSION_2, 0 },
  { "0::/broken\n", VERSION_2, 0 },
  { "0::/\n", VERSION_2, 0 },
  { "0::/../v 2/job\n", VERSION_2, 0 },
  { "3:cpuset:/b\n2:cpu,cpuacct:/a\n0::/\n", VERSION_2 VERSION_1("/"), 1500 },
  { "3:cpuset:/a\n2:cpu,cpuacct:/b\n", VERSION_1("/"), 3000 },
  { "2:cpu,cpuacct:/docker/x\n", VERSION_1("/docker/x"), 3000 },
  { "2:cpu,cpuacct:/docker/x/a\n", VERSION_1("/docker/x"), 1500 },
  { "2:cpu,cpuacct:/docker/xa\n", VERSION_1("/docker/x"), 0 },
  { "", VERSION_2, 0 },
  { "0::/job\n", "x - cgroup2 \n", 0 },
};

static void test_quota(void)
{
  g_autofree char *top = g_get_current_dir();

  for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
    g_autofree char *path = g_build_filename(top, settings[i][0], NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
    g_assert_true(g_file_set_contents(path, settings[i][1], -1, NULL));
  }
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GString) mounts = g_string_new(cases[i].mounts);
    g_string_replace(mounts, "@", top, 0);
    g_assert_cmpuint(calor_cpu_quota_read_millicpus(cases[i].cgroups, mounts->str), ==,
                     cases[i].quota_millicpus);
  }
}

static void test_a_core_is_named_by_its_first_cpu(void)
{
  g_autoptr(CalorManifest) manifest = calor_manifest_new();

  calor_host_describe(&manifest->host);
  calor_host_confine(&manifest->host, 0);
  g_assert_cmpuint(manifest->host.cpus->len, >, 0);
  for (guint i = 0; i < manifest->host.cpus->len; i++) {
    const CalorCpu *cpu = &g_array_index(manifest->host.cpus, CalorCpu, i);
    g_assert_cmpuint(cpu->core, <=, cpu->id);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/host/quota", test_quota);
  g_test_add_func("/host/a-core-is-named-by-its-first-cpu", test_a_core_is_named_by_its_first_cpu);
  return run_tests_in_scratch_dir();
}
