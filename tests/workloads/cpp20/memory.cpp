// Every form of new and delete, with the truth of memory.c.
#include "../truth.h"

#include <cstdint>
#include <new>
#include <string>

namespace
{

void *volatile sink;
void *reserve;
volatile std::size_t too_much = SIZE_MAX / 4;

struct alignas(128) Wide {
  char bytes[256];
};

void *used(void *block)
{
  return sink = block;
}

void tell(const std::string &function, double bytes, double count, double kept)
{
  truth((function + ".bytes").c_str(), bytes);
  truth((function + ".count").c_str(), count);
  truth((function + ".kept").c_str(), kept);
}

} // namespace

NOINLINE void each_form()
{
  const std::align_val_t wide{ alignof(Wide) };

  operator delete(used(operator new(8)));
  operator delete(used(operator new(16)), 16);
  operator delete(used(operator new(32, std::nothrow)), std::nothrow);
  operator delete[](used(operator new[](64)));
  operator delete[](used(operator new[](128)), 128);
  operator delete[](used(operator new[](256, std::nothrow)), std::nothrow);
  operator delete(used(operator new(512, wide)), wide);
  operator delete(used(operator new(1024, wide)), 1024, wide);
  operator delete(used(operator new(2048, wide, std::nothrow)), wide, std::nothrow);
  operator delete[](used(operator new[](4096, wide)), wide);
  operator delete[](used(operator new[](8192, wide)), 8192, wide);
  operator delete[](used(operator new[](16384, wide, std::nothrow)), wide, std::nothrow);
  used(new Wide);
}

NOINLINE void holds_reserve()
{
  reserve = used(operator new(7000));
}

NOINLINE bool runs_out()
{
  std::set_new_handler([] {
    operator delete(reserve);
    reserve = nullptr;
    std::set_new_handler(nullptr);
  });
  try {
    used(operator new(too_much));
  } catch (const std::bad_alloc &) {
    return !reserve && !used(operator new[](too_much, std::nothrow));
  }
  return false;
}

int main()
{
  holds_reserve();
  if (!runs_out())
    return 1;
  each_form();
  tell("holds_reserve", 7000, 1, 0);
  tell("each_form", 32760 + sizeof(Wide), 13, sizeof(Wide));
  return 0;
}
