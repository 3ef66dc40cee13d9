/* A worker adds to the total after it has let go of the lock. */
#include "twins.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

std::mutex mutex;
std::condition_variable has_work;
std::deque<long> queue;
std::once_flag once;
long total, weight;

static void work()
{
  std::call_once(once, [] { weight = 2; });
  std::unique_lock<std::mutex> guard(mutex);
  has_work.wait(guard, [] { return !queue.empty(); });
  long item = queue.front();
  queue.pop_front();
  if (RACY)
    guard.unlock();
  usleep(50000);
  total += item * weight; /* race */
}

int main()
{
  std::thread one(work), other(work);
  {
    std::lock_guard<std::mutex> guard(mutex);
    queue = { 1, 2 };
  }
  has_work.notify_all();
  one.join();
  other.join();
}
