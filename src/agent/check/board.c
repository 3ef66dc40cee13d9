#include "board.h"

#include "loaded-symbols.h"
#include "openmp/omp-binding.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

CalorCheckBoard *calor_board;
_Thread_local CalorCheckThread *calor_board_slot;
__typeof__(calor_trace_generation) calor_trace_generation;

static char folder[PATH_MAX / 2], stem[PATH_MAX / 2 + 64];
static bool follows_children;
static pthread_key_t exit_key;
static _Thread_local bool has_joined;

/* Before glibc 2.36, dlsym finds the oldest version, which for a condition is another function. */
void *calor_board_find_next(const char *name)
{
  void *first = dlsym(RTLD_NEXT, name);
  bool has_two = strcmp(name, "pthread_cond_wait") == 0;

  return has_two && first == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5")
             ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2")
             : first;
}

static const char *name_file(char path[PATH_MAX], const char *suffix)
{
  (void)snprintf(path, PATH_MAX, "%s%s", stem, suffix);
  return path;
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *n_loads)
{
  *(uint64_t *)n_loads = info->dlpi_adds;
  return 1;
}

static void copy_maps(void)
{
  char buffer[PATH_MAX];
  int to = open(name_file(buffer, CALOR_CHECK_MAPS_SUFFIX),
                O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  int from = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);

  for (ssize_t size; (size = read(from, buffer, sizeof buffer)) > 0;)
    if (write(to, buffer, size) != size)
      break;
  close(from);
  close(to);
}

static void copy_new_maps(void)
{
  static uint64_t n_known_loads;
  uint64_t n_loads = 0;

  dl_iterate_phdr(count_loads, &n_loads);
  if (n_loads != n_known_loads)
    copy_maps();
  n_known_loads = n_loads;
}

/* A forked child shares its parent's log. */
static void claim_valgrind_files(void)
{
  static char log[PATH_MAX];
  char from[PATH_MAX], to[PATH_MAX];

  (void)snprintf(from, sizeof from, "%s/%d" CALOR_CHECK_XML_SUFFIX, folder, getpid());
  (void)rename(from, name_file(to, CALOR_CHECK_XML_SUFFIX));
  (void)snprintf(from, sizeof from, "%s/" CALOR_CHECK_NEW_LOG, folder);
  if (!*log)
    (void)rename(from, name_file(log, CALOR_CHECK_LOG_SUFFIX));
  else if (link(log, name_file(to, CALOR_CHECK_LOG_SUFFIX)) == 0)
    name_file(log, CALOR_CHECK_LOG_SUFFIX);
}

/* Its room is taken now, since a page that a full disk refuses later would be a SIGBUS. */
static CalorCheckBoard *map_board(const char *path)
{
  int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  void *memory =
      posix_fallocate(fd, 0, sizeof(CalorCheckBoard)) == 0
          ? mmap(NULL, sizeof(CalorCheckBoard), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
          : MAP_FAILED;

  close(fd);
  return memory == MAP_FAILED ? NULL : memory;
}

static void open_board(uint32_t n_threads, uint32_t own_number)
{
  char draft[PATH_MAX], path[PATH_MAX];
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  uint64_t now_ns = now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
  (void)snprintf(stem, sizeof stem, "%s/%d-%020lu", folder, getpid(), now_ns);

  CalorCheckBoard *board = map_board(name_file(draft, ".draft"));
  if (!board) {
    (void)rename(draft, name_file(path, CALOR_CHECK_NO_ROOM_SUFFIX));
    return;
  }
  calor_engine_ignore(board, sizeof *board);
  board->pid = getpid();
  board->host = calor_engine;
  board->start_ns = now_ns;
  (void)snprintf(board->name, sizeof board->name, "%s", program_invocation_short_name);
  board->n_threads = n_threads;
  board->n_inherited = n_threads > 0 ? n_threads - 1 : 0;
  calor_board = board;
  calor_board_join(own_number);

  copy_maps();
  if (calor_engine == CALOR_CHECK_UNDER_HELGRIND)
    claim_valgrind_files();
  calor_engine_redirect(stem);
  (void)rename(draft, name_file(path, CALOR_CHECK_BOARD_SUFFIX));
}

/* The parent's board is left mapped, since a wrapper may be under way with its slot. */
static void restart_in_child(void)
{
  int code = errno;
  /* Helgrind goes on with its parent's numbers. */
  uint32_t n_threads = calor_board ? calor_board->n_threads : 0;
  uint32_t own_number = calor_board_slot ? calor_board_slot->number : 0;

  calor_board = NULL;
  calor_board_slot = NULL;
  has_joined = false;
  if (follows_children && calor_engine != CALOR_CHECK_UNDER_NOTHING)
    open_board(n_threads, own_number);
  errno = code;
}

/* Other destructors may still take locks, so this one asks to be called again. */
static void leave_board(void *round)
{
  if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
    pthread_setspecific(exit_key, (char *)round + 1);
  } else if (calor_board_slot) {
    calor_board_slot->wait.kind = CALOR_CHECK_NO_WAIT;
    calor_board_slot->is_live = false;
    calor_board_slot = NULL;
  }
}

CalorCheckThread *calor_board_join(uint32_t number)
{
  if (!calor_board || has_joined)
    return NULL;
  has_joined = true;
  if (number == 0)
    number = ++calor_board->n_threads;

  for (unsigned i = 0; i < CALOR_CHECK_MAX_THREADS; i++) {
    CalorCheckThread *slot = &calor_board->threads[(number - 1 + i) % CALOR_CHECK_MAX_THREADS];
    if (atomic_exchange(&slot->is_live, true))
      continue;
    for (unsigned j = 0; slot->has_locked && j < CALOR_CHECK_MAX_SECTIONS; j++)
      slot->sections[j].key = 0;
    slot->n_held = slot->has_locked = slot->team = 0;
    slot->tid = syscall(SYS_gettid);
    slot->handle = pthread_self();
    slot->number = number;
    pthread_setspecific(exit_key, (void *)1);
    return calor_board_slot = slot;
  }
  return NULL;
}

static void ignore_own_data(void)
{
  CalorLoadedObject module;

  if (!calor_loaded_object_at((uintptr_t)&calor_board, &module))
    return;
  for (int i = 0; i < module.n_headers; i++)
    if (module.headers[i].p_type == PT_LOAD && module.headers[i].p_flags & PF_W)
      calor_engine_ignore((void *)(module.bias + module.headers[i].p_vaddr),
                          module.headers[i].p_memsz);
}

static void read_settings(void)
{
  const char *path = getenv(CALOR_CHECK_FOLDER_VARIABLE);
  const char *parent = getenv(CALOR_CHECK_PARENT_VARIABLE);

  calor_omp_binding_start();
  follows_children = !parent;
  if (!path || (parent && strtol(parent, NULL, 10) != getppid()))
    return;
  (void)snprintf(folder, sizeof folder, "%s", path);
  calor_engine = calor_engine_find();
  ignore_own_data();
}

/* A child of vfork has its parent's board. */
__attribute__((destructor)) static void note_exit(void)
{
  if (calor_board && calor_board->pid == (uint32_t)getpid())
    calor_board->has_exited = true;
}

void calor_board_start(bool has_threads)
{
  static atomic_bool has_settings, is_open;
  int code = errno;

  /* Valgrind's own libraries start before the C library. */
  if (!environ)
    return;
  if (!atomic_exchange(&has_settings, true))
    read_settings();
  if (*folder && (calor_engine != CALOR_CHECK_UNDER_NOTHING || has_threads)
      && !atomic_exchange(&is_open, true)) {
    pthread_key_create(&exit_key, leave_board);
    pthread_atfork(NULL, NULL, restart_in_child);
    (void)at_quick_exit(note_exit);
    open_board(0, 0);
  }
  if (calor_board)
    copy_new_maps();
  errno = code;
}

/* The start-up code of every library calls this hook of gprof's, before its constructors. */
CALOR_EXPORT void __gmon_start__(void);

__attribute__((constructor)) void __gmon_start__(void)
{
  calor_board_start(false);
}

CALOR_EXPORT int dlclose(void *handle)
{
  int result = CALOR_REAL(dlclose)(handle);

  calor_trace_generation++;
  return result;
}

CALOR_EXPORT void _exit(int status)
{
  note_exit();
  CALOR_REAL(_exit)(status);
  __builtin_unreachable();
}

CALOR_EXPORT void _Exit(int status)
{
  note_exit();
  CALOR_REAL(_Exit)(status);
  __builtin_unreachable();
}
