// One of each kind of C++ function, each with a store that survives inlining.
#include <string>
#include <vector>

volatile int sink;

static void file_local(const char *text, unsigned long count)
{
  sink = text[count];
}
static void file_local(double value)
{
  sink = value;
}

namespace
{
void hidden(int value)
{
  sink = value + 1;
}
struct Secret {
  int peek(const std::vector<int> &values) const
  {
    return sink = values.size();
  }
};
} // namespace

namespace outer
{
template <typename T> struct Box {
  Box(T value)
  {
    sink = value + 2;
  }
  ~Box()
  {
    sink = 3;
  }
  bool operator<(const Box &) const
  {
    return sink = 4;
  }
  int operator()(int value)
  {
    return sink = value + 5;
  }
  template <typename U> U convert(U value)
  {
    return sink = value + 6;
  }
};
std::string tagged(int value)
{
  auto inner = [value](char letter) { sink = value + letter; };
  inner('a');
  return std::string(value, 'x');
}
inline void shared(int value)
{
  [value] { sink = value + 7; }();
}
} // namespace outer

extern "C" void plain(int value)
{
  sink = value + 8;
}

int main(int argc, char **argv)
{
  auto first = [](int value) { sink = value + 9; };
  auto second = [](int value) { sink = value + 10; };
  outer::Box<int> box(argc);

  file_local(argv[0], 1);
  file_local(argc * 0.5);
  hidden(argc);
  Secret().peek(std::vector<int>(argc));
  box(box < box); // NOLINT(misc-redundant-expression)
  box.convert<long>(argc);
  outer::tagged(argc);
  outer::shared(argc);
  plain(argc);
  second(argc);
  first(argc);
}
