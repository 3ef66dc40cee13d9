#include "call-chart.h"

#include "sieve.h"
#include "sorted-times.h"

enum {
  MAX_LEVELS = 200,
  USUAL_MAX_CALLS = 1000000,
  MAX_CALLS_PER_SAMPLE = 4,
};

typedef struct {
  CalorTimeSpan span;
  double cpu_time_s;
  guint32 node;
} Sample;

typedef struct {
  CalorCallChart *chart;
  CalorInternTable paths; /* by the caller's path and a function */
  guint32 *path_of_node;
  guint8 *depth_of_node; /* of its path */
  guint n_open;
  struct {
    guint32 path;
    guint call;
    double opened_at_s;
  } open[MAX_LEVELS];
  guint64 reach_ns; /* the end of the thread's last sample */
  double cpu_time_s;
} Builder;

/* An array of Sample for each of the stream's threads, by start. */
static GPtrArray *find_samples(const CalorSieve *sieve, const CalorRunData *run, gsize *n_samples)
{
  GPtrArray *threads = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  CalorRunEvent event;

  while (threads->len < run->stream->threads->len)
    g_ptr_array_add(threads, g_array_new(FALSE, FALSE, sizeof(Sample)));
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SAMPLED) }; calor_event_next(&iter, &event);) {
    Sample sample = { event.span, calor_sieve_share(sieve, run, &event) * event.amount_ns / 1e9,
                      calor_sieve_leaf(sieve, run, event.stack) };
    if (sample.cpu_time_s > 0) {
      g_array_append_val(threads->pdata[event.context.thread], sample);
      ++*n_samples;
    }
  }
  for (guint i = 0; i < threads->len; i++)
    calor_sort_by_time(threads->pdata[i]);
  return threads;
}

static guint32 caller_of(const Builder *builder, guint32 path)
{
  return (guint32)builder->paths.keys[path].first;
}

/* A stack of more levels becomes its outer frames, a gap, and its leaf. */
static void find_paths(Builder *builder, const CalorSieve *sieve, guint n_levels)
{
  for (guint32 node = 1; node < sieve->view->n_nodes; node++) {
    const CalorNode *info = &sieve->view->nodes[node];
    guint32 caller = builder->path_of_node[info->parent];
    guint depth = builder->depth_of_node[info->parent];

    if (depth == n_levels)
      caller = calor_intern(&builder->paths, caller_of(builder, caller_of(builder, caller)), 0);
    builder->path_of_node[node] =
        calor_intern(&builder->paths, caller, calor_site(sieve->profile, info->site)->function);
    builder->depth_of_node[node] = MIN(depth + 1, n_levels);
  }
}

static void close_calls(Builder *builder, guint n_left)
{
  while (builder->n_open > n_left) {
    guint level = --builder->n_open;
    CalorChartCall *call =
        &g_array_index(builder->chart->calls, CalorChartCall, builder->open[level].call);
    call->span.end_ns = builder->reach_ns;
    call->cpu_time_s = builder->cpu_time_s - builder->open[level].opened_at_s;
  }
}

static void add_sample(Builder *builder, const Sample *sample, guint32 thread, guint n_levels)
{
  guint64 length_ns = sample->span.end_ns - sample->span.start_ns;
  guint depth = builder->depth_of_node[sample->node], n_shared = depth;
  guint32 paths[MAX_LEVELS];

  /* A shorter gap is the jitter of the timer, and no sign that the thread has stopped. */
  if (!builder->n_open || sample->span.start_ns > builder->reach_ns + length_ns / 2) {
    close_calls(builder, 0);
    builder->reach_ns = MAX(builder->reach_ns, sample->span.start_ns);
  }
  for (guint32 path = builder->path_of_node[sample->node];
       n_shared > 0 && (n_shared > builder->n_open || builder->open[n_shared - 1].path != path);
       path = caller_of(builder, path))
    paths[--n_shared] = path;
  close_calls(builder, n_shared);

  for (; builder->n_open < depth; builder->n_open++) {
    guint32 path = paths[builder->n_open];
    CalorChartCall call = {
      { builder->reach_ns }, 0, (guint32)builder->paths.keys[path].second, thread
    };
    builder->open[builder->n_open].path = path;
    builder->open[builder->n_open].call = builder->chart->calls->len;
    builder->open[builder->n_open].opened_at_s = builder->cpu_time_s;
    g_array_append_val(builder->chart->calls, call);
    if (call.function == 0)
      builder->chart->n_kept_levels = n_levels - 2;
  }
  builder->reach_ns = MAX(builder->reach_ns, sample->span.end_ns);
  builder->cpu_time_s += sample->cpu_time_s;
}

/* Gives up at more calls than `most`. */
static gboolean build(CalorCallChart *chart, const CalorSieve *sieve, const CalorRunData *run,
                      const GPtrArray *threads, guint n_levels, gsize most)
{
  g_autofree guint32 *path_of_node = g_new0(guint32, sieve->view->n_nodes);
  g_autofree guint8 *depth_of_node = g_new0(guint8, sieve->view->n_nodes);
  Builder builder = { chart, .path_of_node = path_of_node, .depth_of_node = depth_of_node };

  g_array_set_size(chart->calls, 0);
  find_paths(&builder, sieve, n_levels);
  for (guint thread = 0; thread < threads->len; thread++) {
    const GArray *samples = threads->pdata[thread];
    builder.reach_ns = 0;
    for (guint i = 0; i < samples->len && chart->calls->len <= most; i++)
      add_sample(&builder, &g_array_index(samples, Sample, i),
                 run->actors[thread][CALOR_BY_THREAD - CALOR_FIRST_ACTOR], n_levels);
    close_calls(&builder, 0);
  }
  calor_intern_table_clear(&builder.paths);
  return chart->calls->len <= most;
}

CalorCallChart *calor_call_chart_new(CalorProfile *profile, const CalorFilter *filter, guint result,
                                     guint run)
{
  const CalorRunData *data = calor_run_data(profile, result, run);
  g_autoptr(CalorSieve) sieve = calor_sieve_new(profile, filter);
  gsize n_samples = 0;
  g_autoptr(GPtrArray) threads = find_samples(sieve, data, &n_samples);
  CalorCallChart chart = { g_array_new(FALSE, FALSE, sizeof(CalorChartCall)),
                           g_array_new(FALSE, FALSE, sizeof(CalorTimeSpan)) };
  gsize most = MAX(USUAL_MAX_CALLS, MAX_CALLS_PER_SAMPLE * n_samples);

  if (sieve->spans)
    g_array_append_vals(chart.spans, sieve->spans->data, sieve->spans->len);
  else
    g_array_append_vals(chart.spans, (&(CalorTimeSpan){ 0, G_MAXINT64 }), 1);
  for (guint n_levels = MAX_LEVELS; !build(&chart, sieve, data, threads, n_levels, most);)
    n_levels = MAX(n_levels / 2, MAX_CALLS_PER_SAMPLE);
  return g_memdup2(&chart, sizeof chart);
}

void calor_call_chart_free(CalorCallChart *chart)
{
  g_array_unref(chart->calls);
  g_array_unref(chart->spans);
  g_free(chart);
}
