/* A program with no OpenMP runtime of its own. Each argument is a letter and a name: it opens
 * ./NAME.so locally, globally or lazily, calls the function NAME there, or closes it. */
#include "truth.h"

#include <dlfcn.h>
#include <pthread.h>

static void *call(void *function)
{
  ((void (*)(void))function)();
  return NULL;
}

int main(int argc, char **argv)
{
  void *handles[128] = { 0 };

  truth("found", dlsym(RTLD_DEFAULT, "GOMP_parallel") || dlsym(RTLD_DEFAULT, "omp_set_lock")
                     || dlsym(RTLD_DEFAULT, "__kmpc_fork_call"));
  for (int i = 1; i < argc; i++) {
    char verb = argv[i][0], *name = argv[i] + 2, path[64];
    void **handle = &handles[(int)name[0]];
    pthread_t thread;

    snprintf(path, sizeof path, "./%s.so", name);
    if (verb == 'c') {
      /* libgomp's workers end with the thread that forked, but a little later. */
      pthread_create(&thread, NULL, call, dlsym(*handle, name));
      pthread_join(thread, NULL);
    } else if (verb == 'x') {
      nanosleep(&(struct timespec){ 0, 300000000 }, NULL);
      dlclose(*handle);
    } else {
      *handle = dlopen(path, verb == 'z' ? RTLD_LAZY : RTLD_NOW | (verb == 'g' ? RTLD_GLOBAL : 0));
      if (!*handle)
        return puts(dlerror()), 1;
    }
  }
  return 0;
}
