#include "chunk-file.h"
#include "chunk-queue.h"
#include "scratch-dir.h"

#include <glib/gstdio.h>
#include <sched.h>
#include <sys/resource.h>

enum {
  RAISED_NICENESS = -7
};

/* A few random bytes, which are also added to `all`. */
static GByteArray *next_records(GByteArray *records, GByteArray *all)
{
  g_assert_cmpuint(records->len, ==, 0);
  for (int n = g_test_rand_int_range(1, 200); n > 0; n--)
    calor_put_number(records, g_test_rand_int_range(0, 1000));
  g_byte_array_append(all, records->data, records->len);
  return records;
}

static gsize assert_holds(const char *path, const GByteArray *all)
{
  g_autoptr(GBytes) file = calor_read_regular_file(path, G_MAXINT, NULL);
  g_autoptr(GByteArray) found = g_byte_array_new();
  gsize size = 0;
  const guint8 *start = g_bytes_get_data(file, &size);

  for (CalorCursor rest = { start, start + size }; rest.next < rest.end;) {
    g_autoptr(GBytes) chunk = calor_chunk_expand(&rest, G_MAXINT);
    g_assert_nonnull(chunk);
    g_byte_array_append(found, g_bytes_get_data(chunk, NULL), g_bytes_get_size(chunk));
  }
  g_assert_cmpmem(found->data, found->len, all->data, all->len);
  return size;
}

static void test_keeps_order(gconstpointer max_waiting_size)
{
  g_autoptr(GByteArray) records = g_byte_array_new(), all = g_byte_array_new();
  CalorChunkQueue *queue = calor_chunk_queue_new("chunks", GPOINTER_TO_SIZE(max_waiting_size));

  for (guint i = 0; i < 300; i++) {
    if (g_test_rand_int_range(0, 30) == 0) {
      g_assert_true(calor_chunk_queue_write(queue, next_records(records, all), NULL));
      g_assert_cmpuint(assert_holds("chunks", all), ==, calor_chunk_queue_totals(queue).size);
    }
    calor_chunk_queue_send(queue, next_records(records, all));
    g_assert_true(calor_chunk_queue_check(queue, NULL));
  }
  calor_chunk_queue_free(queue);
  assert_holds("chunks", all);
}

static void test_failure_leaves_no_gap(void)
{
  g_autoptr(GByteArray) records = g_byte_array_new(), all = g_byte_array_new();
  g_autoptr(CalorChunkQueue) queue = calor_chunk_queue_new("chunks", 1000);
  g_autoptr(GError) error = NULL;

  g_assert_true(calor_chunk_queue_write(queue, next_records(records, all), NULL));
  guint64 size = calor_chunk_queue_totals(queue).size;
  g_assert_cmpint(g_rename("chunks", "away"), ==, 0);
  calor_chunk_queue_send(queue, next_records(records, all));
  while (calor_chunk_queue_check(queue, &error))
    g_usleep(1000);
  g_assert_true(g_str_has_prefix(error->message, "cannot write chunks: "));
  g_assert_false(calor_chunk_queue_write(queue, next_records(records, all), NULL));

  g_assert_cmpint(g_rename("away", "chunks"), ==, 0);
  calor_chunk_queue_send(queue, next_records(records, all));
  while (calor_chunk_queue_totals(queue).size == size)
    g_usleep(1000);
  g_assert_true(calor_chunk_queue_check(queue, NULL));
  g_assert_cmpuint(calor_chunk_queue_totals(queue).cpu_time_ns, >, 0);
  assert_holds("chunks", all);
}

static gpointer send_when_raised(gpointer queue)
{
  g_autoptr(GByteArray) records = g_byte_array_new(), all = g_byte_array_new();

  g_assert_cmpint(
      sched_setscheduler(0, SCHED_OTHER | SCHED_RESET_ON_FORK, &(struct sched_param){ 0 }), ==, 0);
  if (setpriority(PRIO_PROCESS, 0, RAISED_NICENESS) != 0)
    return NULL;
  calor_chunk_queue_send(queue, next_records(records, all));
  return queue;
}

static void test_takes_the_priority(void)
{
  g_autoptr(CalorChunkQueue) queue = calor_chunk_queue_new("chunks", 1000);
  guint n_raised = 0;

  if (!g_thread_join(g_thread_new("owner", send_when_raised, queue))) {
    g_test_skip("this user may not raise a priority");
    return;
  }
  while (calor_chunk_queue_totals(queue).size == 0)
    g_usleep(1000);

  g_autoptr(GDir) tasks = g_dir_open("/proc/self/task", 0, NULL);
  for (const char *name; (name = g_dir_read_name(tasks));)
    n_raised += getpriority(PRIO_PROCESS, (id_t)strtol(name, NULL, 10)) == RAISED_NICENESS;
  g_assert_cmpuint(n_raised, >, 0);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/chunk-queue/keeps-order", GSIZE_TO_POINTER(1 << 20), test_keeps_order);
  g_test_add_data_func("/chunk-queue/keeps-order-when-full", GSIZE_TO_POINTER(1), test_keeps_order);
  g_test_add_func("/chunk-queue/failure-leaves-no-gap", test_failure_leaves_no_gap);
  g_test_add_func("/chunk-queue/takes-the-priority", test_takes_the_priority);
  return run_tests_in_scratch_dir();
}
