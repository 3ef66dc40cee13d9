#include "timeline-messages.h"

#include "sorted-times.h"

static gboolean passes(const CalorSieve *sieve, const CalorRunData *run, CalorSeries series,
                       guint index)
{
  CalorRunEvent event;
  calor_event_read(run, series, index, &event);
  return calor_sieve_passes(sieve, run, &event);
}

CalorTimelineMessages calor_timeline_messages_new(const CalorSieve *sieve, const CalorRunData *run,
                                                  const guint32 *track_of_thread)
{
  const CalorMpiTrace *trace = run->mpi;
  CalorTimelineMessages all = { g_array_new(FALSE, FALSE, sizeof(CalorMessage)),
                                g_array_new(FALSE, FALSE, sizeof(guint64)) };
  for (guint i = 0; trace != NULL && i < calor_table_length(trace->receives); i++) {
    guint send = trace->send_of[i] - 1;
    if (trace->send_of[i] == 0 || !calor_mpi_is_counted(trace->receives, i)
        || !(passes(sieve, run, CALOR_SERIES_MPI_SEND, send)
             || passes(sieve, run, CALOR_SERIES_MPI_RECEIVE, i)))
      continue;
    guint64 start_ns = calor_table_span(trace->sends, send).start_ns;
    CalorMessage message = {
      { start_ns, MAX(start_ns, calor_table_span(trace->receives, i).end_ns) },
      track_of_thread[calor_table_thread(trace->sends, send)],
      track_of_thread[calor_table_thread(trace->receives, i)],
      MAX(calor_table_value(trace->sends, CALOR_MPI_MESSAGE_BYTES, send), 0),
      (int)calor_table_value(trace->sends, CALOR_MPI_MESSAGE_TAG, send),
    };
    g_array_append_val(all.messages, message);
    g_array_append_val(all.ends_ns, message.span.end_ns);
  }
  calor_sort_by_time(all.messages);
  calor_sort_by_time(all.ends_ns);
  return all;
}

void calor_timeline_messages_clear(CalorTimelineMessages *all)
{
  g_clear_pointer(&all->messages, g_array_unref);
  g_clear_pointer(&all->ends_ns, g_array_unref);
}

guint calor_timeline_messages_count(const CalorTimelineMessages *all, CalorTimeSpan span)
{
  return calor_count_before(all->messages, MAX(span.end_ns, span.start_ns))
         - calor_count_before(all->ends_ns, span.start_ns);
}

GArray *calor_timeline_messages_find(const CalorTimelineMessages *all, CalorTimeSpan span,
                                     guint most)
{
  const CalorMessage *messages = (const CalorMessage *)all->messages->data;
  guint64 count = calor_timeline_messages_count(all, span), n_wanted = MIN(count, most);
  GArray *found = g_array_sized_new(FALSE, FALSE, sizeof(CalorMessage), n_wanted);
  /* Those that start in the span are together; the others are found by going back from there. */
  guint inside = calor_count_before(all->messages, span.start_ns), next = inside;
  guint n_earlier = inside - calor_count_before(all->ends_ns, span.start_ns);
  for (guint n_seen = 0; n_seen < n_earlier;)
    n_seen += messages[--next].span.end_ns >= span.start_ns;
  for (guint n_seen = 0; found->len < n_wanted;) {
    guint wanted = found->len * count / n_wanted;
    if (wanted >= n_earlier)
      g_array_append_val(found, messages[inside + wanted - n_earlier]);
    else if (messages[next++].span.end_ns >= span.start_ns && n_seen++ == wanted)
      g_array_append_val(found, messages[next - 1]);
  }
  return found;
}
