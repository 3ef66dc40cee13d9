/* The chunks of a dynamic loop write the same element. */
#include "twins.h"

long cells[N];

int main(void)
{
#pragma omp parallel for schedule(dynamic, 4)
  for (int i = 0; i < N; i++)
    cells[RACY ? i % 4 : i] += i; /* race */
  use(cells[1]);
}
