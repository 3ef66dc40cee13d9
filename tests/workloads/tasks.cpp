// Marks its tasks and frames with calor.h.
#include "truth.h"

#include <calor.h>
#include <stdexcept>
#include <string>
#include <thread>

static NOINLINE void unseen()
{
  BURN(0.1);
}

static NOINLINE void fail()
{
  calor_scoped_task task("failing");
  throw std::runtime_error("on purpose");
}

static NOINLINE void solve(int part)
{
  calor_task_begin(("part " + std::to_string(part)).c_str());
  MEASURED("work", BURN(0.05));
  calor_task_end();
}

int main()
{
  calor_pause();
  unseen();
  calor_resume();
  for (int step = 0; step < 3; step++) {
    calor_frame_begin("time step");
    std::thread other(solve, 1);
    solve(0);
    other.join();
    try {
      fail();
    } catch (const std::runtime_error &) {
      truth("failures", 1);
    }
    calor_frame_end("time step");
  }
}
