/* Starts itself again in every way that the C library offers. */
#define _GNU_SOURCE
#include "scenes.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define SELF "./launches"

static char *const again[] = { SELF, "child", NULL }, *const empty[] = { NULL };

static void child(void)
{
  EXPECT(!getenv("CALOR_AGENT") && !getenv("LD_PRELOAD") && !getenv("ASAN_OPTIONS"));
  work(0.05);
}

static void exec_somehow(int way)
{
  switch (way) {
  case 0:
    execl(SELF, SELF, "child", NULL);
    break;
  case 1:
    execle(SELF, SELF, "child", NULL, empty);
    break;
  case 2:
    execlp("launches", SELF, "child", NULL);
    break;
  case 3:
    execv(SELF, again);
    break;
  case 4:
    execve(SELF, again, NULL);
    break;
  case 5:
    execvp("launches", again);
    break;
  case 6:
    execvpe("launches", again, empty);
    break;
  case 7:
    fexecve(open(SELF, O_RDONLY | O_CLOEXEC), again, empty);
    break;
  default:
    execveat(open(".", O_PATH | O_CLOEXEC), "launches", again, empty, 0);
  }
  _exit(1);
}

static void await_success(void)
{
  int status;
  EXPECT(wait(&status) > 0 && status == 0);
}

static void execs(void)
{
  setenv("PATH", "/absent:.", 1);
  for (int way = 0; way < 9; way++) {
    if (fork() == 0)
      exec_somehow(way);
    await_success();
  }
}

static void spawns(void)
{
  char line[64];
  pid_t pid;

  setenv("PATH", "/absent::/bin", 1);
  if (vfork() == 0)
    exec_somehow(4);
  await_success();
  EXPECT(posix_spawn(&pid, SELF, NULL, NULL, again, empty) == 0);
  await_success();
  EXPECT(posix_spawnp(&pid, "launches", NULL, NULL, again, environ) == 0);
  await_success();
  if (_Fork() == 0) {
    child();
    _exit(0);
  }
  await_success();

  EXPECT(system(NULL) != 0);
  EXPECT(system("test \"$0 $#\" = 'sh 0' && " SELF " 'child' && exit 7") == 7 << 8);
  FILE *output = popen(SELF " child", "r");
  EXPECT(fgets(line, sizeof line, output) && pclose(output) == 0);
  fputs(line, stdout);
}

static void cut_all_ties(void)
{
  char *path = realpath(SELF, NULL);

  closefrom(3);
  clearenv();
  EXPECT(chdir("/") == 0 && execv("/absent", again) < 0);
  work(0.05);
  execv(path, again);
  EXPECT(!"exec failed");
}

static void *exec_after_work(void *unused)
{
  work(0.1);
  exec_somehow(3);
  return unused;
}

static void exec_in_thread(void)
{
  pthread_join(start_thread(exec_after_work), NULL);
}

int main(int argc, char **argv)
{
  static const Scene scenes[] = {
    { "child", child },
    { "execs", execs },
    { "spawns", spawns },
    { "cut-all-ties", cut_all_ties },
    { "exec-in-thread", exec_in_thread },
    { NULL },
  };
  return run_scene(scenes, argv);
}
