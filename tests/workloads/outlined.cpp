// OpenMP constructs in each kind of function. A comment names the functions that its line is in.
static volatile long sink;

static inline __attribute__((always_inline)) void inlined(int n)
{
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    sink = sink + i; // in inlined
}

namespace space
{
struct Grid {
  void relax(int n);
};
} // namespace space

void space::Grid::relax(int n)
{
#pragma omp parallel if (n > 2)
  {
    sink = sink + 2; // in space::Grid::relax
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < n; i++)
      sink = sink + 3; // in space::Grid::relax
  }
}

template <typename T> T sum(int n)
{
  T total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < n; i++)
    total += (T)sink; // in sum<int> sum<double>
  return total;
}

void spawn(int depth)
{
  if (depth == 0)
    return;
#pragma omp task
  {
    sink = sink + 5; // in spawn
    spawn(depth - 1);
  }
#pragma omp taskloop
  for (int i = 0; i < depth; i++)
    sink = sink + 6; // in spawn
}

int main(int argc, char **)
{
  auto each = [argc] {
#pragma omp parallel
    sink = sink + argc; // in main::lambda::operator()
  };
  for (int i = 0; i < argc; i++) {
    each();
    inlined(argc);
  }
#pragma omp parallel
  {
    sink = sink + 7; // in main
    inlined(argc + 1);
    spawn(argc);
  }
  space::Grid().relax(argc);
  return sum<int>(argc) + sum<double>(argc) < 0;
}
