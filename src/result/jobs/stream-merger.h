/* Makes one stream of those of a job's ranks. Equal modules, frames and stacks become one, so that
 * what follows costs as much as the job has distinct stacks. Hosts are aligned by their wall
 * clocks. */
#pragma once

#include "stream-reader.h"

typedef struct CalorStreamMerger CalorStreamMerger;

CalorStreamMerger *calor_stream_merger_new(void);

/* Copies the stream. Returns the merged one so far, whose frames are final and only ever added to.
 */
const CalorStream *calor_stream_merger_add(CalorStreamMerger *merger, const CalorStream *stream,
                                           int rank, guint32 host);

/* Frees the merger. The stream has ended if all have, and as the first that did not end well. */
CalorStream *calor_stream_merger_finish(CalorStreamMerger *merger);
