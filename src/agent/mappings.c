#include "mappings.h"

#include "agent.h"
#include "handler.h"
#include "text.h"
#include "trace-thread.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

enum {
  /* The collector finds any further ones in /proc. */
  MAX_SEGMENTS = 16384,
  WAIT_STEP_NS = 50000,
  MAX_WAIT_STEPS = 10000,
};

typedef struct {
  uint64_t runtime_start, runtime_end;
  uint64_t name_hash;
  bool is_loaded;
} Segment;

/* All of these are guarded by the loader's lock. Segments are in the loader's order. */
static Segment segments[MAX_SEGMENTS];
static size_t n_segments;
static unsigned long long n_loads_seen, n_unloads_seen;
static char path[PATH_MAX];

static atomic_int n_updating, n_forking;

static bool is_code(const ElfW(Phdr) * header)
{
  return header->p_type == PT_LOAD && header->p_flags & PF_X && header->p_filesz > 0;
}

static Segment describe(const struct dl_phdr_info *object, const ElfW(Phdr) * header)
{
  uint64_t start = object->dlpi_addr + header->p_vaddr;
  return (Segment){
    .runtime_start = start & -CALOR_PAGE_SIZE,
    .runtime_end = (start + header->p_filesz + CALOR_PAGE_SIZE - 1) & -CALOR_PAGE_SIZE,
  };
}

static uint64_t hash_name(const char *name)
{
  uint64_t hash = 0;
  for (; *name; name++)
    hash = hash * 131 + (uint8_t)*name;
  return hash;
}

static bool is_in_memory(const struct dl_phdr_info *object, const ElfW(Phdr) * part)
{
  for (const ElfW(Phdr) *load = object->dlpi_phdr; load < object->dlpi_phdr + object->dlpi_phnum;
       load++)
    if (load->p_type == PT_LOAD && load->p_flags & PF_R && part->p_vaddr >= load->p_vaddr
        && part->p_vaddr + part->p_filesz <= load->p_vaddr + load->p_filesz)
      return true;
  return false;
}

static void find_build_id(const char *notes, size_t size, size_t align, CalorWireMapping *mapping)
{
  for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    const ElfW(Nhdr) *note = (const void *)(notes + at);
    size_t content = (at + sizeof *note + note->n_namesz + align - 1) & -align;
    if (content + note->n_descsz > size)
      return;
    if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU"
        && memcmp(note + 1, "GNU", sizeof "GNU") == 0
        && note->n_descsz <= CALOR_WIRE_MAX_BUILD_ID) {
      mapping->build_id_size = note->n_descsz;
      calor_machine_copy(mapping->build_id, notes + content, note->n_descsz);
    }
    at = (content + note->n_descsz + align - 1) & -align;
  }
}

static bool read_link(const char *link)
{
  long size = calor_syscall(SYS_readlink, link, path, sizeof path - 1);
  path[size > 0 ? size : 0] = '\0';
  return size > 0;
}

/* The kernel's name for the file is best: the loader's may be relative, or lead through links. */
static const char *find_path(const struct dl_phdr_info *object, const Segment *segment)
{
  const char *name = object->dlpi_name;
  if (segment->runtime_start == getauxval(AT_SYSINFO_EHDR))
    return "[vdso]";

  char *end = calor_text_append(path, "/proc/self/map_files/");
  end = calor_text_append(calor_text_append_number(end, segment->runtime_start, 16), "-");
  calor_text_append_number(end, segment->runtime_end, 16);
  if (read_link(path) || (name[0] == '\0' && read_link("/proc/self/exe")))
    return path;

  if (name[0] == '\0')
    name = (const char *)getauxval(AT_EXECFN);
  long size = name[0] == '/' ? -1 : calor_syscall(SYS_getcwd, path, sizeof path);
  if (size <= 0 || size + strlen(name) >= sizeof path)
    return name;
  calor_text_append(calor_text_append(path + size - 1, "/"), name);
  return path;
}

static void send_map(const struct dl_phdr_info *object, const ElfW(Phdr) * code,
                     const Segment *segment)
{
  CalorWireMapping mapping = { segment->runtime_start, segment->runtime_end,
                               code->p_offset & -CALOR_PAGE_SIZE };
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *notes = &object->dlpi_phdr[i];
    if (notes->p_type == PT_NOTE && is_in_memory(object, notes))
      find_build_id((const char *)(object->dlpi_addr + notes->p_vaddr), notes->p_filesz,
                    notes->p_align == 8 ? 8 : 4, &mapping);
  }
  calor_agent_send(CALOR_WIRE_MAP, 0, &mapping, sizeof mapping, find_path(object, segment));
}

/* Unloading keeps the order of the rest, so the search for each goes on behind the last match. */
static int mark_loaded(struct dl_phdr_info *object, size_t size, void *data)
{
  size_t *cursor = data;
  uint64_t name_hash = hash_name(object->dlpi_name);

  for (int i = 0; i < object->dlpi_phnum; i++) {
    if (!is_code(&object->dlpi_phdr[i]))
      continue;
    Segment wanted = describe(object, &object->dlpi_phdr[i]);
    for (; *cursor < n_segments; ++*cursor) {
      Segment *known = &segments[*cursor];
      if (known->runtime_start == wanted.runtime_start && known->runtime_end == wanted.runtime_end
          && known->name_hash == name_hash) {
        known->is_loaded = true;
        break;
      }
    }
  }
  return 0;
}

static void forget_unloaded(void)
{
  size_t cursor = 0, n_kept = 0;
  dl_iterate_phdr(mark_loaded, &cursor);

  for (size_t i = 0; i < n_segments; i++) {
    Segment segment = segments[i];
    if (segment.is_loaded) {
      segment.is_loaded = false;
      segments[n_kept++] = segment;
    } else {
      CalorWireMapping mapping = { segment.runtime_start, segment.runtime_end };
      calor_trace_forget_code(segment.runtime_start, segment.runtime_end);
      calor_agent_send(CALOR_WIRE_UNMAP, 0, &mapping, sizeof mapping, NULL);
    }
  }
  n_segments = n_kept;
}

/* The loader appends, so whatever lies past the known segments is new. */
static int add_new(struct dl_phdr_info *object, size_t size, void *data)
{
  size_t *n_passed = data;

  for (int i = 0; i < object->dlpi_phnum && n_segments < MAX_SEGMENTS; i++) {
    const ElfW(Phdr) *header = &object->dlpi_phdr[i];
    if (!is_code(header) || ++*n_passed <= n_segments)
      continue;
    Segment *segment = &segments[n_segments++];
    *segment = describe(object, header);
    segment->name_hash = hash_name(object->dlpi_name);
    send_map(object, header, segment);
  }
  return 0;
}

/* Runs once, as a callback, for the sake of the loader's recursive lock. */
static int update_locked(struct dl_phdr_info *first, size_t size, void *data)
{
  bool has_unloaded = first->dlpi_subs != n_unloads_seen;
  bool has_loaded = first->dlpi_adds != n_loads_seen;
  size_t n_passed = 0;
  if (!has_loaded && !has_unloaded)
    return 1;

  /* A sample has to wait, since the caller is in a library that is yet to be announced. */
  uint64_t mask = calor_signal_set_mask(SIG_BLOCK, CALOR_SIGNAL_BIT(CALOR_SAMPLE_SIGNAL));
  n_unloads_seen = first->dlpi_subs;
  n_loads_seen = first->dlpi_adds;
  if (has_unloaded)
    forget_unloaded();
  dl_iterate_phdr(add_new, &n_passed);
  calor_signal_set_mask(SIG_SETMASK, mask);
  return 1;
}

/* Counts the caller in once no rival is. It does not wait for ever, since the rival may be this
 * very thread under a signal handler, or wait for a lock that this thread holds. */
static void enter(atomic_int *count, atomic_int *rivals, bool gives_way)
{
  ++*count;
  for (int i = 0; i<MAX_WAIT_STEPS && * rivals> 0; i++) {
    *count -= gives_way;
    calor_syscall(SYS_nanosleep, (&(struct timespec){ 0, WAIT_STEP_NS }));
    *count += gives_way;
  }
}

void calor_mappings_update(void)
{
  if (!calor_agent_is_active())
    return;

  int saved_errno = errno;
  enter(&n_updating, &n_forking, false);
  dl_iterate_phdr(update_locked, NULL);
  n_updating--;
  errno = saved_errno;
}

void calor_mappings_before_fork(void)
{
  enter(&n_forking, &n_updating, true);
}

void calor_mappings_after_fork(void)
{
  n_forking--;
}

void calor_mappings_restart(void)
{
  n_forking = 0;
  n_updating = 0;
}
