/* Copies a file in blocks of 4 KiB, over and over, and prints how long a call took. */
#include "../tests/workloads/scenes.h"

#include <fcntl.h>
#include <unistd.h>

enum {
  BLOCK_SIZE = 4096,
  N_BLOCKS = 2048,
};

int main(int argc, char **argv)
{
  static char block[BLOCK_SIZE];
  int n_passes = atoi(argv[1]);
  int source = open("source", O_RDWR | O_CREAT, 0600);
  int copy = open("copied", O_WRONLY | O_CREAT, 0600);

  /* With both in the page cache, no disk hides what tracing costs. */
  for (int i = 0; i < N_BLOCKS; i++)
    EXPECT(write(source, block, BLOCK_SIZE) > 0 && write(copy, block, BLOCK_SIZE) > 0);

  double start = wall_now();
  for (int pass = 0; pass < n_passes; pass++) {
    EXPECT(lseek(source, 0, SEEK_SET) == 0 && lseek(copy, 0, SEEK_SET) == 0);
    while (read(source, block, BLOCK_SIZE) == BLOCK_SIZE)
      EXPECT(write(copy, block, BLOCK_SIZE) == BLOCK_SIZE);
  }
  truth("call_ns", (wall_now() - start) * 1e9 / (2.0 * N_BLOCKS * n_passes));
  return 0;
}
