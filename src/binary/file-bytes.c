#include "file-bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_COPIED_SIZE = 8 << 20,
  /* An ELF file has its build id near the start, and its section sizes at the end. */
  WITNESS_SIZE = 1024,
};

/* The fault handler walks these with no lock, so they are reused and never freed. */
typedef struct Mapping {
  struct Mapping *next;
  atomic_bool is_taken, was_cut;
  guint8 *_Atomic start;
  atomic_size_t size;
  guint8 head[WITNESS_SIZE], tail[WITNESS_SIZE];
} Mapping;

static Mapping *_Atomic mappings;
static struct sigaction previous_action;
static gsize page_size;

static Mapping *find_mapping(const void *address)
{
  for (Mapping *mapping = mappings; mapping; mapping = mapping->next) {
    const guint8 *start = mapping->start;
    if (start && (guintptr)address - (guintptr)start < mapping->size)
      return mapping;
  }
  return NULL;
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
  int saved_errno = errno;
  Mapping *mapping = info->si_code > 0 ? find_mapping(info->si_addr) : NULL;
  guint8 *page = (guint8 *)info->si_addr - ((guintptr)info->si_addr & (page_size - 1));

  if (mapping
      && mmap(page, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page) {
    mapping->was_cut = TRUE;
  } else {
    sigaction(number, &previous_action, NULL);
    raise(number);
  }
  errno = saved_errno;
}

static gpointer catch_bus_errors(gpointer unused)
{
  struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };

  page_size = (gsize)sysconf(_SC_PAGESIZE);
  sigaction(SIGBUS, &action, &previous_action);
  return NULL;
}

static Mapping *take_mapping(void)
{
  for (Mapping *mapping = mappings; mapping; mapping = mapping->next)
    if (!mapping->is_taken && !atomic_exchange(&mapping->is_taken, TRUE))
      return mapping;

  Mapping *mapping = g_new0(Mapping, 1);
  mapping->is_taken = TRUE;
  do
    mapping->next = mappings;
  while (!atomic_compare_exchange_weak(&mappings, &mapping->next, mapping));
  return mapping;
}

static void release_mapping(gpointer data)
{
  Mapping *mapping = data;

  munmap(atomic_exchange(&mapping->start, NULL), mapping->size);
  mapping->is_taken = FALSE;
}

static GBytes *map_file(int fd, gsize size)
{
  static GOnce once = G_ONCE_INIT;
  g_once(&once, catch_bus_errors, NULL);

  guint8 *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (start == MAP_FAILED)
    return NULL;

  Mapping *mapping = take_mapping();
  mapping->was_cut = FALSE;
  mapping->size = size;
  mapping->start = start;
  memcpy(mapping->head, start, WITNESS_SIZE);
  memcpy(mapping->tail, start + size - WITNESS_SIZE, WITNESS_SIZE);
  return g_bytes_new_with_free_func(start, size, release_mapping, mapping);
}

static GBytes *copy_file(int fd, gsize size)
{
  g_autofree guint8 *content = g_malloc(size);
  gsize done = 0;

  while (done < size) {
    ssize_t n_read = read(fd, content + done, size - done);
    if (n_read == 0)
      break;
    if (n_read > 0)
      done += (gsize)n_read;
    else if (errno != EINTR)
      return NULL;
  }
  return g_bytes_new_take(g_steal_pointer(&content), done);
}

/* Packages replace their files by renaming, which leaves a mapping of the old one intact. */
static gboolean is_worth_copying(const char *path, gsize size)
{
  return size < WITNESS_SIZE || (size <= MAX_COPIED_SIZE && !g_str_has_prefix(path, "/usr/"));
}

static GBytes *refuse(const char *path, int code, GError **error)
{
  g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), "cannot read %s: %s", path,
              g_strerror(code));
  return NULL;
}

GBytes *calor_file_bytes_load(const char *open_path, const char *path, GError **error)
{
  struct stat status;

  /* Merely opening a device may have effects, so look first. */
  if (stat(open_path, &status) != 0)
    return refuse(path, errno, error);
  if (!S_ISREG(status.st_mode)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                "cannot read %s: it is not a regular file", path);
    return NULL;
  }

  int fd = open(open_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (fd < 0)
    return refuse(path, errno, error);

  GBytes *bytes = NULL;
  if (fstat(fd, &status) == 0) {
    gsize size = (gsize)status.st_size;
    bytes = is_worth_copying(path, size) ? copy_file(fd, size) : map_file(fd, size);
  }
  int code = errno;
  close(fd);
  return bytes ? bytes : refuse(path, code, error);
}

gboolean calor_file_bytes_have_changed(GBytes *bytes)
{
  gsize size = 0;
  const guint8 *start = g_bytes_get_data(bytes, &size);
  const Mapping *mapping = find_mapping(start);

  return mapping
         && (memcmp(mapping->head, start, WITNESS_SIZE) != 0
             || memcmp(mapping->tail, start + size - WITNESS_SIZE, WITNESS_SIZE) != 0
             || mapping->was_cut);
}
