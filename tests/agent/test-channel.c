#include "wire-channel.h"

#include <glib.h>
#include <sys/mman.h>

enum {
  N_WRITERS = 4,
  N_MESSAGES_EACH = 5000,
};

typedef struct {
  CalorChannel *channel;
  CalorChannelMessage *messages;
  guint32 n_messages;
} Fixture;

static void set_up(Fixture *fixture, gconstpointer unused)
{
  fixture->channel = mmap(NULL, calor_channel_size(), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  g_assert_true(fixture->channel != MAP_FAILED);
  fixture->messages = g_new(CalorChannelMessage, CALOR_CHANNEL_MAX_MESSAGES);
}

static void tear_down(Fixture *fixture, gconstpointer unused)
{
  munmap(fixture->channel, calor_channel_size());
  g_free(fixture->messages);
}

static CalorWireHeader *send_numbered(CalorChannel *channel, CalorWireKind kind, gsize body_size,
                                      guint32 writer, guint64 number)
{
  CalorWireHeader *header = calor_channel_claim(channel, kind, body_size);
  if (header) {
    header->tid = writer;
    header->time_ns = number;
    if (body_size > 0)
      ((guint8 *)(header + 1))[body_size - 1] = (guint8)number;
    calor_channel_push(channel, header);
  }
  return header;
}

static gboolean take(Fixture *fixture)
{
  return calor_channel_take(fixture->channel, fixture->messages, &fixture->n_messages);
}

static void release_all(Fixture *fixture)
{
  for (guint32 i = 0; i < fixture->n_messages; i++)
    calor_channel_release(fixture->channel, &fixture->messages[i]);
}

static void test_bitmap(void)
{
  enum {
    N_BITS = 150
  };
  CalorBitmapWord words[CALOR_BITMAP_WORDS(N_BITS)] = { 0 };
  gboolean model[N_BITS] = { FALSE };

  for (int step = 0; step < 5000; step++) {
    int lowest_free = 0, bit = g_test_rand_int_range(0, N_BITS), next_taken = bit;
    while (lowest_free < N_BITS && model[lowest_free])
      lowest_free++;
    while (next_taken < N_BITS && !model[next_taken])
      next_taken++;
    g_assert_cmpint(calor_bitmap_next(words, N_BITS, bit), ==, next_taken);

    if (g_test_rand_bit()) {
      calor_bitmap_release(words, bit);
      model[bit] = FALSE;
    } else if (lowest_free < N_BITS) {
      g_assert_cmpint(calor_bitmap_claim(words, N_BITS), ==, lowest_free);
      model[lowest_free] = TRUE;
    } else {
      g_assert_cmpint(calor_bitmap_claim(words, N_BITS), ==, -1);
    }
  }
}

static void test_sizes(Fixture *fixture, gconstpointer unused)
{
  guint32 n_buffers = 0;
  for (int i = 0; i < CALOR_CHANNEL_N_POOLS; i++) {
    gsize largest = calor_channel_pools[i].buffer_size - sizeof(CalorWireHeader);
    n_buffers += calor_channel_pools[i].n_buffers;
    g_assert_cmpuint(calor_channel_pools[i].n_buffers, <=, CALOR_CHANNEL_MAX_POOL_BUFFERS);
    g_assert_nonnull(send_numbered(fixture->channel, CALOR_WIRE_MAP, largest, 0, i));
    g_assert_true(take(fixture));
    g_assert_cmpuint(fixture->messages[0].pool, ==, i);
    g_assert_cmpuint(fixture->messages[0].body[largest - 1], ==, i);
  }
  g_assert_cmpuint(n_buffers, <=, CALOR_CHANNEL_MAX_MESSAGES);
  g_assert_cmpuint(fixture->messages[0].header.body_size, ==, CALOR_CHANNEL_MAX_BODY_SIZE);
  g_assert_null(
      calor_channel_claim(fixture->channel, CALOR_WIRE_MAP, CALOR_CHANNEL_MAX_BODY_SIZE + 1));
}

static void test_samples_leave_room_for_news(Fixture *fixture, gconstpointer unused)
{
  guint n_samples = 0;
  while (send_numbered(fixture->channel, CALOR_WIRE_SAMPLE, 8, 0, n_samples))
    n_samples++;
  g_assert_nonnull(send_numbered(fixture->channel, CALOR_WIRE_MAP, 200, 0, n_samples));

  g_assert_true(take(fixture));
  g_assert_cmpuint(fixture->n_messages, ==, n_samples + 1);
  for (guint32 i = 0; i < fixture->n_messages; i++)
    g_assert_cmpuint(fixture->messages[i].header.time_ns, ==, i);
  release_all(fixture);
  g_assert_nonnull(send_numbered(fixture->channel, CALOR_WIRE_SAMPLE, 8, 0, 0));
}

static void test_dead_writer_holds_up_nobody(Fixture *fixture, gconstpointer unused)
{
  CalorWireHeader *abandoned = calor_channel_claim(fixture->channel, CALOR_WIRE_SAMPLE, 100);
  g_assert_true(send_numbered(fixture->channel, CALOR_WIRE_SAMPLE, 100, 0, 7) != abandoned);
  g_assert_true(take(fixture));
  g_assert_cmpuint(fixture->n_messages, ==, 1);
  g_assert_cmpuint(fixture->messages[0].header.time_ns, ==, 7);
}

static gpointer write_many(gpointer channel)
{
  static atomic_uint n_writers;
  guint32 writer = n_writers++ % N_WRITERS;

  for (guint64 number = 0; number < N_MESSAGES_EACH; number++)
    while (!send_numbered(channel, CALOR_WIRE_MAP, 1 + number * 37 % 5000, writer, number))
      g_thread_yield();
  return NULL;
}

static void test_many_writers(Fixture *fixture, gconstpointer unused)
{
  GThread *writers[N_WRITERS];
  guint64 expected[N_WRITERS] = { 0 };

  for (int i = 0; i < N_WRITERS; i++)
    writers[i] = g_thread_new("writer", write_many, fixture->channel);
  for (guint n_read = 0; n_read < N_WRITERS * N_MESSAGES_EACH; n_read += fixture->n_messages) {
    g_assert_true(take(fixture));
    for (guint32 i = 0; i < fixture->n_messages; i++) {
      const CalorChannelMessage *message = &fixture->messages[i];
      guint64 number = expected[message->header.tid]++;
      g_assert_cmpuint(message->header.time_ns, ==, number);
      g_assert_cmpuint(message->body[message->header.body_size - 1], ==, (guint8)number);
    }
    release_all(fixture);
    g_thread_yield();
  }
  for (int i = 0; i < N_WRITERS; i++)
    g_thread_join(writers[i]);
}

static void test_damage(Fixture *fixture, gconstpointer unused)
{
  const guint32 first = CALOR_CHANNEL_POOLS_OFFSET, stride = calor_channel_pools[0].buffer_size;
  const guint32 bad_links[] = {
    1, first - stride, first + 8, first + 2 * stride, calor_channel_size(), G_MAXUINT32
  };

  for (gsize i = 0; i <= G_N_ELEMENTS(bad_links); i++) {
    CalorWireHeader *headers[3];
    for (int k = 0; k < 3; k++)
      headers[k] = send_numbered(fixture->channel, CALOR_WIRE_MAP, 8, 0, k);
    if (i < G_N_ELEMENTS(bad_links))
      headers[1]->link = bad_links[i];
    else
      headers[0]->body_size = stride;

    g_assert_false(take(fixture));
    g_assert_cmpuint(fixture->n_messages, ==, 2);
    g_assert_cmpuint(fixture->messages[0].header.time_ns, ==, 1);
    memset(fixture->channel, 0, sizeof *fixture->channel);
  }
}

int main(int argc, char **argv)
{
  static const struct {
    const char *path;
    void (*run)(Fixture *, gconstpointer);
  } tests[] = {
    { "/channel/sizes", test_sizes },
    { "/channel/samples-leave-room-for-news", test_samples_leave_room_for_news },
    { "/channel/dead-writer-holds-up-nobody", test_dead_writer_holds_up_nobody },
    { "/channel/many-writers", test_many_writers },
    { "/channel/damage", test_damage },
  };

  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/channel/bitmap", test_bitmap);
  for (gsize i = 0; i < G_N_ELEMENTS(tests); i++)
    g_test_add(tests[i].path, Fixture, NULL, set_up, tests[i].run, tear_down);
  return g_test_run();
}
