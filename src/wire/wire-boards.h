/* The shared memory behind the channel, where each traced thread has a board: its context, what it
 * is in the middle of, and its sums. The collector reads them with no help from the thread, which
 * may be asleep or dead. A thread claims each part, and the collector releases it. */
#pragma once

#include "wire-pauses.h"
#include "wire-tasks.h"

enum {
  CALOR_MAX_BOARDS = 32768,
  CALOR_MAX_OPEN_SEGMENTS = 4,
  CALOR_MAX_SUM_TABLES = 1024,
  CALOR_SUMS_PER_TABLE = 512,
  CALOR_TABLES_PER_THREAD = 16, /* all but the first are for sums that have lost their stack */
  CALOR_MAX_HISTORIES = 2048,
  CALOR_HISTORY_LENGTH = 1 << 16,
  CALOR_N_HOLDERS = 8192,
  CALOR_LEAST_LOG_GAP_NS = 500000,
};

/* What a thread has been doing. */
typedef struct {
  CalorTraceContext context;
  uint64_t context_ns;         /* since when */
  uint64_t wait_start_ns;      /* or 0 */
  uint64_t waited_ns, idle_ns; /* in all the waits and idle spells that are over */
} CalorWireActivity;

typedef struct CalorWireBoard {
  _Alignas(64) _Atomic uint32_t version; /* odd while the activity changes */
  CalorWireActivity activity;
  /* Set by another thread: when the wait ended and idleness began. The owner takes it into the
   * activity at its next call, and puts 0. */
  _Atomic uint64_t dismissed_ns;
  _Atomic uint32_t sum_tables[CALOR_TABLES_PER_THREAD], history; /* counted from 1; 0 is none */
  _Atomic uint32_t task_stack;                                   /* likewise */
  _Atomic uint64_t n_changes; /* that were ever put into the history */
  uint64_t lock_key;          /* of the wait, for its holder; or 0 */
  CalorWireOpenEvent wait, call, segments[CALOR_MAX_OPEN_SEGMENTS];
} CalorWireBoard;

typedef enum {
  CALOR_SUM_FREE,
  CALOR_SUM_BUSY, /* whoever finds it so passes it over */
  CALOR_SUM_FILLED,
} CalorSumState;

typedef struct {
  _Atomic uint8_t states[CALOR_SUMS_PER_TABLE];
  CalorTraceEvent sums[CALOR_SUMS_PER_TABLE];
} CalorWireSumTable;

/* The kernel's samples say nothing of the context, so it is looked up by their time. */
typedef struct {
  uint64_t time_ns; /* flagged when the thread waits from then on */
  CalorTraceContext context;
} CalorWireChange;

typedef struct {
  /* From the collector: a thread logs one short event in this time, and sums the others. */
  _Atomic uint64_t log_gap_ns;
  _Alignas(64) _Atomic uint32_t n_lost_events;
  CalorBitmapWord claimed_boards[CALOR_BITMAP_WORDS(CALOR_MAX_BOARDS)];
  CalorBitmapWord claimed_sum_tables[CALOR_BITMAP_WORDS(CALOR_MAX_SUM_TABLES)];
  CalorBitmapWord claimed_histories[CALOR_BITMAP_WORDS(CALOR_MAX_HISTORIES)];
  /* By the low bits of a lock's key: its high half, and the holder's tid. */
  _Atomic uint64_t holders[CALOR_N_HOLDERS];
  CalorWireBoard boards[CALOR_MAX_BOARDS];
  CalorWireTasks tasks;
  CalorWireSumTable sum_tables[CALOR_MAX_SUM_TABLES];
  CalorWireChange histories[][CALOR_HISTORY_LENGTH];
} CalorWireBoards;

static inline CalorWireBoards *calor_channel_boards(CalorChannel *channel)
{
  return (CalorWireBoards *)((char *)channel + calor_channel_size());
}

static inline size_t calor_boards_end(const CalorChannelSettings *settings)
{
  return calor_channel_size() + sizeof(CalorWireBoards)
         + settings->n_histories * sizeof(CalorWireChange[CALOR_HISTORY_LENGTH]);
}

static inline void *calor_channel_part(CalorChannel *channel, const CalorChannelSettings *settings)
{
  return (char *)channel + calor_boards_end(settings);
}

/* Of the channel and all that follows it. */
static inline size_t calor_shared_size(const CalorChannelSettings *settings)
{
  return calor_boards_end(settings) + settings->part_size;
}

static inline CalorWireState calor_board_state(const CalorWireBoard *board)
{
  CalorWireState state = { board->activity.context, board->activity.wait_start_ns != 0 };
  if (board->dismissed_ns != 0)
    state = (CalorWireState){ { CALOR_TRACE_IDLE, state.context.fork_stack } };
  return state;
}
