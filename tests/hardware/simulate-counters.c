/* Writes a result of uarch-exploration with known counts, and prints its name. */
#include "counted.h"

#include <stdio.h>

int main(void)
{
  g_autofree char *pipeline = zen_5_pipeline();
  g_autofree char *stacks =
      g_strconcat("100 main | event memory-bandwidth 300000000 100000000\n", pipeline, NULL);
  g_autofree char *dir =
      made_result_write((MadeResult){ stacks, .analysis = "uarch-exploration", COUNTED_ZEN_5 });
  puts(dir);
  return 0;
}
