/* The processes of this machine, as /proc shows them: what a collection can attach to. */
#pragma once

#include <glib.h>

/* The text of /proc/PID/NAME, or NULL. */
char *calor_proc_read(guint32 pid, const char *name);
/* What follows the colon on the first line that starts with `label`, or NULL. */
char *calor_proc_find_field(const char *text, const char *label);
/* The words of a file such as cmdline or environ; none when it cannot be read. */
char **calor_proc_read_words(guint32 pid, const char *name);
/* The kernel cuts a process's name short; this takes the rest from the name of its program. */
char *calor_proc_complete_name(guint32 pid, const char *name);
/* The numbers in a folder such as /proc or /proc/PID/task, as guint32. */
GArray *calor_proc_list_ids(const char *dir_path);

typedef struct {
  guint32 pid, parent_pid;
  gboolean is_zombie, is_kernel_thread;
  guint64 cpu_time_ns; /* with that of the children that it has waited for */
  guint64 own_cpu_time_ns;
  guint64 boot_to_start_ns;
} CalorProcessStatus;

gboolean calor_proc_parse_stat(const char *text, CalorProcessStatus *status);

typedef struct {
  CalorProcessStatus status;
  guint32 leader_pid; /* differs from its pid when that is a thread's id */
  guint32 uid;
  /* These are the process's own bytes, in any encoding. */
  char *user, *name;
  char **command; /* never empty: the name stands in for a command line that cannot be read */
} CalorProcessEntry;

/* NULL when there is no such process or thread. */
CalorProcessEntry *calor_process_entry_read(guint32 pid);
void calor_process_entry_free(CalorProcessEntry *entry);

/* CalorProcessEntry of every user's processes, most CPU time first, but for zombies, kernel threads
 * and the caller. It reads four files for each, so a window calls it from a job. */
GPtrArray *calor_process_list(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorProcessEntry, calor_process_entry_free)
