/* Scenes for the static library of the ITT API. */
#include "scenes.h"

#include <dlfcn.h>
#include <errno.h>
#include <ittnotify.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static __itt_domain *domain;

#define BEGIN(name)                                                                                \
  __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create(name))
#define END() __itt_task_end(domain)

/* Prints how often a task ran, and its elapsed time as seen from within and from without. */
#define TASK(name, statement)                                                                      \
  do {                                                                                             \
    double before_ = wall_now();                                                                   \
    BEGIN(name);                                                                                   \
    double start_ = wall_now();                                                                    \
    statement;                                                                                     \
    double within_ = wall_now() - start_;                                                          \
    END();                                                                                         \
    truth(name ".most", wall_now() - before_);                                                     \
    truth(name ".least", within_);                                                                 \
    truth(name ".count", 1);                                                                       \
  } while (0)

static NOINLINE void solve(void)
{
  TASK("inner", MEASURED("inner.cpu", SPIN(0.1)));
  MEASURED("outer.cpu", SPIN(0.05));
}

static void *help(void *unused)
{
  __itt_thread_set_name("a helper with a long name");
  TASK("help", MEASURED("help.cpu", SPIN(0.1)));
  return unused;
}

static void family(void)
{
  pthread_t helper = start_thread(help);

  TASK("outer", solve());
  TASK("outer", solve());
  pthread_join(helper, NULL);

  BEGIN("forking");
  pid_t child = fork();
  if (child == 0) {
    TASK("child", MEASURED("child.cpu", SPIN(0.1)));
    END();
    exit(0);
  }
  END();
  EXPECT(waitpid(child, NULL, 0) == child);
}

static NOINLINE void stutter(void)
{
  MEASURED("stutter", SPIN(0.1));
  usleep(300000);
}

static void frames(void)
{
  __itt_domain *render = __itt_domain_create("render");

  for (int i = 0; i < 20; i++) {
    double start = wall_now();
    __itt_frame_begin_v3(render, NULL);
    if (i == 7)
      stutter();
    usleep(2000);
    __itt_frame_end_v3(render, NULL);
    truth("frames", wall_now() - start);
  }

  __itt_timestamp start = __itt_get_timestamp();
  usleep(10000);
  __itt_frame_submit_v3(__itt_domain_create("submitted"), NULL, start, start + 5000000);
}

static __itt_id request;

static void *answer(void *unused)
{
  usleep(20000);
  __itt_task_end_overlapped(domain, request);
  return unused;
}

static void others(void)
{
  __itt_event event = __itt_event_create("event", 5);
  __itt_counter queue = __itt_counter_create("queue", "test");
  __itt_counter error = __itt_counter_create_typed("error", NULL, __itt_metadata_double);
  __itt_domain *disabled = __itt_domain_create("disabled");
  double value = -0.25;

  request = __itt_id_make(&request, 1);
  __itt_task_begin_overlapped(domain, request, __itt_null, __itt_string_handle_create("request"));
  __itt_event_start(event);
  pthread_join(start_thread(answer), NULL);
  __itt_event_end(event);
  __itt_marker(domain, __itt_null, __itt_string_handle_create("marker"), __itt_scope_global);
  __itt_task_begin_fn(domain, __itt_null, __itt_null, (void *)stutter);
  END();

  disabled->flags = 0;
  __itt_task_begin(disabled, __itt_null, __itt_null, __itt_string_handle_create("hidden"));
  __itt_task_end(disabled);

  for (int i = 0; i < 100000; i++)
    __itt_counter_inc(queue);
  __itt_counter_dec_delta(queue, 99958);
  __itt_counter_set_value(error, &value);
}

static void plugins(void)
{
  for (int i = 0; i < 2; i++) {
    void *library = dlopen(scene_arguments[0], RTLD_NOW);
    EXPECT(library);
    TASK("host", ((void (*)(void))dlsym(library, "run_task"))());
    dlclose(library);
  }
}

static void read_microseconds(__itt_clock_info *info, void *unused)
{
  info->clock_freq = 1000000;
  info->clock_base = (unsigned long long)(wall_now() * 1e6);
}

static void *stay_out(void *unused)
{
  __itt_thread_ignore();
  TASK("ignored", SPIN(0.02));
  return unused;
}

static void *leave_early(void *unused)
{
  BEGIN("left");
  pthread_exit(unused);
}

static void rarities(void)
{
  __itt_clock_domain *clock = __itt_clock_domain_create(read_microseconds, NULL);
  unsigned long long start = (unsigned long long)(wall_now() * 1e6);

  usleep(30000);
  __itt_task_begin_ex(domain, clock, start, __itt_null, __itt_null,
                      __itt_string_handle_create("timed"));
  __itt_task_end_ex(domain, clock, start + 20000);
  pthread_join(start_thread(stay_out), NULL);
  pthread_join(start_thread(leave_early), NULL);
  BEGIN("replaced");
  execlp("true", "true", NULL);
}

static void many(void)
{
  __itt_string_handle *name = __itt_string_handle_create("tiny");

  errno = EDOM;
  for (int i = 0; i < 500000; i++) {
    __itt_task_begin(domain, __itt_null, __itt_null, name);
    END();
  }
  EXPECT(errno == EDOM);
}

static NOINLINE void unseen(void)
{
  SPIN(0.1);
}

static void pauses(void)
{
  __itt_pause();
  TASK("paused", unseen());
  __itt_resume();
  TASK("seen", work(0.2));
  __itt_detach();
  __itt_resume();
  TASK("detached", unseen());
}

static void unbalanced(void)
{
  END();
  END();
  __itt_frame_end_v3(domain, NULL);
  BEGIN("two\nlines \xff\033[31m");
  END();
  __itt_task_begin(domain, __itt_null, __itt_null, NULL);
  END();
  BEGIN("never ended");
  work(0.1);
  (void)raise(SIGKILL);
}

int main(int argc, char **argv)
{
  static const Scene scenes[] = {
    { "family", family },   { "frames", frames },     { "others", others },
    { "many", many },       { "pauses", pauses },     { "unbalanced", unbalanced },
    { "plugins", plugins }, { "rarities", rarities }, { NULL },
  };

  domain = __itt_domain_create("test");
  return run_scene(scenes, argv);
}
