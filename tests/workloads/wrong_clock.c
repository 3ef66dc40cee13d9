/* Preloaded, it sets the collector's wall clock ahead by CLOCK_AHEAD seconds. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

int gettimeofday(struct timeval *time, void *zone)
{
  const char *ahead = getenv("CLOCK_AHEAD");
  int status = (int)syscall(SYS_gettimeofday, time, zone);
  if (ahead && strcmp(program_invocation_short_name, "calor") == 0)
    time->tv_sec += strtol(ahead, NULL, 10);
  return status;
}
