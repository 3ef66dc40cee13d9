#include "agent-images.h"

#include <errno.h>
#include <signal.h>

static guint hash_id(gconstpointer key)
{
  const CalorWireProcess *id = key;
  return id->pid ^ id->pid_namespace;
}

static gboolean are_equal_ids(gconstpointer a, gconstpointer b)
{
  return memcmp(a, b, sizeof(CalorWireProcess)) == 0;
}

static void free_image(gpointer data)
{
  CalorImage *image = data;
  g_hash_table_unref(image->threads);
  g_free(image);
}

CalorImageTable *calor_image_table_new(void)
{
  return g_hash_table_new_full(hash_id, are_equal_ids, NULL, free_image);
}

CalorImage *calor_image_table_find(CalorImageTable *table, CalorWireProcess id)
{
  return g_hash_table_lookup(table, &id);
}

static CalorImage *add_image(CalorImageTable *table, CalorWireProcess id, CalorProcess *recorded,
                             guint64 time_ns)
{
  CalorImage *image = g_new(CalorImage, 1);
  *image = (CalorImage){
    .id = id,
    .recorded = recorded,
    .threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    .start_ns = time_ns,
    .last_ns = time_ns,
  };
  g_hash_table_replace(table, &image->id, image);
  return image;
}

static void record_end(const CalorImage *image, CalorRecorder *recorder, guint64 now_ns)
{
  guint64 noticed_ns = image->gone_ns != 0 ? image->gone_ns : now_ns;
  calor_recorder_end_process(recorder, image->recorded,
                             image->has_exited ? image->last_ns : MAX(noticed_ns, image->last_ns));
}

CalorImage *calor_image_table_fork(CalorImageTable *table, CalorRecorder *recorder,
                                   CalorImage *parent, CalorWireProcess id, guint64 time_ns)
{
  CalorProcess *recorded = parent ? calor_recorder_fork(recorder, parent->recorded, id.pid, time_ns)
                                  : calor_recorder_exec(recorder, NULL, id.pid, "", time_ns);
  const CalorImage *stale = calor_image_table_find(table, id);
  if (stale)
    record_end(stale, recorder, time_ns);
  return add_image(table, id, recorded, time_ns);
}

CalorImage *calor_image_table_exec(CalorImageTable *table, CalorRecorder *recorder,
                                   CalorWireProcess id, const char *name, guint64 time_ns)
{
  const CalorImage *previous = calor_image_table_find(table, id);
  if (previous && (previous->has_exited || previous->gone_ns != 0)) {
    record_end(previous, recorder, time_ns);
    previous = NULL;
  }
  if (previous)
    time_ns = MAX(time_ns, previous->last_ns);
  return add_image(
      table, id,
      calor_recorder_exec(recorder, previous ? previous->recorded : NULL, id.pid, name, time_ns),
      time_ns);
}

static gboolean is_gone(const CalorImage *image)
{
  if (image->has_exited || image->id.pid_namespace != 0)
    return image->has_exited;
  return image->id.pid > G_MAXINT || (kill((pid_t)image->id.pid, 0) < 0 && errno == ESRCH);
}

void calor_image_table_sweep(CalorImageTable *table, CalorRecorder *recorder, guint64 now_ns)
{
  GHashTableIter iter;
  CalorImage *image;

  g_hash_table_iter_init(&iter, table);
  while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&image)) {
    if (image->gone_ns != 0 && image->last_ns <= image->gone_ns) {
      record_end(image, recorder, now_ns);
      g_hash_table_iter_remove(&iter);
    } else {
      image->gone_ns = is_gone(image) ? now_ns : 0;
      if (image->gone_ns != 0)
        calor_recorder_expect_end(image->recorded);
    }
  }
}

void calor_image_table_end_all(CalorImageTable *table, CalorRecorder *recorder, guint64 now_ns)
{
  GHashTableIter iter;
  CalorImage *image;

  g_hash_table_iter_init(&iter, table);
  while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&image))
    record_end(image, recorder, now_ns);
  g_hash_table_remove_all(table);
}

void calor_image_read_maps(CalorImage *image, CalorRecorder *recorder)
{
  if (image->id.pid_namespace == 0 && !image->has_exited && image->exec_tid == 0)
    calor_recorder_read_maps(recorder, image->recorded);
}

CalorImageThread *calor_image_find_thread(const CalorImage *image, guint32 tid)
{
  return g_hash_table_lookup(image->threads, GUINT_TO_POINTER(tid));
}

CalorImageThread *calor_image_add_thread(CalorImage *image, CalorRecorder *recorder, guint32 tid,
                                         const char *name, CalorClockReading clock)
{
  CalorImageThread *thread = g_new0(CalorImageThread, 1);

  clock.time_ns = MAX(clock.time_ns, image->start_ns);
  thread->clock = clock;
  thread->recorded = calor_recorder_add_thread(recorder, image->recorded, tid, name, clock.time_ns);
  g_strlcpy(thread->name, name, sizeof thread->name);
  g_hash_table_insert(image->threads, GUINT_TO_POINTER(tid), thread);
  return thread;
}

void calor_image_name_thread(CalorImageThread *thread, CalorRecorder *recorder, const char *name)
{
  if (name[0] == '\0' || g_str_equal(name, thread->name))
    return;
  g_strlcpy(thread->name, name, sizeof thread->name);
  calor_recorder_name_thread(recorder, thread->recorded, name);
}

void calor_image_end_thread(CalorImage *image, CalorRecorder *recorder, guint32 tid)
{
  const CalorImageThread *thread = calor_image_find_thread(image, tid);
  if (!thread)
    return;
  calor_recorder_end_thread(recorder, thread->recorded, thread->clock.time_ns);
  g_hash_table_remove(image->threads, GUINT_TO_POINTER(tid));
}
