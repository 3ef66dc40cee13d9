/* The way of a sample through the recorder. Samples wait in a batch, with their bytes still in the
 * sampler's buffers; any thread may unwind them, and the collector's own stores them in order. */
#include "recorder-private.h"

#include "clocks.h"
#include "crew.h"

/* A batch keeps the sampler's buffers from it, so it is of a short time. */
#define BATCH_SPAN_NS (5 * CALOR_NS_PER_MS)

enum {
  /* Room for more frames than this is given back after use. */
  MAX_KEPT_FRAMES = 1024,
};

typedef struct {
  CalorThread *thread;
  CalorRawSample sample;
  CalorRegisters registers;
  CalorStackCopy copies[CALOR_WIRE_MAX_PIECES];
  CalorTraceContext context;
  CalorUnwinding unwinding;
} Job;

struct CalorSampleBatch {
  GArray *jobs; /* it only grows, and each keeps its array of frames */
  guint n_jobs;
  guint64 number; /* counts the batches, from 1 */
  guint64 start_ns;
  CalorSampleBuffers *buffers; /* NULL while it holds none */
  gboolean is_settling;
  CalorCrew *crew;

  CalorPace pace;
  CalorPaceWindow window;
  guint64 latest_ns, window_cpu_start_ns;
  guint64 owed_ns, n_left_out; /* of all threads */
  guint longest_stride;
};

static Job *job_at(const CalorSampleBatch *batch, guint index)
{
  return &g_array_index(batch->jobs, Job, index);
}

/* On any thread. Jobs move while the array grows, so they get their pointers only now. */
static void unwind_job(guint index, gpointer user_data)
{
  const CalorRecorder *recorder = user_data;
  Job *job = job_at(recorder->batch, index);

  job->sample.registers = job->sample.registers ? &job->registers : NULL;
  job->sample.copies = job->copies;
  calor_recorder_unwind(recorder, job->thread->process, &job->sample, &job->unwinding);
}

CalorSampleBatch *calor_sample_batch_new(CalorRecorder *recorder)
{
  CalorSampleBatch *batch = g_new0(CalorSampleBatch, 1);

  batch->jobs = g_array_new(FALSE, TRUE, sizeof(Job));
  batch->number = 1;
  batch->crew = calor_crew_new("unwind", unwind_job, recorder);
  batch->pace =
      (CalorPace){ MIN(recorder->options.max_helpers, CALOR_CREW_MAX_HELPERS), .stride = 1 };
  return batch;
}

void calor_sample_batch_free(CalorSampleBatch *batch)
{
  calor_crew_free(batch->crew);
  for (guint i = 0; i < batch->jobs->len; i++)
    g_clear_pointer(&job_at(batch, i)->unwinding.frames, g_array_unref);
  g_array_unref(batch->jobs);
  g_free(batch);
}

static void store(CalorRecorder *recorder, Job *job)
{
  const CalorRawSample *sample = &job->sample;
  const gint64 value = (gint64)sample->cpu_time_ns;
  const CalorEvent event = {
    .start_ns = sample->time_ns,
    .thread = job->thread->id,
    .cpu = sample->cpu,
    .stack = calor_recorder_intern_unwound(recorder, job->thread, sample, &job->unwinding,
                                           job->context.fork_stack),
    .object = job->context.region,
    .values = &value,
  };

  if (job->unwinding.frames->len > MAX_KEPT_FRAMES)
    g_clear_pointer(&job->unwinding.frames, g_array_unref);
  if (event.stack == 0) {
    calor_recorder_unsampled(recorder, job->thread, CALOR_FRAME_UNSAMPLED,
                             calor_excess(sample->time_ns, sample->cpu_time_ns), sample->time_ns,
                             sample->cpu_time_ns);
    return;
  }
  if (recorder->tracer)
    calor_tracer_add_event(recorder, calor_tracer_sample_kind(recorder->tracer), event,
                           job->context.task);
  else
    calor_stream_writer_add_event(recorder->options.writer, &calor_event_sample, &event);
  recorder->totals.cpu_time_ns += sample->cpu_time_ns;
  recorder->totals.n_samples++;
}

static void store_all(CalorRecorder *recorder)
{
  CalorSampleBatch *batch = recorder->batch;
  guint n_helpers = MAX(batch->pace.n_helpers, recorder->options.min_helpers);
  guint64 start_ns = calor_monotonic_ns();

  if (n_helpers > 0)
    calor_module_cache_share_tables(recorder->options.modules);
  batch->is_settling = TRUE;
  calor_crew_begin(batch->crew, batch->n_jobs, n_helpers);
  for (guint i = 0; i < batch->n_jobs; i++) {
    calor_crew_await(batch->crew, i);
    store(recorder, job_at(batch, i));
  }
  calor_crew_finish(batch->crew);
  batch->is_settling = FALSE;
  batch->n_jobs = 0;
  batch->number++;
  batch->window.busy_ns += calor_monotonic_ns() - start_ns;
}

static void keep_pace(CalorRecorder *recorder, CalorSampleBuffers *buffers)
{
  CalorSampleBatch *batch = recorder->batch;
  guint64 cpu_ns = calor_clock_ns(CLOCK_THREAD_CPUTIME_ID);

  batch->window.cpu_ns = cpu_ns - batch->window_cpu_start_ns;
  batch->window.fill = buffers->fill(buffers->data);
  calor_pace_judge(&batch->pace, &batch->window);
  batch->window = (CalorPaceWindow){ 0 };
  batch->window_cpu_start_ns = cpu_ns;

  if (batch->pace.stride > MAX(batch->longest_stride, 1)) {
    batch->longest_stride = batch->pace.stride;
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       "the collector fell behind and lowered the sampling rate, so some times "
                       "rest on fewer samples; leave it a free processor, or use a longer "
                       "-knob sampling-interval");
  }
}

void calor_recorder_settle(CalorRecorder *recorder)
{
  CalorSampleBatch *batch = recorder->batch;

  if (batch->n_jobs > 0)
    store_all(recorder);

  CalorSampleBuffers *buffers = g_steal_pointer(&batch->buffers);
  if (!buffers)
    return;
  buffers->release(buffers->data);
  if (calor_pace_is_due(&batch->window))
    keep_pace(recorder, buffers);
}

/* Storing a sample can bring generated code to light, and so change a process in mid-batch. */
void calor_recorder_prepare_change(CalorRecorder *recorder, CalorProcess *process)
{
  if (recorder->batch->is_settling)
    calor_crew_finish(recorder->batch->crew);
  else if (process->last_batch == recorder->batch->number)
    calor_recorder_settle(recorder);
  process->n_changes++;
}

void calor_recorder_end_samples(CalorRecorder *recorder, CalorThread *thread)
{
  guint64 owed_ns = thread->thinning.owed_ns;

  if (thread->last_batch == recorder->batch->number)
    calor_recorder_settle(recorder);
  recorder->batch->owed_ns -= owed_ns;
  if (owed_ns > 0)
    calor_recorder_unsampled(recorder, thread, CALOR_FRAME_UNSAMPLED,
                             MAX(calor_excess(thread->sampled_ns, owed_ns), thread->start_ns),
                             thread->sampled_ns, owed_ns);
}

static void make_room(CalorRecorder *recorder, const CalorRawSample *sample)
{
  CalorSampleBatch *batch = recorder->batch;

  if (batch->n_jobs == CALOR_CREW_MAX_JOBS || sample->buffers != batch->buffers
      || sample->time_ns >= batch->start_ns + BATCH_SPAN_NS) {
    calor_recorder_settle(recorder);
    batch->buffers = sample->buffers;
    batch->start_ns = sample->time_ns;
  }
  batch->window.span_ns += batch->latest_ns ? calor_excess(sample->time_ns, batch->latest_ns) : 0;
  batch->latest_ns = MAX(batch->latest_ns, sample->time_ns);
}

/* The kernel cannot change the period of timers that threads have inherited, and buffers that are
 * filling hold samples at the old rate anyway. So the rate is lowered here, for both samplers. */
static guint64 weigh(CalorSampleBatch *batch, CalorThread *thread, const CalorRawSample *sample)
{
  guint stride = batch->pace.stride;
  guint64 period_ns = stride > 1 && sample->buffers ? stride * sample->buffers->interval_ns : 0;
  guint64 weight_ns = calor_thinning_weigh(&thread->thinning, sample->cpu_time_ns, period_ns);

  batch->window.sampled_ns += sample->cpu_time_ns;
  thread->sampled_ns = sample->time_ns;
  batch->owed_ns += sample->cpu_time_ns - weight_ns;
  batch->n_left_out += weight_ns == 0;
  return weight_ns;
}

static Job *add_job(CalorSampleBatch *batch, CalorThread *thread, const CalorRawSample *sample)
{
  if (batch->n_jobs == batch->jobs->len)
    g_array_set_size(batch->jobs, batch->n_jobs + 1);

  Job *job = job_at(batch, batch->n_jobs++);
  job->thread = thread;
  job->sample = *sample;
  job->sample.n_copies = MIN(sample->n_copies, G_N_ELEMENTS(job->copies));
  for (guint i = 0; i < job->sample.n_copies; i++)
    job->copies[i] = sample->copies[i];
  if (sample->registers)
    job->registers = *sample->registers;
  if (!job->unwinding.frames)
    job->unwinding.frames = g_array_new(FALSE, FALSE, sizeof(CalorUnwoundFrame));
  thread->last_batch = thread->process->last_batch = batch->number;
  return job;
}

void calor_recorder_sample(CalorRecorder *recorder, CalorThread *thread,
                           const CalorRawSample *sample)
{
  CalorTraceContext context = calor_tracer_place_sample(recorder, thread, sample);

  if (calor_recorder_ignores(recorder, thread->id)
      || (calor_recorder_samples_in_pauses(recorder)
          && calor_pauses_at(calor_recorder_pauses(recorder), sample->time_ns)))
    return;
  make_room(recorder, sample);

  guint64 weight_ns = weigh(recorder->batch, thread, sample);
  if (weight_ns == 0)
    return;

  Job *job = add_job(recorder->batch, thread, sample);
  job->sample.cpu_time_ns = weight_ns;
  job->context = context;
  if (!sample->buffers)
    calor_recorder_settle(recorder);
}

void calor_recorder_log_pace(CalorRecorder *recorder, guint64 time_ns)
{
  const CalorSampleBatch *batch = recorder->batch;
  guint n_helpers = calor_crew_size(batch->crew);
  g_autofree char *threads = g_strdup_printf("Unwinding Threads: %u", n_helpers + 1);
  g_autofree char *rate = g_strdup_printf(
      "Lowered Rate: to 1/%u at the lowest, which left out %lu of %lu samples",
      batch->longest_stride, batch->n_left_out, batch->n_left_out + recorder->totals.n_samples);

  if (n_helpers > 0)
    calor_stream_writer_log(recorder->options.writer, time_ns, CALOR_LOG_INFO, threads);
  if (batch->longest_stride > 0)
    calor_stream_writer_log(recorder->options.writer, time_ns, CALOR_LOG_INFO, rate);
}

CalorRecorderTotals calor_recorder_totals(const CalorRecorder *recorder)
{
  CalorRecorderTotals totals = recorder->totals;

  totals.cpu_time_ns += recorder->batch->owed_ns;
  totals.helper_cpu_time_ns = calor_crew_cpu_time_ns(recorder->batch->crew);
  return totals;
}
