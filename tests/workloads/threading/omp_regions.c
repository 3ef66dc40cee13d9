/* A loop reads its neighbour's element, not the last region's. */
#include "twins.h"

long cells[2][N];

int main(void)
{
  for (int step = 0; step < 4; step++) {
    long *from = cells[step % 2], *to = RACY ? from : cells[1 - step % 2];
#pragma omp parallel for
    for (int i = 1; i < N - 1; i++)
      to[i] = from[i - 1] + from[i + 1]; /* race */
    to[0] = to[N - 2];
  }
}
