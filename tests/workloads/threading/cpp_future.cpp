/* What a task has written is read before its future is. */
#include "twins.h"

#include <future>
#include <thread>

long progress;

int main()
{
  std::promise<long> promise;
  std::future<long> promised = promise.get_future();
  std::thread keeper([&] { promise.set_value(7); });
  std::future<void> task = std::async(std::launch::async, [] { progress = 100; }); /* race */

  usleep(20000);
  if (RACY)
    use(progress); /* race */
  task.get();
  use(progress + promised.get());
  keeper.join();
}
