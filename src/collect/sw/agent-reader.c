#include "agent-reader.h"

#include "agent-images.h"
#include "agent-warnings.h"
#include "clocks.h"
#include "hex-text.h"
#include "prefetch.h"
#include "proc-fs.h"

#define SWEEP_INTERVAL_NS (250 * CALOR_NS_PER_MS)
/* How far a CPU clock can be ahead of the run, whose own clock is slewed and starts later. */
#define MOST_CPU_NS(elapsed_ns) (2 * (elapsed_ns) + CALOR_NS_PER_S)

enum {
  EXPECTED_MESSAGES = 4
};

G_STATIC_ASSERT((int)CALOR_WIRE_N_REGISTERS == (int)CALOR_N_REGISTERS);

struct CalorAgentReader {
  CalorChannel *channel;
  CalorRecorder *recorder; /* during a drain */
  CalorImageTable *images;
  GArray *pauses;
  guint n_named_obstacles;
  guint64 interval_ns, start_ns, now_ns, next_sweep_ns;
  gboolean has_met_agent;
  CalorSampleBuffers buffers;
  guint32 n_messages, n_handled, n_released;
  CalorChannelMessage messages[CALOR_CHANNEL_MAX_MESSAGES];
};

/* A message, with a private copy of the fixed part of its body. */
typedef struct {
  const CalorChannelMessage *raw;
  CalorImage *image; /* NULL for the kinds that start one */
  guint64 time_ns;
  union {
    CalorWireClock clock; /* a sample starts with one, too */
    CalorWireProcess relative;
    CalorWireMapping mapping;
    CalorWireSample sample;
  };
  const guint8 *rest;
  gsize rest_size;
} Message;

static gboolean open_body(Message *message, const CalorChannelMessage *raw, gsize fixed_size)
{
  if (raw->header.body_size < fixed_size)
    return FALSE;
  message->raw = raw;
  message->rest = raw->body + fixed_size;
  message->rest_size = raw->header.body_size - fixed_size;
  memcpy(&message->sample, raw->body, fixed_size);
  return TRUE;
}

static CalorClockReading reading_of(const Message *message)
{
  const CalorWireClock *clock = &message->clock;
  return (CalorClockReading){ message->time_ns, clock->cpu_ns, clock->ticked_ns, clock->user_ns };
}

static char *copy_rest(const Message *message)
{
  return g_strndup((const char *)message->rest, MIN(message->rest_size, PATH_MAX));
}

static void record_unsampled(CalorAgentReader *reader, const CalorImageThread *thread,
                             const CalorClockGain *gain)
{
  if (gain->unsampled_ns > 0)
    calor_recorder_unsampled(reader->recorder, thread->recorded, CALOR_FRAME_UNSAMPLED,
                             gain->start_ns, gain->end_ns, gain->unsampled_ns);
}

static gboolean on_thread_clock(CalorAgentReader *reader, const Message *message)
{
  CalorImageThread *thread = calor_image_find_thread(message->image, message->raw->header.tid);
  if (thread) {
    CalorClockGain gain =
        calor_agent_clock_advance(&thread->clock, reading_of(message), reader->pauses);
    calor_image_name_thread(thread, reader->recorder, message->clock.name);
    gain.start_ns = MAX(calor_excess(gain.start_ns, thread->skipped_ns), message->image->start_ns);
    gain.unsampled_ns += thread->skipped_ns;
    thread->skipped_ns = 0;
    record_unsampled(reader, thread, &gain);
  }
  return TRUE;
}

/* The reading before the thread has gained `gain_ns`, at the latest time when that can have been.
 */
static CalorClockReading reading_before(const CalorAgentReader *reader, const Message *message,
                                        guint64 gain_ns)
{
  CalorClockReading reading = reading_of(message);
  reading.time_ns = MAX(calor_excess(reading.time_ns, gain_ns), reader->start_ns);
  reading.cpu_ns = calor_excess(reading.cpu_ns, gain_ns);
  return reading;
}

static gboolean on_start(CalorAgentReader *reader, const Message *message)
{
  const CalorWireHeader *header = &message->raw->header;
  const CalorImage *previous = calor_image_table_find(reader->images, header->process);
  guint64 reported_ns = 0;

  /* The clock runs on through exec. Without notice of that, it is the first thread's. */
  if (previous && !previous->has_exited && previous->gone_ns == 0) {
    const CalorImageThread *caller =
        calor_image_find_thread(previous, previous->exec_tid ? previous->exec_tid : header->tid);
    reported_ns = caller ? caller->clock.cpu_ns : 0;
  }
  CalorClockReading start =
      reading_before(reader, message, calor_excess(message->clock.cpu_ns, reported_ns));
  Message loaded = *message;
  loaded.image = calor_image_table_exec(reader->images, reader->recorder, header->process,
                                        message->clock.name, start.time_ns);
  calor_image_add_thread(loaded.image, reader->recorder, header->tid, message->clock.name, start);
  reader->has_met_agent = TRUE;
  return on_thread_clock(reader, &loaded);
}

static gboolean on_forked(CalorAgentReader *reader, const Message *message)
{
  CalorImage *child = calor_image_table_find(reader->images, message->relative);
  if (child == message->image)
    return FALSE;
  if (child && child->last_ns >= message->raw->header.time_ns)
    return TRUE;

  child = calor_image_table_fork(reader->images, reader->recorder, message->image,
                                 message->relative, message->time_ns);
  child->is_unborn = TRUE;
  return TRUE;
}

static gboolean on_fork_start(CalorAgentReader *reader, const Message *message)
{
  CalorWireProcess id = message->raw->header.process;
  CalorImage *image = calor_image_table_find(reader->images, id);

  if (image && image->is_unborn)
    image->is_unborn = FALSE;
  else
    calor_image_table_fork(reader->images, reader->recorder,
                           calor_image_table_find(reader->images, message->relative), id,
                           message->time_ns);
  return TRUE;
}

static gboolean on_exec(CalorAgentReader *reader, const Message *message)
{
  message->image->exec_tid = message->raw->header.tid;
  return TRUE;
}

static gboolean on_exit_call(CalorAgentReader *reader, const Message *message)
{
  message->image->has_exited = TRUE;
  calor_recorder_expect_end(message->image->recorded);
  return TRUE;
}

static gboolean on_thread_start(CalorAgentReader *reader, const Message *message)
{
  guint32 tid = message->raw->header.tid;

  /* A thread that is known by this id is an earlier one, whose end was lost. */
  calor_image_end_thread(message->image, reader->recorder, tid);
  calor_image_add_thread(message->image, reader->recorder, tid, message->clock.name,
                         reading_before(reader, message, message->clock.cpu_ns));
  return TRUE;
}

static gboolean on_thread_end(CalorAgentReader *reader, const Message *message)
{
  on_thread_clock(reader, message);
  calor_image_end_thread(message->image, reader->recorder, message->raw->header.tid);
  return TRUE;
}

static gboolean on_map(CalorAgentReader *reader, const Message *message)
{
  const CalorWireMapping *wire = &message->mapping;
  if (wire->runtime_start >= wire->runtime_end || wire->build_id_size > sizeof wire->build_id)
    return FALSE;

  g_autofree char *path = copy_rest(message);
  g_autofree char *build_id = calor_hex_text(wire->build_id, wire->build_id_size);

  CalorMapping mapping = { wire->runtime_start, wire->runtime_end, wire->file_offset, path,
                           wire->build_id_size > 0 ? build_id : NULL };
  calor_recorder_map(reader->recorder, message->image->recorded, &mapping);
  return TRUE;
}

static gboolean on_unmap(CalorAgentReader *reader, const Message *message)
{
  const CalorWireMapping *wire = &message->mapping;
  if (wire->runtime_start >= wire->runtime_end)
    return FALSE;
  calor_recorder_catch_up(reader->recorder, message->time_ns);
  calor_recorder_unmap(reader->recorder, message->image->recorded, wire->runtime_start,
                       wire->runtime_end);
  return TRUE;
}

/* The next message in hand that maps the address or takes any code from the process, or NULL. */
static const CalorChannelMessage *find_next_change(const CalorAgentReader *reader,
                                                   const Message *message, guint64 runtime_address)
{
  const CalorChannelMessage *end = reader->messages + reader->n_messages;

  for (const CalorChannelMessage *later = message->raw; later < end; later++) {
    guint32 kind = later->header.kind;
    const CalorWireMapping *mapping = (const void *)later->body;
    if (memcmp(&later->header.process, &message->image->id, sizeof(CalorWireProcess)) != 0)
      continue;
    if (kind == CALOR_WIRE_UNMAP || kind == CALOR_WIRE_EXEC || kind == CALOR_WIRE_START
        || (kind == CALOR_WIRE_MAP && runtime_address >= mapping->runtime_start
            && runtime_address < mapping->runtime_end))
      return later;
  }
  return NULL;
}

/* A library runs a little before it is announced. Other code, as a JIT's, is found in /proc; that
 * shows the present, which is of use only if nothing has gone since the sample. */
static void find_code(CalorAgentReader *reader, const Message *message, guint64 runtime_address)
{
  CalorImage *image = message->image;
  if (reader->now_ns < image->next_maps_ns
      || calor_recorder_is_mapped(image->recorded, runtime_address))
    return;

  const CalorChannelMessage *change = find_next_change(reader, message, runtime_address);
  Message early = { .image = image };
  if (change && change->header.kind == CALOR_WIRE_MAP
      && open_body(&early, change, sizeof early.mapping) && on_map(reader, &early))
    return;

  image->next_maps_ns = reader->now_ns + 1;
  if (change)
    return;
  calor_image_read_maps(image, reader->recorder);
  if (!calor_recorder_is_mapped(image->recorded, runtime_address))
    image->next_maps_ns = reader->now_ns + CALOR_MAPS_RETRY_NS;
}

/* Returns the number of pieces, or -1 when they are not within the message. */
static int locate_pieces(const Message *message, CalorStackCopy *copies)
{
  gsize offset = message->sample.n_python_frames * sizeof(CalorWirePythonFrame);
  int n_copies = 0;

  if (message->sample.n_python_frames > CALOR_WIRE_MAX_PYTHON_FRAMES || offset > message->rest_size)
    return -1;
  for (int i = 0; i < CALOR_WIRE_MAX_PIECES; i++) {
    const CalorWirePiece *piece = &message->sample.pieces[i];
    if (piece->size > message->rest_size - offset
        || piece->size > G_MAXUINT64 - piece->runtime_address)
      return -1;
    if (piece->size > 0)
      copies[n_copies++] =
          (CalorStackCopy){ piece->runtime_address, message->rest + offset, piece->size };
    offset += piece->size;
  }
  return n_copies;
}

static guint64 pool_large_stacks(CalorImageThread *thread, CalorWireBulk bulk, guint64 weight_ns)
{
  if (bulk == CALOR_WIRE_ORDINARY || weight_ns == 0)
    return weight_ns;

  guint64 pooled_ns = thread->skipped_ns + weight_ns;
  thread->skipped_ns = bulk == CALOR_WIRE_LARGE ? 0 : pooled_ns;
  return pooled_ns - thread->skipped_ns;
}

static gboolean on_sample(CalorAgentReader *reader, const Message *message)
{
  const CalorWireSample *wire = &message->sample;
  CalorStackCopy copies[CALOR_WIRE_MAX_PIECES];
  int n_copies = locate_pieces(message, copies);
  if (n_copies < 0)
    return FALSE;

  guint32 tid = message->raw->header.tid;
  CalorImageThread *thread = calor_image_find_thread(message->image, tid);
  if (!thread)
    thread = calor_image_add_thread(message->image, reader->recorder, tid, wire->clock.name,
                                    reading_before(reader, message, reader->interval_ns));
  calor_image_name_thread(thread, reader->recorder, wire->clock.name);

  /* A sample at the return of an exec, or after it, shows that it failed. */
  if (tid == message->image->exec_tid)
    message->image->exec_tid = 0;

  CalorClockGain gain = calor_agent_clock_sample(
      &thread->clock, reading_of(message), reader->pauses, wire->arrival, reader->interval_ns);
  record_unsampled(reader, thread, &gain);
  gain.sampled_ns = pool_large_stacks(thread, wire->bulk, gain.sampled_ns);
  if (gain.sampled_ns == 0)
    return TRUE;

  CalorRegisters registers;
  memcpy(registers.values, wire->registers, sizeof registers.values);
  find_code(reader, message, registers.values[CALOR_REGISTER_IP]);
  calor_recorder_sample(
      reader->recorder, thread->recorded,
      &(CalorRawSample){ message->time_ns, gain.sampled_ns, wire->cpu, &registers, copies, n_copies,
                         .state = &wire->state, .python_frames = message->rest,
                         .n_python_frames = wire->n_python_frames, .buffers = &reader->buffers });
  return TRUE;
}

static gboolean on_obstacle(CalorAgentReader *reader, const Message *message)
{
  return calor_agent_warn_of_obstacle(reader->recorder, message->raw, TRUE,
                                      &reader->n_named_obstacles);
}

static gboolean on_no_timer(CalorAgentReader *reader, const Message *message)
{
  calor_agent_warn(reader->recorder, CALOR_AGENT_NO_TIMER);
  return TRUE;
}

static const struct {
  gboolean (*handle)(CalorAgentReader *reader, const Message *message);
  gsize fixed_size;
  gboolean has_clock, starts_image;
} kinds[CALOR_WIRE_FIRST_TRACED] = {
  [CALOR_WIRE_START] = { on_start, sizeof(CalorWireClock), TRUE, TRUE },
  [CALOR_WIRE_FORKED] = { on_forked, sizeof(CalorWireProcess) },
  [CALOR_WIRE_FORK_START] = { on_fork_start, sizeof(CalorWireProcess), FALSE, TRUE },
  [CALOR_WIRE_EXEC] = { on_exec },
  [CALOR_WIRE_EXIT] = { on_exit_call },
  [CALOR_WIRE_THREAD_START] = { on_thread_start, sizeof(CalorWireClock), TRUE },
  [CALOR_WIRE_THREAD_CLOCK] = { on_thread_clock, sizeof(CalorWireClock), TRUE },
  [CALOR_WIRE_THREAD_END] = { on_thread_end, sizeof(CalorWireClock), TRUE },
  [CALOR_WIRE_MAP] = { on_map, sizeof(CalorWireMapping) },
  [CALOR_WIRE_UNMAP] = { on_unmap, sizeof(CalorWireMapping) },
  [CALOR_WIRE_SAMPLE] = { on_sample, sizeof(CalorWireSample), TRUE },
  [CALOR_WIRE_OBSTACLE] = { on_obstacle },
  [CALOR_WIRE_NO_TIMER] = { on_no_timer },
};

static void join_image(CalorAgentReader *reader, Message *message)
{
  CalorWireProcess id = message->raw->header.process;
  CalorImage *image = calor_image_table_find(reader->images, id);
  if (!image)
    image = calor_image_table_fork(reader->images, reader->recorder, NULL, id, message->time_ns);

  /* Threads read the time before they push, and overtake one another in between. */
  image->last_ns = message->time_ns = MAX(image->last_ns, message->time_ns);
  message->image = image;
}

/* Returns FALSE for a message that no agent can have written. */
static gboolean handle(CalorAgentReader *reader, const CalorChannelMessage *raw)
{
  const CalorWireHeader *header = &raw->header;
  Message message = { .time_ns = CLAMP(header->time_ns, reader->start_ns, reader->now_ns) };
  if (header->kind >= CALOR_WIRE_FIRST_TRACED && header->kind < CALOR_WIRE_N_KINDS) {
    message.raw = raw;
    join_image(reader, &message);
    return calor_recorder_trace(reader->recorder, message.image->recorded, raw);
  }
  if (header->kind >= CALOR_WIRE_FIRST_TRACED || !kinds[header->kind].handle
      || !open_body(&message, raw, kinds[header->kind].fixed_size))
    return FALSE;

  if (kinds[header->kind].has_clock) {
    message.clock.name[CALOR_WIRE_NAME_SIZE - 1] = '\0';
    if (message.clock.cpu_ns > MOST_CPU_NS(reader->now_ns - reader->start_ns))
      return FALSE;
  }
  if (!kinds[header->kind].starts_image)
    join_image(reader, &message);
  return kinds[header->kind].handle(reader, &message);
}

/* Returns whether any were lost. */
static gboolean report_losses(CalorAgentReader *reader)
{
  guint32 n_samples = atomic_exchange(&reader->channel->n_lost_samples, 0);
  guint32 n_others = atomic_exchange(&reader->channel->n_lost_others, 0);
  if (n_samples > 0)
    calor_recorder_lost(reader->recorder, reader->now_ns, n_samples);
  if (n_others == 0)
    return n_samples > 0;

  calor_agent_warn(reader->recorder, CALOR_AGENT_FELL_BEHIND);
  GHashTableIter iter;
  CalorImage *image;
  g_hash_table_iter_init(&iter, reader->images);
  while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&image))
    calor_image_read_maps(image, reader->recorder);
  return TRUE;
}

/* Other messages are released as they are handled. */
static void release_samples(gpointer data)
{
  CalorAgentReader *reader = data;

  for (; reader->n_released < reader->n_handled; reader->n_released++)
    if (reader->messages[reader->n_released].header.kind == CALOR_WIRE_SAMPLE)
      calor_channel_release(reader->channel, &reader->messages[reader->n_released]);
}

/* A sample that finds its pool empty takes a larger buffer. */
static double measure_fill(gpointer data)
{
  const CalorAgentReader *reader = data;
  double n_claimed = 0, n_buffers = 0, fill = 0;

  for (guint pool = CALOR_CHANNEL_N_POOLS; pool-- > 1;) {
    n_buffers += calor_channel_pools[pool].n_buffers;
    for (guint i = 0; i < CALOR_BITMAP_WORDS(calor_channel_pools[pool].n_buffers); i++)
      n_claimed += __builtin_popcountll(reader->channel->claimed[pool][i]);
    fill = MAX(fill, n_claimed / n_buffers);
  }
  return fill;
}

double calor_agent_reader_drain(CalorAgentReader *reader, CalorRecorder *recorder)
{
  gboolean is_intact = calor_channel_take(reader->channel, reader->messages, &reader->n_messages);
  double loads[CALOR_CHANNEL_N_POOLS] = { 0 }, highest_load = 0;

  reader->recorder = recorder;
  reader->now_ns = calor_monotonic_ns();
  calor_pauses_follow(reader->pauses, reader->channel);
  reader->n_released = 0;
  for (reader->n_handled = 0; reader->n_handled < reader->n_messages; reader->n_handled++) {
    const CalorChannelMessage *message = &reader->messages[reader->n_handled];
    if (reader->n_handled + EXPECTED_MESSAGES < reader->n_messages)
      calor_prefetch(message[EXPECTED_MESSAGES].body, sizeof(CalorWireSample));
    is_intact &= handle(reader, message);
    if (message->header.kind != CALOR_WIRE_SAMPLE)
      calor_channel_release(reader->channel, message);
    loads[message->pool] += 1.0 / calor_channel_pools[message->pool].n_buffers;
    highest_load = MAX(highest_load, loads[message->pool]);
  }
  calor_recorder_settle(recorder);
  release_samples(reader);
  if (!is_intact)
    calor_agent_warn(recorder, CALOR_AGENT_OVERWRITTEN);

  if (reader->now_ns >= reader->next_sweep_ns) {
    calor_image_table_sweep(reader->images, recorder, calor_monotonic_ns());
    reader->next_sweep_ns = calor_monotonic_ns() + SWEEP_INTERVAL_NS;
  }
  return report_losses(reader) ? 1 : highest_load;
}

void calor_agent_reader_set_paused(CalorAgentReader *reader, gboolean paused)
{
  calor_channel_set_paused(reader->channel, paused, calor_monotonic_ns(), FALSE);
}

void calor_agent_reader_finish(CalorAgentReader *reader, CalorRecorder *recorder)
{
  reader->channel->state = CALOR_CHANNEL_FINISHED;
  calor_agent_reader_drain(reader, recorder);
  calor_image_table_end_all(reader->images, recorder, reader->now_ns);
  if (!reader->has_met_agent)
    calor_agent_warn(recorder, CALOR_AGENT_NEVER_LOADED);
}

CalorAgentReader *calor_agent_reader_new(CalorChannel *channel, guint64 interval_ns)
{
  CalorAgentReader *reader = g_new0(CalorAgentReader, 1);
  reader->channel = channel;
  reader->images = calor_image_table_new();
  reader->pauses = g_array_new(FALSE, FALSE, sizeof(CalorPause));
  reader->interval_ns = interval_ns;
  reader->buffers = (CalorSampleBuffers){ release_samples, measure_fill, reader, interval_ns };
  reader->start_ns = calor_monotonic_ns();
  return reader;
}

void calor_agent_reader_free(CalorAgentReader *reader)
{
  g_hash_table_unref(reader->images);
  g_array_unref(reader->pauses);
  g_free(reader);
}
