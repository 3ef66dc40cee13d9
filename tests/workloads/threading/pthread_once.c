/* A flag stands in for pthread_once. */
#include "twins.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
long is_ready, table[N];

static void prepare(void)
{
  table[3] = 9; /* race */
  is_ready = 1; /* race */
}

static void *look_up(void *unused)
{
  if (!RACY)
    pthread_once(&once, prepare);
  else if (!is_ready) /* race */
    prepare();
  use(table[3]); /* race */
  return NULL;
}

int main(void)
{
  run_pair(look_up, look_up);
}
