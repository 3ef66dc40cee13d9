/* The owners of an object write to it, where they should only read. */
#include "twins.h"

#include <memory>
#include <string>
#include <thread>

struct Settings {
  std::string name = std::string(N, 'x');
  long uses = 0;
  ~Settings()
  {
    uses = -1;
    use(uses);
  }
};

static void work(std::shared_ptr<Settings> settings)
{
  usleep(5000);
  use(settings->name[3]);
  if (RACY)
    settings->uses++; /* race */
  else
    use(settings->uses);
  settings.reset();
}

int main()
{
  auto settings = std::make_shared<Settings>();
  std::thread one(work, settings), other(work, settings);
  settings.reset();
  one.join();
  other.join();
}
