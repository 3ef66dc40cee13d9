// One thread works while another waits for it, in the way that the build chooses.
#include "truth.h"

#include <atomic>
#include <cstring>
#include <pthread.h>
#include <thread>
#ifdef WITH_TBB
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/spin_mutex.h>
#include <tbb/task_arena.h>
#endif

static std::atomic<long> worked_ns;

// Inlined, so that without debug information it is part of the runtime's templates.
static inline __attribute__((always_inline)) void work(long n_steps)
{
  double start = cpu_now();
  volatile double value = 1;
  for (long i = 0; i < n_steps; i++)
    value = value * 0.5 + 1;
  worked_ns += (long)((cpu_now() - start) * 1e9);
}

template <typename Lock> static void contend(Lock &lock)
{
  auto body = [&lock] {
    for (int i = 0; i < 10; i++) {
      lock.lock();
      work(1000000);
      lock.unlock();
    }
  };
  std::thread other(body);
  body();
  other.join();
}

struct FlagLock {
  std::atomic_flag flag = ATOMIC_FLAG_INIT;
  void lock()
  {
    while (flag.test_and_set(std::memory_order_acquire))
      __builtin_ia32_pause();
  }
  void unlock()
  {
    flag.clear(std::memory_order_release);
  }
};

struct PosixLock {
  pthread_spinlock_t spin;
  void lock()
  {
    pthread_spin_lock(&spin);
  }
  void unlock()
  {
    pthread_spin_unlock(&spin);
  }
};

static void run_locks()
{
  FlagLock flag;
  contend(flag);
  PosixLock posix{};
  pthread_spin_init(&posix.spin, PTHREAD_PROCESS_PRIVATE);
  contend(posix);
}

#ifdef WITH_TBB
static void run_waits()
{
  tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 2);
  tbb::task_arena(2).execute([] {
    for (int round = 0; round < 400; round++)
      tbb::parallel_for(0, 2, [](int i) { work(i == 0 ? 10000 : 60000); });
  });
  tbb::spin_mutex mutex;
  contend(mutex);
}

static void run_tiny_pieces()
{
  tbb::parallel_for(
      tbb::blocked_range<int>(0, 5000000), [](auto) {}, tbb::simple_partitioner());
}
#else
static void run_waits()
{
  for (int round = 0; round < 10; round++) {
#pragma omp parallel num_threads(2)
    {
#pragma omp single
      work(1000000);
#pragma omp critical
      work(1000000);
    }
    work(1000000);
  }
}

static void run_tiny_pieces()
{
#pragma omp parallel num_threads(1)
  FOR_CPU_TIME (0.15) {
    for (int i = 0; i < 10000; i++) {
#pragma omp task
      __asm__ volatile("");
    }
  }
}
#endif

int main(int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "";
  if (strcmp(mode, "locks") == 0)
    run_locks();
  else if (strcmp(mode, "pieces") == 0)
    run_tiny_pieces();
  else
    run_waits();
  truth("work", (double)worked_ns * 1e-9);
  truth("cpu", clock_seconds(CLOCK_PROCESS_CPUTIME_ID));
  return 0;
}
