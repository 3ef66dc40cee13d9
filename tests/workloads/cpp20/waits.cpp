// One wait in each of the standard library's ways, named as in waits.c.
#include "blocking.h"

#include <array>
#include <atomic>
#include <condition_variable>
#include <future>
#include <latch>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <stdexcept>
#include <thread>

namespace shop
{
std::mutex till;
struct Books {
  std::array<std::shared_mutex, 3> ledgers;
};
struct Office : Books {
} office;
std::condition_variable bell;
} // namespace shop

static std::mutex guard;
static std::promise<void> promise;
static std::atomic<int> flag;
static std::atomic<long> wide_flag; // too wide for a futex
static std::latch latch(1);
static std::binary_semaphore semaphore(0);
static std::once_flag once;

static NOINLINE void wait_mutex()
{
  WAITS("mutex", std::lock_guard lock(shop::till));
}

static NOINLINE std::thread hold_mutex()
{
  std::lock_guard lock(shop::till); // takes the till
  std::thread thread(wait_mutex);
  let_it_wait();
  return thread;
}

static NOINLINE void wait_shared()
{
  WAITS("shared", std::shared_lock lock(shop::office.ledgers[2]));
}

static NOINLINE std::thread hold_shared()
{
  std::unique_lock lock(shop::office.ledgers[2]);
  std::thread thread(wait_shared);
  let_it_wait();
  return thread;
}

static NOINLINE void wait_condition()
{
  std::unique_lock lock(guard);
  WAITS("condition", shop::bell.wait(lock));
}

static NOINLINE void wait_future()
{
  WAITS("future", promise.get_future().wait());
}

static NOINLINE void wait_atomic()
{
  WAITS("atomic", flag.wait(0));
}

static NOINLINE void wait_wide()
{
  WAITS("wide", wide_flag.wait(0));
}

static NOINLINE void wait_latch()
{
  WAITS("latch", latch.wait());
}

static NOINLINE void wait_semaphore()
{
  WAITS("semaphore", semaphore.acquire());
}

static NOINLINE void wait_join()
{
  std::thread thread(let_it_wait);
  WAITS("join", thread.join());
}

static NOINLINE void wait_sleep()
{
  TIMED("sleep", std::this_thread::sleep_for(std::chrono::milliseconds(HOLD_MS)));
}

template <typename Routine> static void fail_once(Routine routine)
{
  try {
    std::call_once(once, [&] {
      routine();
      throw std::runtime_error("expected");
    });
    EXPECT(false);
  } catch (const std::runtime_error &) {
  }
}

// The first thread fails, so this one runs its own routine after the wait, and fails too.
static NOINLINE void wait_once()
{
  WAITS("once", fail_once([] {}));
  pthread_exit(nullptr);
}

template <typename Release> static void block(void (*wait)(), Release release)
{
  std::thread thread(wait);
  let_it_wait();
  release();
  thread.join();
}

int main()
{
  hold_mutex().join();
  hold_shared().join();
  block(wait_condition, [] { shop::bell.notify_one(); });
  block(wait_future, [] { promise.set_value(); });
  block(wait_atomic, [] { flag = 1, flag.notify_one(); });
  block(wait_wide, [] { wide_flag = 1, wide_flag.notify_one(); });
  block(wait_latch, [] { latch.count_down(); });
  block(wait_semaphore, [] { semaphore.release(); });
  wait_join();
  wait_sleep();

  pthread_t thread = 0;
  fail_once([&] {
    thread = start_thread([](void *) -> void * { return wait_once(), nullptr; });
    let_it_wait();
  });
  return pthread_join(thread, nullptr);
}
