/* A library that works, and has a thread work, in its constructor. -DNAME names the function. */
#include "scenes.h"

#define TEXT(name) #name
#define TEXT_OF(name) TEXT(name)

static NOINLINE void *NAME(void *unused)
{
  MEASURED(TEXT_OF(NAME), SPIN(0.06));
  return unused;
}

__attribute__((constructor)) static void set_up(void)
{
  pthread_t thread;
  pthread_create(&thread, NULL, NAME, NULL);
  pthread_join(thread, NULL);
  NAME(NULL);
}
