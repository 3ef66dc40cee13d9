/* Appends one run's events to a stream of its own. For one thread at a time. Additions are held in
 * memory and cannot fail; calor_stream_writer_flush() reports what went wrong on disk. */
#pragma once

#include "rank.h"
#include "stream-types.h"

typedef struct CalorStreamWriter CalorStreamWriter;

/* Runs count from 0. Elapsed time is measured from `start_ns`. */
CalorStreamWriter *calor_stream_writer_new(const char *result_dir, guint run, guint64 start_ns,
                                           GError **error);
/* It writes nothing before its first flush, and so cannot fail. */
CalorStreamWriter *calor_stream_writer_new_unwritten(const char *result_dir, guint run,
                                                     guint64 start_ns);
void calor_stream_writer_free(CalorStreamWriter *writer);

guint32 calor_stream_writer_add_module(CalorStreamWriter *writer, const CalorModuleInfo *module);

/* A process image: each fork and each exec starts one. */
guint32 calor_stream_writer_add_process(CalorStreamWriter *writer, guint32 pid, guint32 parent,
                                        const char *name, guint64 time_ns);
void calor_stream_writer_end_process(CalorStreamWriter *writer, guint32 process, guint64 time_ns);

/* It holds for the processes that this one goes on to start, too. */
void calor_stream_writer_set_rank(CalorStreamWriter *writer, guint32 process, CalorRank rank);

/* `continues` is the thread that became this one by exec, or 0. */
guint32 calor_stream_writer_add_thread(CalorStreamWriter *writer, guint32 process, guint32 tid,
                                       guint32 continues, const char *name, guint64 time_ns);
void calor_stream_writer_name_thread(CalorStreamWriter *writer, guint32 thread, const char *name);
void calor_stream_writer_end_thread(CalorStreamWriter *writer, guint32 thread, guint64 time_ns);

/* A lock, file, region or peer. `stack` is where it was created, and `parent` the object that it is
 * a part of; either may be 0. */
guint32 calor_stream_writer_add_object(CalorStreamWriter *writer, const char *type,
                                       const char *name, guint32 stack, guint32 parent);

/* Frames and stacks are interned. Their ids hold until the next calor_stream_writer_flush(), which
 * empties the tables when they have outgrown their cap. `is_new` may be NULL. */
guint32 calor_stream_writer_native_frame(CalorStreamWriter *writer, guint32 module,
                                         guint64 elf_address, gboolean is_return_address,
                                         gboolean *is_new);
guint32 calor_stream_writer_named_frame(CalorStreamWriter *writer, CalorFrameKind kind,
                                        const char *name, const char *file, guint32 line);
guint32 calor_stream_writer_script_frame(CalorStreamWriter *writer, CalorFrameKind kind,
                                         const char *name, const char *file, guint32 line,
                                         const CalorScriptInfo *script);
/* A hint that this native frame will be asked for soon. */
void calor_stream_writer_expect_frame(const CalorStreamWriter *writer, guint32 module,
                                      guint64 elf_address, gboolean is_return_address);
guint32 calor_stream_writer_stack(CalorStreamWriter *writer, guint32 parent, guint32 frame);
void calor_stream_writer_set_table_cap(CalorStreamWriter *writer, guint n_entries);

/* Events need not come in order of time. `kind` must outlive the writer. */
void calor_stream_writer_add_event(CalorStreamWriter *writer, const CalorEventKind *kind,
                                   const CalorEvent *event);
void calor_stream_writer_log(CalorStreamWriter *writer, guint64 time_ns, CalorLogLevel level,
                             const char *text);

/* Writes what was added, and that the run was still going on at `time_ns`. */
gboolean calor_stream_writer_flush(CalorStreamWriter *writer, guint64 time_ns, GError **error);
/* A flush that leaves compressing and writing to another thread. */
void calor_stream_writer_start_flush(CalorStreamWriter *writer, guint64 time_ns);
/* Fails once the last flush has. It does not wait. */
gboolean calor_stream_writer_check(CalorStreamWriter *writer, GError **error);
gboolean calor_stream_writer_finish(CalorStreamWriter *writer, guint64 end_ns,
                                    CalorEndReason reason, int status, GError **error);
/* Bytes on disk so far. */
guint64 calor_stream_writer_size(const CalorStreamWriter *writer);
/* Of that other thread. */
guint64 calor_stream_writer_cpu_time_ns(const CalorStreamWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorStreamWriter, calor_stream_writer_free)
