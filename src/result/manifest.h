/* manifest.json: what was run, where and how. The manifest owns every field. */
#pragma once

#include <gio/gio.h>

/* The major version of the result format. docs/result-format.md describes it. */
#define CALOR_FORMAT_VERSION 1

/* The values are part of the stored format. */
typedef enum {
  CALOR_CORE_UNIFORM = 0, /* the processor is not hybrid */
  CALOR_CORE_PERFORMANCE = 1,
  CALOR_CORE_EFFICIENT = 2,
} CalorCoreKind;

typedef struct {
  guint id, core, package;
  gboolean allowed; /* in the target's affinity mask */
  CalorCoreKind kind;
} CalorCpu;

typedef struct {
  char *name;
  char *os;
  char *kernel;
  char *cpu_model;
  char *cpu_vendor;                 /* as in /proc/cpuinfo, such as "GenuineIntel" */
  int cpu_family, cpu_model_number; /* likewise; 0 when unknown */
  guint64 memory_bytes;
  GArray *cpus;            /* CalorCpu */
  guint64 quota_millicpus; /* what the target's cgroup allows; 0 with no limit */
} CalorHost;

/* After calor_manifest_read(), no string or list is NULL; what is unknown is empty. */
typedef struct {
  char *calor_version;
  char *analysis;
  GHashTable *knobs;      /* name to value, for those that the user set */
  char **command;         /* the target and its arguments */
  char **calor_arguments; /* how the collector was started, without its own name */
  char **variables;       /* NAME=VALUE, those that the user set for the run */
  char *working_dir;
  int attached_pid;        /* of a target that was running already; else 0 */
  gboolean is_system_wide; /* every process was sampled; `command` is empty if none was launched */
  char *started;           /* ISO 8601 */
  gboolean complete;       /* FALSE while collecting, and after a collector was killed */
  char *sampler;           /* "sw" or "hw" */
  char *sampler_reason;    /* why that one, as a clause */
  guint64 interval_ns;     /* as asked of the sampler */
  guint64 stack_copy_size; /* the most bytes of stack in one sample */
  gboolean has_stacks;
  CalorHost host;
  char *job_id;
  int rank, world_size; /* -1 and 0 outside a job */

  char *imported_from;     /* the file's name; empty for a result that Calor collected */
  gboolean lacks_cpu_time; /* that file has counts of events, and nothing that gives CPU time */
  gboolean lacks_timeline; /* it has sums for stacks, with no times, threads or samples */

  gboolean defers_symbols; /* they were left for -finalize; see calor_result_needs_finalizing() */
  gboolean omits_sources;  /* by -no-embed-sources */
  char **search_dirs, **source_search_dirs; /* absolute, where symbols were deferred */
  char *folder_id;                          /* see calor_result_dir_is_own() */
} CalorManifest;

CalorManifest *calor_manifest_new(void);
void calor_manifest_free(CalorManifest *manifest);

/* The text of its file. */
char *calor_manifest_format(const CalorManifest *manifest);

/* Fails with a message that says why the folder is no result that this release can read. */
CalorManifest *calor_manifest_read(const char *result_dir, GError **error);
/* Replaces the file in one step, so that a reader sees the old one or the new one. */
gboolean calor_manifest_write(const CalorManifest *manifest, const char *result_dir,
                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorManifest, calor_manifest_free)
