#include "recorder/pace.h"

#define MS 1e6

/* A collector whose buffers hold 200 ms of samples, each of which takes it `cost` intervals. */
typedef struct {
  CalorPace pace;
  double backlog_ns, most_fill;
} Model;

static void run_model(Model *model, double serial_cost, double parallel_cost, double seconds)
{
  for (double time_ns = 0; time_ns < seconds * 1000 * MS;) {
    double load = (serial_cost + parallel_cost / (model->pace.n_helpers + 1)) / model->pace.stride;
    double span_ns = MIN(10 * MS / load, 250 * MS), busy_ns = span_ns * load;

    model->backlog_ns = MAX(model->backlog_ns + busy_ns - span_ns, 0);
    const CalorPaceWindow window = { span_ns, busy_ns + 1, busy_ns, model->backlog_ns / (200 * MS),
                                     128 * span_ns };
    g_assert_true(calor_pace_is_due(&window));
    calor_pace_judge(&model->pace, &window);
    model->most_fill = MAX(model->most_fill, window.fill);
    time_ns += span_ns;
  }
}

static void test_light_load_changes_nothing(void)
{
  Model model = { { 15, .stride = 1 } };

  run_model(&model, 0.02, 0.1, 10);
  /* It loses its processor once. */
  calor_pace_judge(&model.pace, &(CalorPaceWindow){ 5 * MS, 150 * MS, 1 * MS, 0.8, 5 * MS });
  calor_pace_judge(&model.pace, &(CalorPaceWindow){ 250 * MS, 5 * MS, 5 * MS, 0, 250 * MS });
  g_assert_cmpuint(model.pace.n_helpers, ==, 0);
  g_assert_cmpuint(model.pace.stride, ==, 1);
}

static void test_helpers_come_first(void)
{
  Model model = { { 15, .stride = 1 } };

  run_model(&model, 0.5, 2, 10);
  g_assert_cmpuint(model.pace.n_helpers, >, 4);
  g_assert_cmpuint(model.pace.stride, ==, 1);
  run_model(&model, 0.001, 0.01, 2);
  g_assert_cmpuint(model.pace.n_helpers, ==, 0);
}

static void test_rate_falls_and_recovers(void)
{
  for (int round = 0; round < 200; round++) {
    Model model = { { g_test_rand_int_range(0, 16), .stride = 1 } };
    double cost = g_test_rand_double_range(1.2, 50);

    run_model(&model, cost, 0, 5);
    g_assert_cmpfloat(model.most_fill, <, 0.5);
    g_assert_cmpfloat(cost / model.pace.stride, <, 1);
    g_assert_cmpfloat(cost / model.pace.stride, >, 0.1);
    run_model(&model, 0.05, 0, 2);
    g_assert_cmpuint(model.pace.stride, ==, 1);
  }
}

static void test_cost_on_the_targets_processor(void)
{
  CalorPace pace = { .stride = 1 };

  for (int i = 0; i < 100; i++) {
    double sampled_ns = 2 * MS * pace.stride;
    calor_pace_judge(&pace,
                     &(CalorPaceWindow){ 10 * MS + sampled_ns, 10 * MS, 10 * MS, 0, sampled_ns });
  }
  g_assert_cmpuint(pace.stride, >=, 5);
  g_assert_cmpuint(pace.stride, <, 25);
}

/* Three functions take turns, with samples of different weights and a cycle of one period. */
static void test_thinning_keeps_the_shares(void)
{
  static const guint64 weights_ns[] = { 1000, 3000, 6000 };
  CalorThinning thinning = { .random = g_test_rand_int() };

  for (guint64 period_ns = 2500; period_ns <= 40000; period_ns *= 2) {
    guint64 sums_ns[3] = { 0 }, n_kept = 0;

    for (guint i = 0; i < 300000; i++) {
      guint64 weight_ns = calor_thinning_weigh(&thinning, weights_ns[i % 3], period_ns);
      sums_ns[i % 3] += weight_ns;
      n_kept += weight_ns > 0;
    }
    guint64 rest_ns = calor_thinning_weigh(&thinning, 0, 0);
    g_assert_cmpuint(sums_ns[0] + sums_ns[1] + sums_ns[2] + rest_ns, ==, 1000 * MS);
    g_assert_cmpuint(n_kept, <, 1.05 * 1000 * MS / period_ns);
    for (guint i = 0; i < 3; i++)
      g_assert_cmpfloat_with_epsilon(sums_ns[i] / (1e5 * weights_ns[i]), 1, 0.1);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/pace/light-load", test_light_load_changes_nothing);
  g_test_add_func("/pace/helpers-first", test_helpers_come_first);
  g_test_add_func("/pace/rate", test_rate_falls_and_recovers);
  g_test_add_func("/pace/cost", test_cost_on_the_targets_processor);
  g_test_add_func("/pace/thinning", test_thinning_keeps_the_shares);
  return g_test_run();
}
