#include "sanitizer-log.h"

#define HEADLINE "WARNING: ThreadSanitizer: "

enum {
  MAX_LINE_SIZE = 4096
};

/* Until a report ends, threads and locks have the sanitizer's numbers plus one. */
struct CalorSanitizerLog {
  GPtrArray *findings;
  guint32 pid;
  GString *line;
  char *failure;
  CalorFinding *finding;
  CalorSpot *spot;          /* what the next frames belong to, or NULL */
  GHashTable *tids, *locks; /* by those numbers */
};

static guint32 find_thread(const char *text)
{
  if (strstr(text, "thread T"))
    return calor_number_after(text, "thread T") + 1;
  return strstr(text, "main thread") ? 1 : 0;
}

static void begin_report(CalorSanitizerLog *log, const char *title)
{
  static const struct {
    const char *sign;
    CalorProblemType type;
    const char *message;
  } kinds[] = {
    { "data race", CALOR_PROBLEM_RACE, "" },
    { "heap-use-after-free", CALOR_PROBLEM_RACE, "A block is used after it was freed" },
    { "lock-order-inversion", CALOR_PROBLEM_LOCK_ORDER, "" },
    { "unlock of an unlocked mutex", CALOR_PROBLEM_MISUSE,
      "A lock is released that the thread does not hold" },
    { "destroy of a locked mutex", CALOR_PROBLEM_MISUSE, "A lock is destroyed while it is held" },
  };
  g_autofree char *name = g_strndup(title, (strstr(title, " (pid=") ?: strchr(title, 0)) - title);

  name[0] = g_ascii_toupper(name[0]);
  g_clear_pointer(&log->finding, calor_finding_free);
  g_hash_table_remove_all(log->locks);
  g_hash_table_remove_all(log->tids);
  g_hash_table_insert(log->tids, GUINT_TO_POINTER(1), GUINT_TO_POINTER(log->pid));
  log->finding = calor_finding_new(CALOR_PROBLEM_MISUSE, name);
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    if (g_str_has_prefix(title, kinds[i].sign)) {
      log->finding->type = kinds[i].type;
      calor_finding_set_message(log->finding, kinds[i].message);
    }
  }
  log->spot = log->finding->type == CALOR_PROBLEM_MISUSE
                  ? calor_finding_add_spot(log->finding, CALOR_ROLE_CALL, 0)
                  : NULL;
}

static guint32 tid_of(const CalorSanitizerLog *log, guint32 thread)
{
  return GPOINTER_TO_UINT(g_hash_table_lookup(log->tids, GUINT_TO_POINTER(thread)));
}

static void end_report(CalorSanitizerLog *log)
{
  CalorFinding *finding = g_steal_pointer(&log->finding);

  for (guint i = 0; i < finding->spots->len; i++) {
    CalorSpot *spot = finding->spots->pdata[i];
    spot->thread = tid_of(log, spot->thread);
    spot->peer = tid_of(log, spot->peer);
    spot->lock = GPOINTER_TO_SIZE(g_hash_table_lookup(log->locks, GSIZE_TO_POINTER(spot->lock)));
    if (finding->address == 0)
      finding->address = spot->lock;
  }
  finding->stack_owner = tid_of(log, finding->stack_owner);
  if (finding->spots->len > 0)
    g_ptr_array_add(log->findings, finding);
  else
    calor_finding_free(finding);
}

/* "Write of size 4 at 0x10 by thread T1 (mutexes: write M1, read M0):" */
static void add_access(CalorSanitizerLog *log, const char *line)
{
  CalorFinding *finding = log->finding;
  guint32 thread = find_thread(line);
  const char *locks = strstr(line, "(mutexes:");
  CalorSpot *access = calor_finding_add_spot(
      finding, strcasestr(line, "write of size") ? CALOR_ROLE_WRITE : CALOR_ROLE_READ, thread);

  access->n_bytes = calor_number_after(line, "of size ");
  access->locks_knowledge = CALOR_LOCKS_EXACT;
  if (finding->address == 0)
    finding->address = calor_number_after(line, " at ");
  log->spot = access;
  while (locks && (locks = strstr(locks + 1, " M"))
         && finding->spots->len < CALOR_FINDING_MAX_SPOTS)
    calor_finding_add_spot(finding, CALOR_ROLE_LOCK_HELD, thread)->lock =
        calor_number_after(locks, "M") + 1;
}

/* Wherever a line has "M1 (0x10)". */
static void note_locks(CalorSanitizerLog *log, const char *line)
{
  for (const char *next = line; (next = strstr(next, " M")); next++) {
    const char *end = next + 2 + strspn(next + 2, "0123456789");
    if (g_str_has_prefix(end, " (0x") && g_hash_table_size(log->locks) < CALOR_FINDING_MAX_SPOTS)
      g_hash_table_insert(log->locks, GSIZE_TO_POINTER(calor_number_after(next, "M") + 1),
                          GSIZE_TO_POINTER(calor_number_after(end, "(")));
  }
}

static void read_lock_line(CalorSanitizerLog *log, const char *line)
{
  CalorFinding *finding = log->finding;
  GPtrArray *spots = finding->spots;
  guint32 last_thread = spots->len > 0 ? ((CalorSpot *)spots->pdata[spots->len - 1])->thread : 0;

  if (strstr(line, "acquired here while holding")) {
    log->spot = calor_finding_add_spot(finding, CALOR_ROLE_LOCK_TAKEN, find_thread(line));
    log->spot->locks_knowledge = CALOR_LOCKS_EXACT;
  } else if (strstr(line, "previously acquired")) {
    log->spot = calor_finding_add_spot(finding, CALOR_ROLE_LOCK_HELD, last_thread);
  } else if (finding->type == CALOR_PROBLEM_MISUSE) {
    log->spot = calor_finding_add_spot(finding, CALOR_ROLE_LOCK_FIRST_USE, 0);
  } else {
    return;
  }
  log->spot->lock = calor_number_after(line, "Mutex M") + 1;
}

/* "Thread T1 (tid=7, running) created by main thread at:" */
static void add_creation(CalorSanitizerLog *log, const char *line)
{
  log->spot = calor_finding_add_spot(log->finding, CALOR_ROLE_THREAD_CREATION, find_thread(line));
  log->spot->peer = calor_number_after(line, "Thread T") + 1;
  if (g_hash_table_size(log->tids) < CALOR_FINDING_MAX_SPOTS)
    g_hash_table_insert(log->tids, GUINT_TO_POINTER(log->spot->peer),
                        GUINT_TO_POINTER((guint32)calor_number_after(line, "(tid=")));
}

static void read_heading(CalorSanitizerLog *log, const char *line)
{
  log->spot = NULL;
  note_locks(log, line);
  if (g_str_has_prefix(line, "SUMMARY:")) {
    end_report(log);
  } else if (g_str_has_prefix(line, "Location is heap block")) {
    log->spot = calor_finding_add_spot(log->finding, CALOR_ROLE_ALLOCATION, find_thread(line));
    log->spot->n_bytes = calor_number_after(line, "of size ");
  } else if (g_str_has_prefix(line, "Location is stack of")) {
    log->finding->stack_owner = find_thread(line);
  } else if (g_str_has_prefix(line, "Mutex M")) {
    read_lock_line(log, line);
  } else if (g_str_has_prefix(line, "Thread T")) {
    add_creation(log, line);
  } else if (strcasestr(line, "write of size") || strcasestr(line, "read of size")) {
    add_access(log, line);
  }
}

static void read_line(CalorSanitizerLog *log, const char *line)
{
  gboolean is_failure = strstr(line, "FATAL: ") || strstr(line, "ERROR: ")
                        || strstr(line, "CHECK failed") || strstr(line, "Dying")
                        || strstr(line, "is not supported");

  if (g_str_has_prefix(line, HEADLINE))
    begin_report(log, line + strlen(HEADLINE));
  else if (line[0] == '#' && log->spot)
    calor_spot_add_frame(log->spot, calor_number_after(line, " "), TRUE);
  else if (is_failure && !log->failure)
    log->failure = g_utf8_make_valid(line, -1);
  else if (log->finding && line[0] != '#')
    read_heading(log, line);
}

CalorSanitizerLog *calor_sanitizer_log_new(GPtrArray *findings, guint32 pid)
{
  CalorSanitizerLog *log = g_new0(CalorSanitizerLog, 1);

  log->findings = findings;
  log->pid = pid;
  log->line = g_string_new(NULL);
  log->tids = g_hash_table_new(NULL, NULL);
  log->locks = g_hash_table_new(NULL, NULL);
  return log;
}

void calor_sanitizer_log_free(CalorSanitizerLog *log)
{
  g_clear_pointer(&log->finding, calor_finding_free);
  g_hash_table_unref(log->tids);
  g_hash_table_unref(log->locks);
  g_string_free(log->line, TRUE);
  g_free(log->failure);
  g_free(log);
}

void calor_sanitizer_log_feed(CalorSanitizerLog *log, const char *bytes, gsize size)
{
  for (gsize i = 0; i < size; i++) {
    if (bytes[i] == '\n') {
      read_line(log, g_strchug(log->line->str));
      g_string_truncate(log->line, 0);
    } else if (log->line->len < MAX_LINE_SIZE) {
      g_string_append_c(log->line, bytes[i]);
    }
  }
}

const char *calor_sanitizer_log_failure(const CalorSanitizerLog *log)
{
  return log->failure;
}

gboolean calor_sanitizer_log_is_cut(const CalorSanitizerLog *log)
{
  return log->finding != NULL;
}
