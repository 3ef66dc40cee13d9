/* A flag that publishes a message is relaxed. */
#include "twins.h"

#include <atomic>
#include <thread>

std::atomic<bool> is_ready;
long message;

int main()
{
  std::thread producer([] {
    message = 7; /* race */
    is_ready.store(true, RACY ? std::memory_order_relaxed : std::memory_order_release);
  });
  while (!is_ready.load(RACY ? std::memory_order_relaxed : std::memory_order_acquire))
    usleep(100);
  use(message); /* race */
  producer.join();
}
