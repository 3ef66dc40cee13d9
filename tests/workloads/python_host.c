/* Loads the libpython that is named, runs Python in it, unloads it, and works on. Twice. */
#include <dlfcn.h>

static const char script[] = "import time\n"
                             "def guest():\n"
                             "    until = time.thread_time() + 0.1\n"
                             "    while (left := until - time.thread_time()) > 0:\n"
                             "        end = time.monotonic() + left\n"
                             "        while time.monotonic() < end: sum(range(5000))\n"
                             "guest()\n";

int main(int argc, char **argv)
{
  for (int round = 0; round < 2; round++) {
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    if (!library)
      return 1;
    ((void (*)(void))dlsym(library, "Py_Initialize"))();
    ((int (*)(const char *))dlsym(library, "PyRun_SimpleString"))(script);
    ((void (*)(void))dlsym(library, "Py_Finalize"))();
    dlclose(library);
    for (volatile int i = 0; i < 20000000; i++)
      continue;
  }
  return 0;
}
