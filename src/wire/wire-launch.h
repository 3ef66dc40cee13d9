/* How the agent gets into a program, for the collector and for an agent that starts a child. */
#pragma once

#include "wire-messages.h"

#include <elf.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

/* Each variable is set to Calor's value, followed by a colon and the program's own if it had one.
 * The first one holds "SEGMENT,TOKEN,PATH", with two decimal numbers and the value of the second.
 */
typedef enum {
  CALOR_VARIABLE_CHANNEL,
  CALOR_VARIABLE_PRELOAD,
  CALOR_VARIABLE_ASAN,
  CALOR_N_VARIABLES,
} CalorLaunchVariable;

static const char *const calor_launch_variables[CALOR_N_VARIABLES] = {
  [CALOR_VARIABLE_CHANNEL] = "CALOR_AGENT",
  [CALOR_VARIABLE_PRELOAD] = "LD_PRELOAD",
  [CALOR_VARIABLE_ASAN] = "ASAN_OPTIONS",
};

/* AddressSanitizer refuses to start behind any preloaded library, lest that replace malloc. */
#define CALOR_LAUNCH_ASAN_OPTIONS "verify_asan_link_order=0"

#define CALOR_LAUNCH_MACHINE EM_X86_64
#define CALOR_LAUNCH_LOADER "ld-linux-x86-64.so.2"

/* The start of a program's file. */
typedef union {
  Elf64_Ehdr elf;
  char bytes[1024];
} CalorProgramHead;

static inline bool calor_launch_is_loader(const char *path)
{
  const char *slash = strrchr(path, '/');
  return strcmp(slash ? slash + 1 : path, CALOR_LAUNCH_LOADER) == 0;
}

/* What cannot be told from the `size` bytes that were read counts as no obstacle. */
static inline CalorWireObstacle calor_launch_check_elf(const CalorProgramHead *head, size_t size)
{
  const Elf64_Ehdr *elf = &head->elf;
  if (size < sizeof *elf || memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0)
    return CALOR_OBSTACLE_NONE;
  if (elf->e_ident[EI_CLASS] != ELFCLASS64 || elf->e_machine != CALOR_LAUNCH_MACHINE)
    return CALOR_OBSTACLE_FOREIGN;

  for (size_t i = 0; i < elf->e_phnum; i++) {
    Elf64_Phdr segment;
    if (elf->e_phoff > size || (i + 1) * sizeof segment > size - elf->e_phoff)
      return CALOR_OBSTACLE_NONE;
    memcpy(&segment, head->bytes + elf->e_phoff + i * sizeof segment, sizeof segment);
    if (segment.p_type != PT_INTERP)
      continue;
    if (segment.p_offset >= size
        || !memchr(head->bytes + segment.p_offset, '\0', size - segment.p_offset))
      return CALOR_OBSTACLE_NONE;
    return calor_launch_is_loader(head->bytes + segment.p_offset) ? CALOR_OBSTACLE_NONE
                                                                  : CALOR_OBSTACLE_FOREIGN;
  }
  return CALOR_OBSTACLE_STATIC;
}

static inline bool calor_launch_is_privileged(const struct stat *file, uid_t uid, gid_t gid)
{
  return (file->st_mode & S_ISUID && file->st_uid != uid)
         || (file->st_mode & S_ISGID && file->st_gid != gid);
}
