/* Finds the files that a recording's processes had mapped, and refuses any that is another build.
 */
#include "replay.h"

#include "fd.h"
#include "file-search.h"
#include "proc-fs.h"
#include "source-finder.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#define NO_SYMBOLS "%s has no symbols and cuts stacks: "

/* A linker removes its output and makes it anew, often under the same inode number. */
static gboolean has_generation(const char *path, guint64 generation)
{
  int fd = generation != 0 ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
  long found = 0;
  gboolean is_known = fd >= 0 && ioctl(fd, FS_IOC_GETVERSION, &found) == 0;

  calor_fd_clear(&fd);
  return !is_known || (guint32)found == (guint32)generation;
}

/* perf has no build id for a file with no samples of its own, nor any in a pipe or under -z. */
static gboolean is_unchanged(const CalorReplay *replay, const char *path,
                             const CalorPerfRecord *record)
{
  gint64 recorded_ns = replay->import->modified_ns;
  struct stat status;

  if (stat(path, &status) != 0 || (recorded_ns >= 0 && calor_file_modified_ns(path) > recorded_ns))
    return FALSE;
  if (record->mapping.inode == 0)
    return calor_replay_is_local(replay);
  /* Under overlayfs, a mapping and stat() differ in the high bits. */
  return (guint32)status.st_ino == (guint32)record->mapping.inode
         && has_generation(path, record->generation);
}

static CalorElfFile *find_without_id(const CalorReplay *replay, const char *path,
                                     const CalorPerfRecord *record, char **problem)
{
  g_autoptr(CalorElfFile) in_place = calor_file_search_open(path);

  if (in_place && is_unchanged(replay, path, record))
    return g_steal_pointer(&in_place);

  CalorElfFile *file = calor_file_search_by_name(path, replay->import->options->search_dirs);
  if (file)
    *problem = g_strdup_printf("%s is taken for %s unchecked, as the recording has no build id for "
                               "it; its functions are wrong if it is another build",
                               calor_elf_file_path(file), path);
  else
    *problem = g_strdup_printf(
        NO_SYMBOLS "%s, and the recording has no build id for it; import with -search-dir for the "
                   "folder of the right build, or record with --buildid-mmap",
        path, in_place ? "the file there is not the one that was recorded" : "it is not here");
  return file;
}

static CalorElfFile *find_by_id(const CalorReplay *replay, const char *path, const char *build_id,
                                char **problem)
{
  g_autofree char *refused = NULL;
  CalorElfFile *file =
      calor_file_search_by_key(path, build_id, replay->import->options->search_dirs, &refused);

  if (file && calor_file_has_code(file))
    return file;
  g_clear_pointer(&file, calor_elf_file_unref);
  *problem =
      g_strdup_printf(NO_SYMBOLS "%s%s; import with -search-dir for the folder of the file "
                                 "with build id %s, or unpack what perf archive makes",
                      path, refused ? refused : "it is not here",
                      refused ? " is another build than the one that was recorded" : "", build_id);
  return NULL;
}

static CalorModule *find_vdso(CalorReplay *replay, const CalorMapping *mapping,
                              const char *build_id)
{
  CalorModuleCache *modules = replay->import->modules;
  guint64 bias = 0;
  CalorModule *own = calor_module_cache_map(modules, 0, mapping, &bias);
  const char *own_id = own->file ? calor_elf_file_build_id(own->file) : NULL;

  if (build_id ? g_strcmp0(build_id, own_id) == 0 : calor_replay_is_local(replay))
    return own;

  CalorElfFile *file =
      build_id
          ? calor_file_search_by_key("vdso", build_id, replay->import->options->search_dirs, NULL)
          : NULL;
  char *problem = file ? NULL
                       : g_strdup_printf(NO_SYMBOLS "that of the recorded kernel is not here; "
                                                    "unpack what perf archive makes there",
                                         mapping->path);
  return calor_module_cache_adopt(modules, CALOR_MODULE_VDSO, mapping->path, file, problem);
}

/* NULL for generated code. */
static CalorModule *find_module(CalorReplay *replay, const CalorPerfRecord *record)
{
  g_autofree char *path = calor_proc_dup_file_path(record->mapping.path);
  const char *build_id = record->mapping.build_id;
  g_autofree char *problem = NULL;

  if (!build_id)
    build_id = g_hash_table_lookup(replay->data->build_ids, record->mapping.path);
  if (g_str_equal(path, "[vdso]"))
    return find_vdso(replay, &record->mapping, build_id);
  if (path[0] != '/' || (!build_id && calor_is_anonymous_name(path)))
    return NULL;

  CalorElfFile *file = build_id ? find_by_id(replay, path, build_id, &problem)
                                : find_without_id(replay, path, record, &problem);
  return calor_module_cache_adopt(replay->import->modules, CALOR_MODULE_FILE, path, file,
                                  g_steal_pointer(&problem));
}

static CalorModule *module_of(CalorReplay *replay, const CalorPerfRecord *record)
{
  const CalorMapping *mapping = &record->mapping;
  g_autofree char *key = g_strdup_printf(
      "%s %lx %lx %d %s", mapping->build_id ? mapping->build_id : "", mapping->inode,
      record->generation, mapping->runtime_start > G_MAXUINT32, mapping->path);
  gpointer module = NULL;

  if (!g_hash_table_lookup_extended(replay->modules, key, NULL, &module)) {
    module = find_module(replay, record);
    g_hash_table_insert(replay->modules, g_steal_pointer(&key), module);
  }
  return module;
}

void calor_replay_map(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns)
{
  guint mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

  if (mode == PERF_RECORD_MISC_KERNEL)
    calor_replay_map_kernel(replay, &record->mapping);
  if (mode != PERF_RECORD_MISC_USER || record->misc & PERF_RECORD_MISC_MMAP_DATA)
    return;

  CalorModule *module = module_of(replay, record);
  CalorCodeRange range = { record->mapping.runtime_start, record->mapping.runtime_end };

  range.module =
      calor_module_cache_place(replay->import->modules, module, &record->mapping, &range.bias);
  range.table = calor_module_cache_table(replay->import->modules, range.module);
  calor_address_space_map(calor_replay_process(replay, record->pid)->space, &range);
}

CalorJitMap *calor_replay_find_jit_map(const CalorReplay *replay, guint32 pid)
{
  g_autofree char *own = g_strdup_printf("/tmp/perf-%u.map", pid);
  struct stat status;

  for (const char *const *dir = replay->import->options->search_dirs; dir && *dir; dir++) {
    g_autofree char *path = g_strdup_printf("%s/perf-%u.map", *dir, pid);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return calor_jit_map_new_finished(path);
  }
  /* Anyone can write to /tmp; root records, and imports, the programs of others. */
  gboolean is_trusted = lstat(own, &status) == 0 && S_ISREG(status.st_mode)
                        && (status.st_uid == geteuid() || status.st_uid == 0 || geteuid() == 0);
  return calor_jit_map_new_finished(is_trusted && calor_replay_is_local(replay) ? own : NULL);
}
