/* What /proc says of running processes. Any of them may be gone, and then nothing is found. */
#pragma once

#include "process-list.h"
#include "recorder/recorder.h"

typedef void (*CalorMappingFunc)(const CalorMapping *mapping, gpointer user_data);

/* Calls `func` for each executable mapping in the text of a maps file, which it overwrites. */
void calor_proc_parse_maps(char *text, CalorMappingFunc func, gpointer user_data);
/* The same, with the mappings of data too. */
void calor_proc_parse_all_maps(char *text, CalorMappingFunc func, gpointer user_data);
/* A mapping's path without the mark that the kernel adds once the file is deleted. */
char *calor_proc_dup_file_path(const char *listed);

/* The ids of a process's threads, as guint32. */
GArray *calor_proc_list_threads(guint32 pid);
/* How long a maps file is left alone after it was asked for an address. The shorter time is for the
 * samples of events, which cannot be placed meanwhile. */
#define CALOR_MAPS_RETRY_NS ((guint64)500 * 1000 * 1000)
#define CALOR_MAPS_QUICK_RETRY_NS ((guint64)100 * 1000 * 1000)
/* The text of its maps file, or NULL. */
char *calor_proc_read_maps(guint32 pid);
/* Whether the caller is in a PID namespace other than the first, which hides the rest. */
gboolean calor_proc_has_own_pids(void);
/* The number that a file starts with. */
gboolean calor_proc_read_number(const char *path, gint64 *number);
/* A number under /proc/sys/kernel. */
gint64 calor_proc_kernel_setting(const char *name, gint64 fallback);

typedef struct {
  guint64 cpu_ns;   /* while the thread runs, it lags by up to a tick */
  guint64 delay_ns; /* ready to run; each spell is added when the thread gets its turn */
} CalorThreadTimes;

gboolean calor_proc_thread_times(guint32 pid, guint32 tid, CalorThreadTimes *times);
/* The first of those alone. */
gboolean calor_proc_thread_clock(guint32 pid, guint32 tid, guint64 *cpu_time_ns);
/* Whether it is neither running nor ready to, and how often it has given up its CPU by itself. */
gboolean calor_proc_thread_sleeps(guint32 pid, guint32 tid, gboolean *is_asleep, guint64 *n_sleeps);

/* By how much CalorProcessStatus.cpu_time_ns can be short: it is four rounded-down figures. */
#define CALOR_PROC_CPU_TIME_ERROR_NS ((guint64)40 * 1000 * 1000)

/* CalorProcessStatus of all below `pid`, parents first, but for the trees of the pids in the set
 * `excluded`, which may be NULL. */
GArray *calor_proc_descendants(guint32 pid, GHashTable *excluded);
