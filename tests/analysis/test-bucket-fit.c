#include "timeline/bucket-fit.h"

#define assert_share(value, expected) g_assert_cmpfloat_with_epsilon(value, expected, 1e-6)

static const CalorTimeSpan SPAN = { 0, 1000 };

static CalorBucket fit_waits(CalorBucket bucket, CalorTimeSpan life, CalorTimeSpan pause,
                             gboolean has_all_waits)
{
  g_autoptr(GArray) pauses = g_array_new(FALSE, FALSE, sizeof pause);

  g_array_append_val(pauses, pause);
  calor_buckets_fit_waits(&bucket, 1, SPAN, &(CalorThreadWatch){ life, pauses, has_all_waits });
  return bucket;
}

static void test_waits(void)
{
  const CalorTimeSpan never = { 0, 0 };
  const CalorBucket overfull = { .all = 1, .running = 1, .highlighted = 1, .waiting = 0.75F };
  const CalorBucket unsampled = { .waiting = 0.25F };
  const CalorBucket spinning = { .all = 1, .running = 1, .wasted = 1, .waiting = 1 };

  assert_share(fit_waits(overfull, SPAN, never, FALSE).all, 0.25);
  assert_share(fit_waits(overfull, SPAN, never, FALSE).highlighted, 0.25);
  assert_share(fit_waits(unsampled, SPAN, never, FALSE).running, 0);
  assert_share(fit_waits(unsampled, SPAN, never, TRUE).running, 0.75);
  assert_share(
      fit_waits(unsampled, (CalorTimeSpan){ 200, 5000 }, (CalorTimeSpan){ 100, 300 }, TRUE).running,
      0.45);
  assert_share(fit_waits(spinning, SPAN, never, TRUE).wasted, 1);
}

static void test_polling_is_time_in_mpi(void)
{
  CalorBucket bucket = { 1, 1, .wasted = 0.5F, .mpi = 0.75F, .wasted_in_mpi = 0.5F };

  calor_buckets_fit_mpi(&bucket, 1, 1);
  assert_share(bucket.running, 0.25);
  assert_share(bucket.wasted, 0);
  assert_share(bucket.mpi, 0.75);
}

static void test_calls_never_overfill(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (guint i = 0; i < 1000; i++) {
    guint n_threads = 1 + i % 3;
    float running = (float)g_rand_double_range(random, 0, n_threads);
    CalorBucket bucket = {
      running,
      running,
      .wasted = (float)g_rand_double(random) * running,
      .mpi = (float)g_rand_double_range(random, 0, 2 * n_threads),
      .io = (float)g_rand_double_range(random, 0, n_threads),
    };

    calor_buckets_fit_mpi(&bucket, 1, n_threads);
    calor_buckets_fit_io(&bucket, 1, n_threads);
    g_assert_cmpfloat(bucket.running + bucket.mpi + bucket.io, <=, n_threads + 1e-5);
    g_assert_cmpfloat(bucket.wasted, <=, bucket.running);
    g_assert_cmpfloat(MIN(bucket.running, bucket.io), >=, 0);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/bucket-fit/waits", test_waits);
  g_test_add_func("/bucket-fit/polling-is-time-in-mpi", test_polling_is_time_in_mpi);
  g_test_add_func("/bucket-fit/calls-never-overfill", test_calls_never_overfill);
  return g_test_run();
}
