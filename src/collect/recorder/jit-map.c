#include "jit-map.h"

#include "clocks.h"
#include "proc-fs.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Allows for file times, which come from a coarse clock. */
#define AGE_SLACK_NS (50 * CALOR_NS_PER_MS)

typedef struct {
  guint64 runtime_start, runtime_end;
  CalorJitCode code; /* with no name until it is first found */
  char label[];
} Entry;

struct CalorJitMap {
  char *paths[2]; /* through the process's root, and through ours for when it has gone */
  uid_t owner;
  guint64 start_ns, read_ns;
  off_t read_size;
  GTree *entries; /* Entry, none overlapping */
};

static void free_entry(gpointer data)
{
  Entry *entry = data;

  g_free(entry->code.name);
  g_free(entry->code.file);
  g_free(entry);
}

/* Overlapping entries compare as equal, which makes the tree one of intervals. */
static int compare_entries(gconstpointer a, gconstpointer b, gpointer unused)
{
  const Entry *left = a, *right = b;

  if (left->runtime_end <= right->runtime_start)
    return -1;
  return left->runtime_start >= right->runtime_end;
}

static CalorJitMap *new_empty(void)
{
  CalorJitMap *map = g_new0(CalorJitMap, 1);

  map->entries = g_tree_new_full(compare_entries, NULL, free_entry, NULL);
  return map;
}

CalorJitMap *calor_jit_map_new(guint32 pid, guint64 start_ns)
{
  CalorJitMap *map = new_empty();
  g_autofree char *status = calor_proc_read(pid, "status");
  g_autofree char *pids = calor_proc_find_field(status, "NSpid");
  g_autofree char *uids = calor_proc_find_field(status, "Uid");
  /* In a container the process names the file by the last of its pids. */
  const char *inner = pids ? strrchr(pids, '\t') : NULL;
  guint32 own_pid = inner ? (guint32)g_ascii_strtoull(inner, NULL, 10) : pid;

  map->paths[0] = g_strdup_printf("/proc/%u/root/tmp/perf-%u.map", pid, own_pid);
  map->paths[1] = g_strdup_printf("/tmp/perf-%u.map", pid);
  map->owner = uids ? (uid_t)g_ascii_strtoull(uids, NULL, 10) : geteuid();
  map->start_ns = start_ns;
  return map;
}

void calor_jit_map_free(CalorJitMap *map)
{
  g_tree_unref(map->entries);
  g_free(map->paths[0]);
  g_free(map->paths[1]);
  g_free(map);
}

/* A line is "START SIZE NAME". Code is freed and its place used again, so the later line wins. */
static void add_line(CalorJitMap *map, char *line)
{
  char *rest = line;
  guint64 start = g_ascii_strtoull(rest, &rest, 16);
  guint64 end = start + g_ascii_strtoull(rest, &rest, 16);
  const char *name = g_strstrip(rest);

  if (end <= start || !*name)
    return;

  gsize name_size = strlen(name) + 1;
  Entry *entry = g_malloc0(sizeof *entry + name_size);
  entry->runtime_start = start;
  entry->runtime_end = end;
  memcpy(entry->label, name, name_size);
  while (g_tree_remove(map->entries, entry))
    continue;
  g_tree_insert(map->entries, entry, entry);
}

/* Anyone can write to /tmp, and pids recur. */
static gboolean is_the_processes_own(const CalorJitMap *map, const struct stat *status)
{
  guint64 age_ns =
      calor_excess(calor_clock_ns(CLOCK_REALTIME), calor_ns_from_timespec(status->st_mtim));

  return S_ISREG(status->st_mode) && (status->st_uid == map->owner || status->st_uid == geteuid())
         && age_ns <= calor_monotonic_ns() - map->start_ns + AGE_SLACK_NS;
}

static FILE *open_if_grown(const CalorJitMap *map)
{
  struct stat status;
  int fd = -1;

  for (gsize i = 0; i < G_N_ELEMENTS(map->paths) && fd < 0; i++)
    fd = open(map->paths[i], O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (fd < 0)
    return NULL;
  if (fstat(fd, &status) == 0 && status.st_size > map->read_size
      && is_the_processes_own(map, &status) && lseek(fd, map->read_size, SEEK_SET) >= 0)
    return fdopen(fd, "r");
  close(fd);
  return NULL;
}

/* Closes the file, which may be NULL. */
static void read_lines(CalorJitMap *map, FILE *file)
{
  char *line = NULL;
  size_t capacity = 0;

  if (!file)
    return;
  /* A line with no end is still being written. */
  for (ssize_t length;
       (length = getline(&line, &capacity, file)) > 0 && line[length - 1] == '\n';) {
    map->read_size += length;
    add_line(map, line);
  }
  free(line);
  (void)fclose(file);
}

/* V8 writes "KIND:", a sign for the compiler's tier, and "NAME FILE:LINE:COLUMN"; up to Node.js 18
 * with no column. All the tiers of a function are to be one row. Any other label is a name as it
 * stands. */
static CalorJitCode parse_label(const char *label)
{
  g_autoptr(GRegex) pattern =
      g_regex_new("^(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):[*~^+]?'?(.*?) "
                  "(/.*?|file://.*?|[^ ]+?):([0-9]{1,9})(?::[0-9]+)?$",
                  G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;

  if (!g_regex_match(pattern, label, 0, &match))
    return (CalorJitCode){ g_strdup(label) };

  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  char *path = g_filename_from_uri(parts[2], NULL, NULL);
  return (CalorJitCode){ g_strdup(parts[1][0] ? parts[1] : "(anonymous)"),
                         path ? path : g_strdup(parts[2]),
                         (guint32)g_ascii_strtoull(parts[3], NULL, 10) };
}

CalorJitMap *calor_jit_map_new_finished(const char *path)
{
  CalorJitMap *map = new_empty();

  map->read_ns = CALOR_NEVER;
  read_lines(map, path ? fopen(path, "re") : NULL);
  return map;
}

CalorJitCode *calor_jit_map_find(CalorJitMap *map, guint64 runtime_address, guint64 time_ns)
{
  /* Samples come in batches, and one look at the file serves all that were taken before it. */
  if (time_ns >= map->read_ns) {
    map->read_ns = calor_monotonic_ns();
    read_lines(map, open_if_grown(map));
  }

  const Entry wanted = { runtime_address, runtime_address + 1 };
  Entry *entry = g_tree_lookup(map->entries, &wanted);
  if (entry && !entry->code.name)
    entry->code = parse_label(entry->label);
  return entry ? &entry->code : NULL;
}
