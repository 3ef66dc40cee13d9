/* The part of the recorder that takes in what the agents trace, shared by the tracer-*.c files.
 * The target can overwrite all that they read, so each part of it is copied and then checked. */
#pragma once

#include "off-cpu-ledger.h"
#include "recorder/recorder-private.h"
#include "sw/agent-clock.h"
#include "thread-events.h"
#include "wire-mpi-functions.h"
#include "wire-python.h"

struct CalorTracer {
  CalorWireBoards *boards;
  CalorChannelSettings settings;
  GQueue threads;         /* CalorTracedThread */
  GHashTable *thread_ids; /* the latest for each tid, kept after its end */
  guint32 cause_objects[CALOR_N_OFF_CPU_CAUSES];
  guint32 mpi_functions[CALOR_N_MPI_FUNCTIONS]; /* their objects, or 0 */
  guint64 next_harvest_ns;
  guint64 n_samples, n_samples_astray; /* whose context was looked up, and was not found */
  guint64 longest_look_back;           /* in a history, since the last harvest */
  gboolean has_met_thread, has_met_mpi;
};

/* A thread with a board. */
struct CalorTracedThread {
  CalorThread *thread;
  guint32 board_index;
  const CalorWireBoard *board;
  gboolean is_in_proc; /* under the same numbers */
  gboolean has_events; /* since the last harvest */
  gboolean has_run;    /* since the last reading */
  gboolean is_asleep;  /* in no traced call, and has been since before the last reading */
  guint32 read_version;
  guint64 read_period_ns, n_sleeps;
  guint64 busy_wait_ns, busy_idle_ns;
  CalorOffCpuLedger ledger;
  GList link;
};

/* tracer-definitions.c */

/* These return FALSE for a message that no agent can have written. */
gboolean calor_tracer_define_stack(CalorRecorder *recorder, CalorProcess *process,
                                   const CalorWireStack *wire, const guint8 *addresses, gsize size);
gboolean calor_tracer_define_python_stack(CalorRecorder *recorder, CalorProcess *process,
                                          const CalorWirePythonStack *wire,
                                          const guint8 *wire_frames, gsize n_wire_frames);
gboolean calor_tracer_define_object(CalorRecorder *recorder, CalorProcess *process,
                                    const CalorWireObject *wire, const guint8 *name,
                                    gsize name_size);
gboolean calor_tracer_knows_key(const CalorProcess *process, const CalorTraceKey *key);
/* From the agent's ids to the stream's; 0 for one that is not known. */
guint32 calor_tracer_stack(CalorRecorder *recorder, CalorProcess *process, guint32 id);
guint32 calor_tracer_object(CalorRecorder *recorder, CalorProcess *process, guint32 id);
/* CalorUnwoundFrame, leaf first, without the fork stack; NULL for a stack that is not known. */
const GArray *calor_tracer_stack_frames(const CalorProcess *process, guint32 id);

/* tracer-events.c */

/* An event with the stream's ids. */
typedef struct {
  CalorTraceKind kind;
  guint32 thread, stack, object, region, peer, team_size;
  guint32 task;     /* as CALOR_COLUMN_TASK */
  guint32 function; /* the key's */
  CalorWaitState state;
  gboolean lacks_pauses; /* as in a CalorTraceEvent */
  guint64 start_ns, end_ns;
  guint64 amounts[CALOR_TRACE_N_AMOUNTS];
  gint32 ranks;
  CalorWireMpiIdentity identity;
} CalorStoredEvent;

/* The two halves of calor_tracer_write(). The first returns whether the event is credible. */
gboolean calor_tracer_translate(CalorRecorder *recorder, CalorThread *thread,
                                const CalorTraceEvent *event, CalorWaitState state,
                                CalorStoredEvent *stored);
void calor_tracer_store(CalorRecorder *recorder, CalorStoredEvent event);
/* The stream's id for a tid, also of a thread that has ended; or 0. */
guint32 calor_tracer_thread(const CalorRecorder *recorder, const CalorProcess *process,
                            guint32 tid);
/* The stream's id for a context's region. */
guint32 calor_tracer_region(CalorRecorder *recorder, CalorProcess *process, guint32 region);
/* Leaves out what fell into pauses. An event that no agent can have written is warned of. */
void calor_tracer_write(CalorRecorder *recorder, CalorThread *thread, const CalorTraceEvent *event,
                        CalorWaitState state);
void calor_tracer_write_spell(CalorRecorder *recorder, CalorThread *thread, CalorOffCpuCause cause,
                              const CalorOffCpuSpell *spell);
/* Tells a run in which nothing waited from one in which nothing was traced. */
void calor_tracer_write_empty_wait(CalorRecorder *recorder, CalorThread *thread);

/* tracer-mpi.c */

/* `identity` is NULL for a call and for a sum. */
void calor_tracer_write_mpi(CalorRecorder *recorder, CalorThread *thread,
                            const CalorTraceEvent *event, CalorWaitState state,
                            const CalorWireMpiIdentity *identity);
void calor_tracer_store_mpi(CalorRecorder *recorder, const CalorStoredEvent *event);

/* tracer-boards.c */

gboolean calor_tracer_add_board(CalorRecorder *recorder, CalorThread *thread,
                                const CalorWireHeader *header, const CalorWireTracedThread *wire);

/* Takes an open event up to a moment, if it is old enough, and leaves the rest to its thread when
 * it `goes_on`. */
gboolean calor_tracer_take_open(CalorWireOpenEvent *open, guint64 end_ns, guint64 least_ns,
                                gboolean goes_on, CalorTraceEvent *event);
/* How long an open event has to be for a piece of it to be taken. */
guint64 calor_tracer_piece_ns(const CalorTracer *tracer);

/* For a thread that is found asleep. An agent's samples bring the name, and it may never have one.
 */
void calor_tracer_read_name(CalorRecorder *recorder, const CalorTracedThread *traced);

/* tracer-off-cpu.c */

/* Reads the thread's times from /proc, if that is due. Returns whether it shows signs of life. */
gboolean calor_tracer_watch(CalorRecorder *recorder, CalorTracedThread *traced,
                            guint64 shortest_period_ns, guint64 longest_period_ns);
/* Takes the thread's own last word. */
void calor_tracer_close_ledger(CalorRecorder *recorder, CalorTracedThread *traced, guint64 time_ns,
                               const CalorWireTracedClock *clock);
