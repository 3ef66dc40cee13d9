/* Threads that are brief, numerous, renamed, started by the C library or cut off by an exit. */
#define _GNU_SOURCE
#include "scenes.h"

#include <aio.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <threads.h>
#include <unistd.h>

static sem_t done;

static void *live_briefly(void *unused)
{
  pthread_setname_np(pthread_self(), "brief");
  BURN(0.0005);
  truth("brief", cpu_now());
  return unused;
}

static void brief(void)
{
  for (int i = 0; i < 300; i++)
    pthread_join(start_thread(live_briefly), NULL);
}

static void *work_and_stay(void *unused)
{
  BURN(0.001);
  truth("stayer", cpu_now());
  sem_post(&done);
  pause();
  return unused;
}

static void leave_threads_behind(void)
{
  for (int i = 0; i < 200; i++) {
    pthread_t thread = start_thread(work_and_stay);
    sem_wait(&done);
    pthread_setname_np(thread, "stayer");
  }
}

static void then_exit(void)
{
  leave_threads_behind();
  exit(0);
}

static void then_exit_at_once(void)
{
  leave_threads_behind();
  _exit(0);
}

static void then_exec(void)
{
  leave_threads_behind();
  execl("/bin/true", "true", NULL);
}

static int run_c11(void *unused)
{
  work(0.15);
  return -7;
}

static void c11(void)
{
  thrd_t thread;
  int result;
  EXPECT(thrd_create(&thread, run_c11, NULL) == thrd_success);
  EXPECT(thrd_join(thread, &result) == thrd_success && result == -7);
}

static void notify(union sigval value)
{
  work(0.15);
  sem_post(value.sival_ptr);
}

static void timer(void)
{
  struct sigevent event = { { .sival_ptr = &done }, .sigev_notify = SIGEV_THREAD };
  timer_t id;

  event.sigev_notify_function = notify;
  EXPECT(timer_create(CLOCK_MONOTONIC, &event, &id) == 0);
  timer_settime(id, 0, &(struct itimerspec){ .it_value = { 0, 1000 } }, NULL);
  sem_wait(&done);
}

static void aio(void)
{
  static char byte;
  static struct aiocb request = { .aio_buf = &byte, .aio_nbytes = 1 };

  request.aio_fildes = open("/dev/zero", O_RDONLY);
  request.aio_sigevent.sigev_notify = SIGEV_NONE;
  EXPECT(aio_read(&request) == 0);
  work(0.15);
}

static void work_at_exit(void *unused)
{
  work(0.15);
}

static void *set_destructor(void *unused)
{
  pthread_key_t key;
  pthread_key_create(&key, work_at_exit);
  pthread_setspecific(key, &done);
  return unused;
}

static void destructor(void)
{
  start_thread(set_destructor);
  pthread_exit(NULL);
}

int main(int argc, char **argv)
{
  static const Scene scenes[] = {
    { "brief", brief },
    { "exit", then_exit },
    { "_exit", then_exit_at_once },
    { "exec", then_exec },
    { "c11", c11 },
    { "timer", timer },
    { "aio", aio },
    { "destructor", destructor },
    { NULL },
  };
  sem_init(&done, 0, 0);
  return run_scene(scenes, argv);
}
