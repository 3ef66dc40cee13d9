#include "mapped-files.h"

#include "clocks.h"
#include "proc-fs.h"
#include "recorder/address-space.h"
#include "thread-events.h"

/* How long /proc is left alone after it was asked for an address. */
#define MAPS_RETRY_NS (100 * CALOR_NS_PER_MS)

typedef struct {
  char *path;
  guint32 object; /* 0 until it has a fault */
} File;

struct CalorMappedFiles {
  CalorStreamWriter *writer;
  GHashTable *by_path; /* File */
  GHashTable *spaces;  /* by pid; each range's module is a File, or NULL */
  guint64 next_maps_ns;
};

CalorMappedFiles *calor_mapped_files_new(CalorStreamWriter *writer)
{
  CalorMappedFiles *files = g_new(CalorMappedFiles, 1);

  *files =
      (CalorMappedFiles){ writer, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref) };
  return files;
}

void calor_mapped_files_free(CalorMappedFiles *files)
{
  g_hash_table_unref(files->spaces);
  g_hash_table_unref(files->by_path);
  g_free(files);
}

static CalorAddressSpace *space_of(CalorMappedFiles *files, guint32 pid)
{
  CalorAddressSpace *space = g_hash_table_lookup(files->spaces, GUINT_TO_POINTER(pid));

  if (!space) {
    space = calor_address_space_new();
    g_hash_table_insert(files->spaces, GUINT_TO_POINTER(pid), space);
  }
  return space;
}

/* By the same name as the agent gives a descriptor of it. */
static File *intern_file(CalorMappedFiles *files, const char *listed)
{
  if (listed[0] != '/' || listed[1] == '/')
    return NULL;

  g_autofree char *path = calor_proc_dup_file_path(listed);
  File *file = g_hash_table_lookup(files->by_path, path);
  if (!file) {
    file = g_new0(File, 1);
    file->path = g_steal_pointer(&path);
    g_hash_table_insert(files->by_path, file->path, file);
  }
  return file;
}

void calor_mapped_files_map(CalorMappedFiles *files, guint32 pid, const CalorMapping *mapping)
{
  const CalorCodeRange range = { mapping->runtime_start, mapping->runtime_end,
                                 .module = intern_file(files, mapping->path) };

  if (range.runtime_start < range.runtime_end)
    calor_address_space_map(space_of(files, pid), &range);
}

void calor_mapped_files_fork(CalorMappedFiles *files, guint32 parent_pid, guint32 pid)
{
  g_hash_table_insert(files->spaces, GUINT_TO_POINTER(pid),
                      g_array_copy(space_of(files, parent_pid)));
}

void calor_mapped_files_forget(CalorMappedFiles *files, guint32 pid)
{
  g_hash_table_remove(files->spaces, GUINT_TO_POINTER(pid));
}

void calor_mapped_files_forget_all(CalorMappedFiles *files)
{
  g_hash_table_remove_all(files->spaces);
}

typedef struct {
  CalorMappedFiles *files;
  guint32 pid;
} Listing;

/* /proc shows the present, so it only fills gaps. */
static void add_listed(const CalorMapping *mapping, gpointer user_data)
{
  const Listing *listing = user_data;

  if (!calor_address_space_find(space_of(listing->files, listing->pid), mapping->runtime_end - 1))
    calor_mapped_files_map(listing->files, listing->pid, mapping);
}

guint32 calor_mapped_files_find(CalorMappedFiles *files, guint32 pid, guint64 runtime_address)
{
  CalorAddressSpace *space = space_of(files, pid);

  if (!calor_address_space_find(space, runtime_address)
      && calor_monotonic_ns() >= files->next_maps_ns) {
    g_autofree char *text = calor_proc_read_maps(pid);
    calor_proc_parse_all_maps(text, add_listed, &(Listing){ files, pid });
    files->next_maps_ns = calor_monotonic_ns() + MAPS_RETRY_NS;
  }

  const CalorCodeRange *range = calor_address_space_find(space, runtime_address);
  File *file = range ? range->module : NULL;
  if (file && file->object == 0)
    file->object = calor_stream_writer_add_object(
        files->writer, calor_object_type_name(CALOR_OBJECT_FILE), file->path, 0, 0);
  return file ? file->object : 0;
}
