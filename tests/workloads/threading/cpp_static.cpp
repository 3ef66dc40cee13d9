/* A singleton is made by hand, not as a static variable. */
#include "twins.h"

#include <iostream>
#include <thread>
#include <vector>

std::vector<long> *instance;

static const std::vector<long> &table()
{
  if (RACY) {
    if (!instance)                            /* race */
      instance = new std::vector<long>(N, 1); /* race */
    return *instance;                         /* race */
  }
  static const std::vector<long> values(N, 1);
  return values;
}

int main()
{
  auto work = [](int pause_us) {
    usleep(pause_us);
    use(table()[3]);
    std::cout << "done " << pause_us << std::endl;
  };
  std::thread early(work, 0), late(work, 20000);
  early.join();
  late.join();
}
