/* Two threads print, and their parts of a buffer overlap. */
#include "twins.h"

#include <stdio.h>
#include <string.h>

char buffer[2 * N];
size_t size = N;

static void *fill(void *index)
{
  memset(buffer + (long)index * (RACY ? N / 2 : N), 'x', size); /* race */
  printf("part %ld is done\n", (long)index);
  return NULL;
}

int main(void)
{
  run_pair(fill, fill);
}
