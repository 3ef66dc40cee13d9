/* A mutex and a condition that guard data, for tools that check such things. */
#include "blocking.h"

static pthread_mutex_t hot_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ready_cond = PTHREAD_COND_INITIALIZER;
static char *message;

static void *produce(void *unused)
{
  WAITS("hot_lock", pthread_mutex_lock(&hot_lock));
  message = strdup("ready");
  pthread_cond_signal(&ready_cond);
  pthread_mutex_unlock(&hot_lock);
  return unused;
}

int main(void)
{
  pthread_mutex_lock(&hot_lock);
  pthread_t thread = start_thread(produce);
  let_it_wait();
  while (!message)
    pthread_cond_wait(&ready_cond, &hot_lock);
  free(message);
  pthread_mutex_unlock(&hot_lock);
  return pthread_join(thread, NULL);
}
