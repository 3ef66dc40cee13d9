#include "program.h"

#include "elf-file.h"
#include "file-start.h"
#include "host-processor.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

/* Both as in the kernel. */
enum {
  HEAD_SIZE = 256,
  MAX_INTERPRETER_DEPTH = 5,
};

G_GNUC_PRINTF(4, 5)
static gboolean refuse(const CalorProgram *program, GError **error, int code, const char *format,
                       ...)
{
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), "cannot run %s: %s", program->name,
              cause);
  return FALSE;
}

static gboolean is_executable_file(const char *path)
{
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
}

static char *from_working_dir(const CalorProgram *program, const char *path)
{
  if (!program->working_dir || g_path_is_absolute(path))
    return g_strdup(path);
  return g_build_filename(program->working_dir, path, NULL);
}

/* Keeps ".." as it is, which after a symbolic link only the kernel can follow. */
static char *make_absolute(const char *path)
{
  g_autofree char *here = g_get_current_dir();

  return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
}

static gboolean set_working_dir(CalorProgram *program, const char *path, GError **error)
{
  g_autofree char *inside = g_build_filename(path, ".", NULL);

  if (*path && access(inside, X_OK) == 0) {
    g_autofree char *real_path = realpath(path, NULL);
    program->working_dir = real_path ? g_steal_pointer(&real_path) : make_absolute(path);
    return TRUE;
  }

  int code = *path ? errno : ENOENT;
  g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code),
              "cannot enter the working directory %s (%s); name a folder that you may enter", path,
              g_strerror(code));
  return FALSE;
}

static gboolean check_named_file(const CalorProgram *program, const char *path, GError **error)
{
  struct statvfs file_system;
  struct stat status;

  if (stat(path, &status) != 0) {
    int code = errno;
    return code == ENOENT ? refuse(program, error, code, "there is no such file; check the path")
                          : refuse(program, error, code, "%s; check the path", g_strerror(code));
  }
  if (!S_ISREG(status.st_mode))
    return refuse(program, error, EISDIR, "it is %s; name a program",
                  S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
  if (access(path, X_OK) == 0)
    return TRUE;
  if (statvfs(path, &file_system) == 0 && (file_system.f_flag & ST_NOEXEC))
    return refuse(program, error, EACCES, "its file system is mounted noexec; copy it elsewhere");
  return refuse(program, error, EACCES, "it is not executable; allow that with chmod +x");
}

static gboolean locate_by_path(CalorProgram *program, GError **error)
{
  const char *name = program->name;

  if (!program->working_dir)
    program->path = g_strdup(name);
  else if (g_file_test(name, G_FILE_TEST_EXISTS))
    program->path = make_absolute(name);
  else
    program->path = from_working_dir(program, name);
  return check_named_file(program, program->path, error);
}

static gboolean locate_by_name(CalorProgram *program, GError **error)
{
  g_autofree char *nearby = from_working_dir(program, program->name);

  program->path = g_find_program_in_path(program->name);
  if (program->path)
    return TRUE;
  if (g_file_test(program->name, G_FILE_TEST_IS_REGULAR)
      || g_file_test(nearby, G_FILE_TEST_IS_REGULAR))
    return refuse(program, error, ENOENT, "it is not on PATH; for the file here, write ./%s",
                  program->name);
  return refuse(program, error, ENOENT,
                "no such program is on PATH; check the name, or give a path");
}

static gboolean honours_privileges(const char *path)
{
  struct statvfs file_system;

  return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1
         && !(statvfs(path, &file_system) == 0 && (file_system.f_flag & ST_NOSUID));
}

/* Says how the file gains rights when it starts, or returns NULL. */
static const char *find_privilege(const char *path)
{
  struct stat status;

  if (stat(path, &status) != 0 || !honours_privileges(path))
    return NULL;
  if ((status.st_mode & S_ISUID) && status.st_uid != getuid())
    return "is setuid";
  if ((status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP) && status.st_gid != getgid())
    return "is setgid";
  if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
    return "has file capabilities";
  return NULL;
}

static const char *find_obstacle(const CalorElfFile *file)
{
  const char *loader = calor_elf_file_interpreter(file);

  if (!g_str_equal(calor_elf_file_architecture(file), calor_host_processor.architecture))
    return "is 32-bit or built for another processor";
  if (!loader)
    return "is statically linked";
  if (!g_str_has_suffix(loader, calor_host_processor.loader_name))
    return "uses a C library other than glibc";
  return NULL;
}

static gboolean inspect_binary(CalorProgram *program, const char *path, const char *subject,
                               GError **error)
{
  /* One that may be run and not read stays unknown, and exec will judge it. */
  g_autoptr(CalorElfFile) file = calor_elf_file_open(path, path, NULL);
  const char *loader = file ? calor_elf_file_interpreter(file) : NULL;
  const char *obstacle = find_privilege(path);

  if (loader && g_path_is_absolute(loader) && !is_executable_file(loader))
    return refuse(program, error, ENOENT,
                  "its loader %s is missing; install it, or rebuild the program for this system",
                  loader);
  program->changes_identity = obstacle != NULL;
  if (!obstacle && file)
    obstacle = find_obstacle(file);
  if (obstacle)
    program->agent_obstacle = g_strdup_printf("%s %s", subject, obstacle);
  return TRUE;
}

static char *find_interpreter(const CalorProgram *program, const char *head, GError **error)
{
  const char *start = head + 2 + strspn(head + 2, " \t");
  g_autofree char *name = g_strndup(start, strcspn(start, " \t\n"));
  g_autofree char *path = from_working_dir(program, name);

  if (is_executable_file(path))
    return g_steal_pointer(&path);
  if (g_str_has_suffix(name, "\r"))
    refuse(program, error, ENOENT, "its #! line has a DOS line end; convert it with dos2unix");
  else
    refuse(program, error, ENOENT,
           "its interpreter %s is missing or not executable; install it, or correct the #! line",
           name);
  return NULL;
}

/* A script is judged by the binary that ends up running it. */
static gboolean inspect(CalorProgram *program, GError **error)
{
  g_autofree char *path = g_strdup(program->path);
  char head[HEAD_SIZE + 1];

  for (int depth = 0; depth <= MAX_INTERPRETER_DEPTH; depth++) {
    gssize length = calor_file_read_start(path, head, sizeof head);
    if (!g_str_has_prefix(head, "#!")) {
      g_autofree char *subject =
          depth == 0 ? g_strdup(program->name) : g_strconcat("the interpreter ", path, NULL);
      program->is_plain_text = depth == 0 && length >= 0 && (gssize)strlen(head) == length;
      return inspect_binary(program, path, subject, error);
    }
    g_free(path);
    path = find_interpreter(program, head, error);
    if (!path)
      return FALSE;
  }
  return refuse(program, error, ELOOP, "its #! lines lead in a circle; name a real interpreter");
}

CalorProgram *calor_program_find(const char *const *command, const char *working_dir,
                                 GError **error)
{
  g_autoptr(CalorProgram) program = g_new0(CalorProgram, 1);

  program->name = g_strdup(command[0]);
  program->arguments = g_strdupv((char **)command);
  if (working_dir && !set_working_dir(program, working_dir, error))
    return NULL;
  if (!(strchr(program->name, '/') ? locate_by_path : locate_by_name)(program, error))
    return NULL;
  return inspect(program, error) ? g_steal_pointer(&program) : NULL;
}

void calor_program_free(CalorProgram *program)
{
  g_free(program->name);
  g_free(program->path);
  g_strfreev(program->arguments);
  g_free(program->working_dir);
  g_free(program->agent_obstacle);
  g_free(program);
}
