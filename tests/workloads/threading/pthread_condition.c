/* The message is written after the signal. */
#include "twins.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t is_sent = PTHREAD_COND_INITIALIZER;
long has_message, message;

static void *produce(void *unused)
{
  if (!RACY)
    message = 7;
  pthread_mutex_lock(&lock);
  has_message = 1;
  pthread_mutex_unlock(&lock);
  pthread_cond_signal(&is_sent);
  if (RACY)
    message = 7; /* race */
  return NULL;
}

static void *consume(void *unused)
{
  pthread_mutex_lock(&lock);
  while (!has_message)
    pthread_cond_wait(&is_sent, &lock);
  pthread_mutex_unlock(&lock);
  use(message); /* race */
  return NULL;
}

int main(void)
{
  run_pair(consume, produce);
}
