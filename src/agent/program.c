#include "program.h"

#include "agent.h"
#include "environment.h"
#include "text.h"

#include <alloca.h>
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

/* The start of a program's file. */
typedef union {
  Elf64_Ehdr elf;
  char bytes[1024];
} Head;

static bool is_loader(const char *path)
{
  const char *slash = strrchr(path, '/');
  return strcmp(slash ? slash + 1 : path, calor_machine_loader_name) == 0;
}

/* What cannot be told from the `size` bytes that were read counts as no obstacle. */
static CalorWireObstacle check_elf(const Head *head, size_t size)
{
  const Elf64_Ehdr *elf = &head->elf;
  if (size < sizeof *elf || memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0)
    return CALOR_OBSTACLE_NONE;
  if (elf->e_ident[EI_CLASS] != ELFCLASS64 || elf->e_machine != calor_machine_elf_number)
    return CALOR_OBSTACLE_FOREIGN;

  for (size_t i = 0; i < elf->e_phnum; i++) {
    Elf64_Phdr segment;
    if (elf->e_phoff > size || (i + 1) * sizeof segment > size - elf->e_phoff)
      return CALOR_OBSTACLE_NONE;
    calor_machine_copy(&segment, head->bytes + elf->e_phoff + i * sizeof segment, sizeof segment);
    if (segment.p_type != PT_INTERP)
      continue;
    bool was_read = segment.p_offset < size && segment.p_filesz <= size - segment.p_offset;
    return !was_read || is_loader(head->bytes + segment.p_offset) ? CALOR_OBSTACLE_NONE
                                                                  : CALOR_OBSTACLE_FOREIGN;
  }
  return CALOR_OBSTACLE_STATIC;
}

static bool is_privileged(int directory_fd, const char *path)
{
  struct stat file;
  return calor_syscall(SYS_newfstatat, directory_fd, path, &file, AT_EMPTY_PATH) == 0
         && ((file.st_mode & S_ISUID && file.st_uid != calor_syscall(SYS_getuid))
             || (file.st_mode & S_ISGID && file.st_gid != calor_syscall(SYS_getgid)))
         && calor_syscall(SYS_prctl, PR_GET_NO_NEW_PRIVS) != 1;
}

static bool is_executable(int directory_fd, const char *path)
{
  struct stat file;
  return calor_syscall(SYS_newfstatat, directory_fd, path, &file, AT_EMPTY_PATH) == 0
         && S_ISREG(file.st_mode) && file.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
}

static void search(const char *name, const char *directories, char *found)
{
  for (size_t length;; directories += length + 1) {
    length = strcspn(directories, ":");
    calor_machine_copy(found, directories, length);
    calor_text_append(calor_text_append(found + length, length > 0 ? "/" : ""), name);
    if (directories[length] == '\0' || is_executable(AT_FDCWD, found))
      return;
  }
}

/* Returns the number of bytes, after which it puts a terminator. */
static size_t read_head(int directory_fd, const char *path, Head *head)
{
  long fd = path[0] ? calor_syscall(SYS_openat, directory_fd, path,
                                    O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
                    : directory_fd;
  long size = calor_syscall(SYS_pread64, fd, head, sizeof *head - 1, 0);
  if (path[0] && fd >= 0)
    calor_syscall(SYS_close, fd);
  size = size < 0 ? 0 : size;
  head->bytes[size] = '\0';
  return size;
}

static CalorWireObstacle check_file(int directory_fd, const char *path)
{
  Head head;
  size_t size = read_head(directory_fd, path, &head);

  if (size > 2 && head.bytes[0] == '#' && head.bytes[1] == '!') {
    char *interpreter = head.bytes + 2 + strspn(head.bytes + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    size = is_executable(AT_FDCWD, interpreter) ? read_head(AT_FDCWD, interpreter, &head) : 0;
  } else if (is_privileged(directory_fd, path)) {
    return CALOR_OBSTACLE_PRIVILEGED;
  }
  return is_loader(path) ? CALOR_OBSTACLE_NONE : check_elf(&head, size);
}

/* The process may have changed its user, root, namespaces or limits since it started. */
static CalorWireObstacle check_surroundings(void)
{
  const char *agent = calor_environment_value(CALOR_VARIABLE_PRELOAD);
  uid_t user = calor_syscall(SYS_geteuid);
  struct shmid_ds segment;
  struct rlimit address_space;

  if (calor_syscall(SYS_shmctl, calor_agent.segment, IPC_STAT, &segment) < 0
      || (user != 0 && user != segment.shm_perm.uid)
      || calor_syscall(SYS_faccessat, AT_FDCWD, agent, R_OK) < 0)
    return CALOR_OBSTACLE_ISOLATED;
  if (calor_syscall(SYS_getrlimit, RLIMIT_AS, &address_space) == 0
      && address_space.rlim_cur < 2 * calor_shared_size(&calor_agent.settings))
    return CALOR_OBSTACLE_CRAMPED;
  return CALOR_OBSTACLE_NONE;
}

/* An environment that names a channel has been extended already, perhaps by another calor. The
 * other variable is ldd's, which runs nothing and would list the agent. */
static bool is_left_alone(char *const *environment)
{
  return calor_environment_find(environment, calor_launch_variables[CALOR_VARIABLE_CHANNEL])
         || calor_environment_find(environment, "LD_TRACE_LOADED_OBJECTS");
}

static bool is_followed(const CalorProgram *program)
{
  uint32_t only_pid = calor_agent.settings.only_pid;
  return calor_agent.channel && calor_agent.channel->state != CALOR_CHANNEL_FINISHED
         && (only_pid == 0 || (!program->is_child && calor_syscall(SYS_getpid) == only_pid));
}

bool calor_program_takes_agent(const CalorProgram *program, char *const *environment)
{
  const char *path = program->path;

  calor_agent_start();
  if (!path || !is_followed(program) || is_left_alone(environment))
    return false;

  if (program->is_searched && !strchr(path, '/') && strlen(path) <= NAME_MAX) {
    const char *directories = calor_environment_find(environ, "PATH");
    directories = directories ? directories : "/bin:/usr/bin";
    char *found = alloca(strlen(directories) + strlen(path) + sizeof "/");
    search(path, directories, found);
    path = found;
  }

  uint32_t obstacle = check_surroundings();
  /* posix_spawn may yet change the directory, and so find what is missing here. */
  if (!is_executable(program->directory_fd, path))
    return obstacle == CALOR_OBSTACLE_NONE;
  if (obstacle == CALOR_OBSTACLE_NONE)
    obstacle = check_file(program->directory_fd, path);
  if (obstacle != CALOR_OBSTACLE_NONE)
    calor_agent_send(CALOR_WIRE_OBSTACLE, 0, &obstacle, sizeof obstacle, path);
  /* A static program ignores the variables, and passes them on to its own children. */
  return obstacle == CALOR_OBSTACLE_NONE || obstacle == CALOR_OBSTACLE_STATIC;
}
