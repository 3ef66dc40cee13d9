/* Scenes with one fault each, for the tests of the window: io FILE, memory and frames. With a last
 * parameter of "fixed", the fault is gone. */
#include "truth.h"

#include <calor.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  BLOCK_BYTES = 1 << 20,
  N_BLOCKS = 40,
  N_RECORDS = 20000,
  N_FRAMES = 40,
};

static void *volatile blocks[2 * N_BLOCKS];

NOINLINE static void write_journal(int fd, int is_fixed)
{
  static char records[N_RECORDS * 10];
  size_t size = is_fixed ? sizeof records / 10 : 10;
  for (size_t at = 0; at < sizeof records; at += size) {
    if (write(fd, records + at, size) < 0) /* tiny */
      exit(1);
  }
}

NOINLINE static void await_answer(void)
{
  int ends[2];
  char answer;
  if (pipe(ends) != 0)
    exit(1);
  if (fork() == 0) {
    usleep(600000);
    _exit(write(ends[1], "!", 1) != 1);
  }
  if (read(ends[0], &answer, 1) != 1) /* blocks */
    exit(1);
}

NOINLINE static void fill_cache(int index)
{
  blocks[index] = memset(malloc(BLOCK_BYTES), 1, BLOCK_BYTES); /* leaks */
}

NOINLINE static void use_scratch(int index)
{
  blocks[N_BLOCKS + index] = memset(malloc(2UL * BLOCK_BYTES), 1, 2UL * BLOCK_BYTES); /* peaks */
}

static void hold_memory(int is_fixed)
{
  for (int i = 0; i < N_BLOCKS; i++) {
    fill_cache(i);
    use_scratch(i);
    if (is_fixed)
      free(blocks[i]);
    usleep(2000);
  }
  usleep(600000); /* The resident size is polled, by a collector that may have to wait for a CPU. */
  for (int i = 0; i < N_BLOCKS; i++) {
    free(blocks[N_BLOCKS + i]);
    usleep(1000);
  }
}

NOINLINE static void rebuild_index(void)
{
  calor_task_begin("rebuild <b>&"); /* begins */
  BURN(0.2);                        /* stalls */
  calor_task_end();
}

static void play_frames(int is_fixed)
{
  for (int frame = 0; frame < N_FRAMES; frame++) {
    calor_frame_begin("render");
    calor_task_begin("update");
    usleep(5000);
    if (frame % 20 == 10 && !is_fixed)
      rebuild_index();
    calor_task_end();
    calor_frame_end("render");
  }
}

int main(int argc, char **argv)
{
  int is_fixed = strcmp(argv[argc - 1], "fixed") == 0;
  if (argc > 2 && strcmp(argv[1], "io") == 0) {
    write_journal(open(argv[2], O_WRONLY | O_CREAT | O_TRUNC, 0600), is_fixed);
    await_answer();
  } else if (argc > 1 && strcmp(argv[1], "memory") == 0) {
    hold_memory(is_fixed);
  } else {
    play_frames(is_fixed);
  }
  return 0;
}
