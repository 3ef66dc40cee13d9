/* Carries the agent into new programs. The C library's variants call one another behind the back
 * of any wrapper, so each has its own. They may run after vfork, and use only their stack. */
#include "agent.h"
#include "environment.h"
#include "next.h"
#include "parts.h"
#include "program.h"
#include "thread-table.h"

#include <alloca.h>
#include <fcntl.h>
#include <stdarg.h>

/* Reports the clocks, and returns the memory that the new environment needs, or 0 for none. */
static size_t prepare(const CalorProgram *program, char *const *environment)
{
  bool takes_agent = calor_program_takes_agent(program, environment);
  if (!program->is_child && calor_agent_is_active()) {
    calor_parts_notify(CALOR_PART_LEAVING);
    calor_threads_send_clocks();
    calor_agent_send(CALOR_WIRE_EXEC, calor_syscall(SYS_gettid), NULL, 0, NULL);
  }
  return takes_agent ? calor_environment_extended_size(environment) : 0;
}

/* A macro, as the memory has to be in the frame of the wrapper. */
#define CARRY_AGENT(environment, ...)                                                              \
  do {                                                                                             \
    size_t size = prepare(&(CalorProgram){ __VA_ARGS__ }, environment);                            \
    if (size > 0)                                                                                  \
      (environment) = calor_environment_extend(environment, alloca(size));                         \
  } while (0)

static int exec_path(const char *path, char *const *argv, char *const *envp)
{
  CARRY_AGENT(envp, AT_FDCWD, path);
  return CALOR_NEXT(execve)(path, argv, envp);
}

static int exec_searched(const char *file, char *const *argv, char *const *envp)
{
  CARRY_AGENT(envp, AT_FDCWD, file, .is_searched = true);
  return CALOR_NEXT(execvpe)(file, argv, envp);
}

static int exec_list(__typeof__(exec_path) *exec, const char *path, const char *first, va_list rest,
                     bool has_environment)
{
  size_t n = 0;
  va_list counting;
  va_copy(counting, rest);
  for (const char *argument = first; argument; argument = va_arg(counting, const char *))
    n++;
  va_end(counting);

  char *argv[n + 1];
  argv[0] = (char *)first;
  for (size_t i = 1; i <= n; i++)
    argv[i] = va_arg(rest, char *);
  return exec(path, argv, has_environment ? va_arg(rest, char *const *) : environ);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_LIST_VARIANT(name, path, exec, has_environment)                                     \
  CALOR_EXPORT int name(const char *path, const char *arg, ...)                                    \
  {                                                                                                \
    va_list rest;                                                                                  \
    va_start(rest, arg);                                                                           \
    int result = exec_list(exec, path, arg, rest, has_environment);                                \
    va_end(rest);                                                                                  \
    return result;                                                                                 \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_LIST_VARIANT(execl, path, exec_path, false)
DEFINE_LIST_VARIANT(execle, path, exec_path, true)
DEFINE_LIST_VARIANT(execlp, file, exec_searched, false)

CALOR_EXPORT int execv(const char *path, char *const argv[])
{
  return exec_path(path, argv, environ);
}

CALOR_EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
  return exec_path(path, argv, envp);
}

CALOR_EXPORT int execvp(const char *file, char *const argv[])
{
  return exec_searched(file, argv, environ);
}

CALOR_EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
  return exec_searched(file, argv, envp);
}

CALOR_EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
  CARRY_AGENT(envp, fd, "");
  return CALOR_NEXT(fexecve)(fd, argv, envp);
}

CALOR_EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[],
                          int flags)
{
  CARRY_AGENT(envp, fd, path);
  return CALOR_NEXT(execveat)(fd, path, argv, envp, flags);
}

CALOR_EXPORT int posix_spawn(pid_t *pid, const char *path,
                             const posix_spawn_file_actions_t *file_actions,
                             const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
  CARRY_AGENT(envp, AT_FDCWD, path, .is_child = true);
  return CALOR_NEXT(posix_spawn)(pid, path, file_actions, attrp, argv, envp);
}

CALOR_EXPORT int posix_spawnp(pid_t *pid, const char *file,
                              const posix_spawn_file_actions_t *file_actions,
                              const posix_spawnattr_t *attrp, char *const argv[],
                              char *const envp[])
{
  CARRY_AGENT(envp, AT_FDCWD, file, .is_searched = true, .is_child = true);
  return CALOR_NEXT(posix_spawnp)(pid, file, file_actions, attrp, argv, envp);
}
