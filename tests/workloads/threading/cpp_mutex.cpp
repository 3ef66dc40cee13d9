/* One of two threads forgets the guard. */
#include "twins.h"

#include <chrono>
#include <mutex>
#include <thread>

std::timed_mutex mutex;
long hits;

int main()
{
  std::thread careful([] {
    std::unique_lock<std::timed_mutex> guard(mutex, std::chrono::seconds(100));
    hits++; /* race */
  });
  std::thread careless([] {
    std::unique_lock<std::timed_mutex> guard(mutex, std::defer_lock);
    if (!RACY)
      guard.lock();
    hits++; /* race */
  });
  careful.join();
  careless.join();
}
