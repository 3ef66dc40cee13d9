/* Finds the symbols of the kernel that was recorded. Each boot puts its image at another address,
 * so a list from another boot is moved by the distance at one symbol. */
#include "replay.h"

#include "chunk-file.h"
#include "file-search.h"
#include "hex-text.h"
#include "text.h"

#define MAX_LIST_SIZE ((gsize)256 << 20)

void calor_replay_map_kernel(CalorReplay *replay, const CalorMapping *mapping)
{
  CalorReplayKernel *kernel = &replay->kernel;

  if (kernel->is_prepared || !g_str_has_prefix(mapping->path, CALOR_PERF_KERNEL_NAME))
    return;
  kernel->runtime_start = mapping->runtime_start;
  kernel->runtime_end = mapping->runtime_end;
  kernel->anchor_address = mapping->file_offset;
  calor_text_replace(&kernel->anchor, g_strdup(mapping->path + strlen(CALOR_PERF_KERNEL_NAME)));
  calor_text_replace(&kernel->build_id, g_strdup(mapping->build_id));
}

static gboolean is_running(const char *build_id)
{
  g_autofree char *notes = NULL;
  gsize size = 0;

  g_file_get_contents("/sys/kernel/notes", &notes, &size, NULL);

  g_autofree char *digits = calor_hex_text(notes, size);
  return strstr(digits, build_id) != NULL;
}

/* 0 where the list lacks it, or hides its addresses. */
static guint64 find_symbol(const char *list, const char *name)
{
  g_autofree char *ending = g_strdup_printf(" %s\n", name);
  const char *line = list ? strstr(list, ending) : NULL;

  while (line && line > list && line[-1] != '\n')
    line--;
  return line ? g_ascii_strtoull(line, NULL, 16) : 0;
}

static char *read_copy(const char *path)
{
  g_autoptr(GBytes) bytes = calor_read_regular_file(path, MAX_LIST_SIZE, NULL);

  return bytes ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

/* Returns one that has the anchor. */
static char *find_list(const CalorReplay *replay)
{
  const CalorReplayKernel *kernel = &replay->kernel;
  const char *const *search_dirs = replay->import->options->search_dirs;
  const char *build_id = kernel->build_id[0] != '\0'
                             ? kernel->build_id
                             : g_hash_table_lookup(replay->data->build_ids, CALOR_PERF_KERNEL_NAME);
  g_autoptr(GPtrArray) places = calor_file_search_cached(build_id, "/kallsyms", search_dirs);
  char *list = NULL;

  for (const char *const *dir = search_dirs; dir && *dir; dir++)
    g_ptr_array_add(places, g_build_filename(*dir, "kallsyms", NULL));
  if (calor_replay_is_local(replay) && (!build_id || is_running(build_id)))
    g_file_get_contents("/proc/kallsyms", &list, NULL, NULL);
  for (guint i = 0; find_symbol(list, kernel->anchor) == 0; i++) {
    g_free(list);
    if (i == places->len)
      return NULL;
    list = read_copy(places->pdata[i]);
  }
  return list;
}

/* Only the line of a loadable module's symbol has a tab. */
static void drop_modules(char *list)
{
  char *end = list;

  for (const char *line = list; *line;) {
    gsize length = strcspn(line, "\n");
    length += line[length] == '\n';
    if (!memchr(line, '\t', length))
      end = (char *)memmove(end, line, length) + length;
    line += length;
  }
  *end = '\0';
}

static void prepare(CalorReplay *replay)
{
  CalorReplayKernel *kernel = &replay->kernel;
  CalorModule *module = calor_module_cache_kernel(replay->import->modules);
  char *list = kernel->anchor_address != 0 ? find_list(replay) : NULL;

  kernel->is_prepared = TRUE;
  if (!list) {
    module->problem = g_strdup(
        kernel->anchor_address == 0
            ? "kernel functions have no names, as the recording does not say where the kernel was; "
              "record as root, or with kernel.kptr_restrict at 0"
            : "kernel functions have no names, as the symbols of the recorded kernel are not "
              "readable here; import with -search-dir for a folder with a copy of its "
              "/proc/kallsyms, or unpack what perf archive makes");
    return;
  }
  kernel->slide = find_symbol(list, kernel->anchor) - kernel->anchor_address;
  if (kernel->slide != 0)
    drop_modules(list);
  module->symbols = calor_resolver_add_kernel_list(replay->import->resolver, list);
}

guint64 calor_replay_kernel_address(CalorReplay *replay, guint64 runtime_address)
{
  CalorReplayKernel *kernel = &replay->kernel;

  if (!kernel->is_prepared)
    prepare(replay);
  if (runtime_address >= kernel->runtime_start && runtime_address < kernel->runtime_end)
    return runtime_address + kernel->slide;
  if (kernel->slide != 0)
    calor_recorder_log(replay->recorder, CALOR_LOG_WARNING,
                       "functions of the kernel's loadable modules have no names, as its symbols "
                       "are from another boot; import before the next boot");
  return runtime_address;
}
