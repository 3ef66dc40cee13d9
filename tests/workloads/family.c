/* Time spent in threads, a forked child, an exec'd image and libraries that get unloaded. */
#include "truth.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

NOINLINE void in_fork(void)
{
  BURN(0.3);
}
NOINLINE void in_exec(void)
{
  BURN(0.4);
}

NOINLINE void *in_thread(void *unused)
{
  MEASURED("in_thread", BURN(0.6));
  return unused;
}

static void run_plugin(const char *path, const char *name, double seconds)
{
  void *library = dlopen(path, RTLD_NOW);
  void (*entry)(double) = (void (*)(double))dlsym(library, name);
  MEASURED(name, entry(seconds));
  dlclose(library);
}

int main(int argc, char **argv)
{
  if (argc > 1) {
    MEASURED("in_exec", in_exec());
    _exit(0);
  }

  pthread_t threads[3];
  for (int i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, in_thread, NULL);
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);

  if (fork() == 0) {
    MEASURED("in_fork", in_fork());
    char *const arguments[] = { argv[0], "again", NULL }, *const no_environment[] = { NULL };
    execve(argv[0], arguments, no_environment);
    _exit(1);
  }
  wait(NULL);

  for (int i = 0; i < 2; i++) {
    run_plugin("./plugin_a.so", "plugin_a", 0.1);
    run_plugin("./plugin_b.so", "plugin_b", 0.3);
  }
  return 0;
}
