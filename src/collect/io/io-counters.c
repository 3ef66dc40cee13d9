#include "io-counters.h"

#include "proc-fs.h"

#include <stdio.h>

static gboolean add_file(CalorWireIoCounters *counters, guint32 pid, const char *name)
{
  g_autofree char *text = calor_proc_read(pid, name);

  return calor_wire_io_add_text(counters, text);
}

static void sum_threads(guint32 pid, const CalorWireIoShared *shared, const CalorWireIoTally *tally,
                        CalorWireIoCounters *own)
{
  *own = (CalorWireIoCounters){ 0 };
  for (int i = 0; i < CALOR_WIRE_IO_N_DIRECTIONS; i++)
    own->of[i] = tally->of_ended_threads[i];

  g_autoptr(GArray) tids = calor_proc_list_threads(pid);
  for (guint i = 0; i < tids->len; i++) {
    guint32 tid = g_array_index(tids, guint32, i);
    g_autofree char *name = g_strdup_printf("task/%u/io", tid);
    if (!calor_wire_io_has_ended(shared, tid))
      add_file(own, pid, name);
  }
}

gboolean calor_io_counters_read(guint32 pid, const CalorWireIoShared *shared,
                                const CalorWireIoTally *tally, CalorWireIoCounters *own)
{
  guint64 children_faults = 0, major_faults = 0;

  *own = (CalorWireIoCounters){ 0 };
  if (!add_file(own, pid, "io"))
    return FALSE;

  /* Afterwards, or a child could be reaped in between. */
  g_autofree char *status = calor_proc_read(pid, "stat");
  const char *fields = status ? strrchr(status, ')') : NULL;
  if (!fields
      || sscanf(fields, ") %*c %*d %*d %*d %*d %*d %*u %*u %lu %lu", &children_faults,
                &major_faults)
             != 2)
    return FALSE;
  if (children_faults > 0)
    sum_threads(pid, shared, tally, own);
  own->of[CALOR_WIRE_IO_MAJOR_FAULTS] = major_faults;
  return TRUE;
}

void calor_io_warn_of_queues(CalorRecorder *recorder, const char *mappings)
{
  static const struct {
    const char *mapping, *name;
  } interfaces[] = {
    { "anon_inode:[io_uring]", "io_uring" },
    { "/[aio] (deleted)", "Linux AIO" },
  };

  for (gsize i = 0; mappings && i < G_N_ELEMENTS(interfaces); i++) {
    if (strstr(mappings, interfaces[i].mapping))
      calor_recorder_log(recorder, CALOR_LOG_WARNING, "%s" CALOR_WIRE_IO_INTERFACE_WARNING,
                         interfaces[i].name);
  }
}
