/* Input and output of every kind. Truths are named FILE.read and FILE.written. */
#define _GNU_SOURCE
#include "scenes.h"

#include <aio.h>
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

static char block[1 << 16];
static struct iovec halves[] = { { block, 100 }, { block, 200 } };

static long note(const char *file, const char *direction, long n_bytes)
{
  char key[128];
  EXPECT(n_bytes >= 0);
  snprintf(key, sizeof key, "%s.%s", file, direction);
  truth(key, (double)n_bytes);
  return n_bytes;
}

#define READ(file, call) note(file, "read", call)
#define WRITTEN(file, call) note(file, "written", call)

static int create(const char *name)
{
  int fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);
  EXPECT(fd >= 0);
  return fd;
}

/* Past every wrapper, that of syscall() too. */
static long raw(long number, long a, long b, long c)
{
  __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
  return number;
}

static void reap(pid_t child)
{
  EXPECT(child > 0 && waitpid(child, NULL, 0) == child);
}

NOINLINE static void plain_calls(void)
{
  volatile size_t size = 77;
  int fd = create("plain"), copy = create("copy"), fifo;

  for (int i = 0; i < 5000; i++)
    EXPECT(write(fd, block, 10) == 10); /* the tiny writes */
  WRITTEN("plain", 50000 + pwrite(fd, block, 1000, 7) + writev(fd, halves, 2)
                       + pwritev(fd, halves, 2, 9) + pwritev2(fd, halves, 2, 9, 0));
  EXPECT(fsync(fd) == 0 && fdatasync(fd) == 0 && lseek(fd, 0, SEEK_SET) == 0);
  READ("plain", read(fd, block, 11) + read(fd, block, size) + pread(fd, block, size, 3)
                    + readv(fd, halves, 2) + preadv(fd, halves, 2, 1)
                    + preadv2(fd, halves, 2, 1, 0));
  READ("plain", WRITTEN("copy", sendfile(copy, fd, NULL, 4000)));
  READ("plain", WRITTEN("copy", copy_file_range(fd, NULL, copy, NULL, 3000, 0)));
  EXPECT(mkfifo("fifo", 0600) == 0 && (fifo = open("fifo", O_RDWR)) >= 0);
  READ("plain", WRITTEN("fifo", splice(fd, NULL, fifo, NULL, 2000, 0)));
  READ("fifo", read(fifo, block, sizeof block));
  EXPECT(close(fifo) == 0 && close(fd) == 0 && close(copy) == 0);
}

NOINLINE static void streams(void)
{
  FILE *file = fopen("text", "w");
  long n_bytes = 0;

  for (int i = 0; i < 10000; i++)
    n_bytes += fprintf(file, "%d\n", i); /* the formatted writes */
  fclose(file);
  WRITTEN("text", n_bytes);
  for (file = fopen("text", "r"); getc(file) != EOF;) /* the buffered reads */
    continue;
  READ("text", n_bytes);

  file = freopen("wide", "w", file);
  WRITTEN("wide", fwprintf(file, L"%5000d", 1));
  fclose(file);

  /* A mapped stream reads nothing. */
  file = fopen("text", "rm");
  EXPECT((long)fread(block, 1, sizeof block, file) == n_bytes);
  fclose(file);

  WRITTEN("at-exit", fprintf(fopen("at-exit", "w"), "%321d", 1));
}

static void pass_on(int fd)
{
  char control[CMSG_SPACE(sizeof fd)] = "";
  struct msghdr message = { NULL, 0, halves, 1, control, sizeof control };
  int ends[2];

  *CMSG_FIRSTHDR(&message) = (struct cmsghdr){ CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS };
  memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &fd, sizeof fd);
  EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && sendmsg(ends[0], &message, 0) == 100);
  EXPECT(recvmsg(ends[1], &message, 0) == 100);
  memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof fd);
  WRITTEN("shared", write(fd, block, 16));
}

NOINLINE static void descriptors(void)
{
  int fd = create("shared"), other = create("other");

  WRITTEN("other", write(other, block, 1));
  WRITTEN("shared", write(dup(fd), block, 2) + write(fcntl(fd, F_DUPFD, 100), block, 4));
  WRITTEN("shared", write(dup3(fd, other, 0), block, 8));
  pass_on(fd);
  EXPECT(dup2(fd, 9) == 9 && system("printf 12345 >&9") == 0);
  WRITTEN("shared", 5);

  pid_t child = fork();
  if (child == 0)
    _exit(write(fd, block, 32) != 32);
  reap(child);
  WRITTEN("shared", 32);

  /* Such a child has its parent's memory, and other files under the same numbers. */
  other = create("of-vfork");
  child = vfork();
  if (child == 0)
    _exit(dup2(other, fd) != fd || write(fd, block, 64) != 64);
  reap(child);
  WRITTEN("of-vfork", 64);
  WRITTEN("shared", write(fd, block, 128));

  /* Each gets the number of the one before, and on many file systems its inode too. */
  for (int i = 1; i <= 20; i++) {
    char name[32];
    snprintf(name, sizeof name, "reused-%d", i);
    fd = (int)raw(SYS_open, (long)name, O_WRONLY | O_CREAT, 0600);
    long n_bytes = write(fd, block, i);
    EXPECT(raw(SYS_close, fd, 0, 0) == 0 && unlink(name) == 0);
    WRITTEN(name, n_bytes);
  }
}

/* Shuffles files among descriptors in every way, seen and unseen, and keeps its own account. */
NOINLINE static void shuffle(void)
{
  enum {
    FIRST_FD = 200,
    N_FDS = 5,
    N_FILES = 7
  };
  int file_of[N_FDS] = { -1, -1, -1, -1, -1 };
  long n_bytes[N_FILES] = { 0 };
  char name[32];

  srand(7);
  for (int step = 0; step < 3000; step++) {
    int a = rand() % N_FDS, b = rand() % N_FDS, file = rand() % N_FILES, is_raw = rand() % 2;
    int action = file_of[a] < 0 ? 0 : rand() % 6;
    snprintf(name, sizeof name, "shuffled-%d", file);
    if (action == 0) {
      int fd = is_raw ? (int)raw(SYS_open, (long)name, O_WRONLY | O_CREAT, 0600) : create(name);
      EXPECT(raw(SYS_dup2, fd, FIRST_FD + a, 0) >= 0 && fclose(fdopen(fd, "w")) == 0);
      file_of[a] = file;
    } else if (action == 1) {
      EXPECT(dup2(FIRST_FD + a, FIRST_FD + b) >= 0);
      file_of[b] = file_of[a];
    } else if (action == 2) {
      EXPECT((is_raw ? raw(SYS_close, FIRST_FD + a, 0, 0) : close(FIRST_FD + a)) == 0);
      file_of[a] = -1;
    } else {
      n_bytes[file_of[a]] += write(FIRST_FD + a, block, rand() % 100);
    }
  }
  for (int file = 0; file < N_FILES; file++) {
    snprintf(name, sizeof name, "shuffled-%d", file);
    WRITTEN(name, n_bytes[file]);
  }
}

NOINLINE static void nameless_pipe(void)
{
  int ends[2];

  EXPECT(pipe(ends) == 0);
  pid_t child = fork();
  if (child == 0)
    _exit(write(dup(ends[1]), block, 555) != 555);
  EXPECT(read(ends[0], block, sizeof block) == 555);
  reap(child);
  truth("pipe", ends[0]);
}

NOINLINE static void names(void)
{
  char path[1024] = "";
  int fd = create("before");

  WRITTEN("before", write(fd, block, 3));
  EXPECT(rename("before", "after") == 0);
  WRITTEN("before", write(fd, block, 3));
  close(fd);
  READ("after", read(open("after", O_RDONLY), block, 100));

  fd = create("deleted");
  EXPECT(unlink("deleted") == 0);
  WRITTEN("deleted", write(dup(fd), block, 9));
  EXPECT(write(create("odd\n\xff<b>\033[31m"), block, 4321) == 4321);

  for (int i = 0; i < 4; i++) {
    memset(path + strlen(path), 'd', 200);
    EXPECT(mkdir(strcat(path, "/"), 0700) == 0);
  }
  WRITTEN("deep", write(create(strcat(path, "deep")), block, 13));
}

static void exchange(int family, const void *address, socklen_t size)
{
  struct sockaddr_storage bound;
  struct mmsghdr batch[2] = { { { .msg_iov = halves, .msg_iovlen = 2 } },
                              { { .msg_iov = halves, .msg_iovlen = 1 } } };
  int listener = socket(family, SOCK_STREAM, 0);

  EXPECT(bind(listener, address, size) == 0 && listen(listener, 4) == 0);
  EXPECT(getsockname(listener, (struct sockaddr *)&bound, &size) == 0);
  if (family == AF_INET)
    truth("port", ntohs(((struct sockaddr_in *)&bound)->sin_port));
  for (int i = 0; i < 3; i++) {
    int client = socket(family, SOCK_STREAM, 0);
    EXPECT(connect(client, (struct sockaddr *)&bound, size) == 0);
    int server = accept(listener, NULL, NULL);
    EXPECT(send(client, block, 500, 0) == 500 && sendmmsg(dup(client), batch, 2, 0) == 2);
    EXPECT(write(client, block, 100) == 100 && recv(server, block, 10, MSG_PEEK) == 10);
    EXPECT(recv(server, block, 1000, MSG_WAITALL) == 1000);
  }
}

NOINLINE static void sockets(void)
{
  struct sockaddr_in loopback = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
  struct sockaddr_un local = { AF_UNIX, "door" };
  eventfd_t value;
  int fd = eventfd(0, 0);

  exchange(AF_INET, &loopback, sizeof loopback);
  exchange(AF_UNIX, &local, sizeof local);
  EXPECT(eventfd_write(fd, 1) == 0 && eventfd_read(fd, &value) == 0);
}

#define FAILS(call, code) EXPECT((errno = 0, (call) == -1) && errno == (code))

NOINLINE static void failures(void)
{
  void *volatile nowhere = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int fd = create("failures"), door = socket(AF_UNIX, SOCK_DGRAM, 0);

  FAILS(read(-1, block, 1), EBADF);
  FAILS(write(999, block, 1), EBADF);
  FAILS(close(999), EBADF);
  FAILS(open("missing/file", O_RDONLY), ENOENT);
  FAILS(writev(fd, nowhere, 1), EFAULT);
  FAILS(sendmsg(door, nowhere, 0), EFAULT);
  FAILS(sendmmsg(door, nowhere, 1, 0), EFAULT);
  FAILS(connect(door, nowhere, sizeof(struct sockaddr_un)), EFAULT);
  FAILS(poll(nowhere, 1, 0), EFAULT);
  FAILS(select(1, nowhere, NULL, NULL, &(struct timeval){ 0 }), EFAULT);
  errno = EDOM;
  EXPECT(fsync(fd) == 0 && close(fd) == 0 && errno == EDOM);
}

static int open_fifo(const char *name)
{
  EXPECT(mkfifo(name, 0600) == 0);
  return open(name, O_RDWR);
}

static int awaited;
static sigjmp_buf escape;

static void feed(int number)
{
  EXPECT(write(awaited, block, 7) == 7);
}

static void jump_out(int number)
{
  siglongjmp(escape, 1);
}

static void soon(void (*handler)(int))
{
  signal(SIGALRM, handler);
  setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 50000 }, NULL);
}

static void *read_for_ever(void *unused)
{
  return (void *)read(awaited, block, 1);
}

#define TIMED(key, statement)                                                                      \
  do {                                                                                             \
    double start_ = wall_now();                                                                    \
    statement;                                                                                     \
    truth(key, wall_now() - start_);                                                               \
  } while (0)

NOINLINE static void waits(void)
{
  struct pollfd both[] = { { open_fifo("silent"), POLLIN }, { open_fifo("polled"), POLLIN } };
  fd_set set;
  void *ending;

  WRITTEN("polled", write(both[1].fd, block, 1));
  EXPECT(poll(both, 2, -1) == 1);
  awaited = open_fifo("interrupted");
  soon(feed);
  TIMED("interrupted.time", EXPECT(read(awaited, block, 99) == 7));
  READ("interrupted", WRITTEN("interrupted", 7));

  awaited = open_fifo("selected");
  FD_ZERO(&set);
  FD_SET(awaited, &set);
  TIMED("selected.time", select(awaited + 1, &set, NULL, NULL, &(struct timeval){ 0, 50000 }));
  TIMED("epoll.time", epoll_wait(epoll_create1(0), (struct epoll_event[1]){ 0 }, 1, 50));

  awaited = open_fifo("abandoned");
  static double start;
  start = wall_now();
  if (sigsetjmp(escape, 1) == 0) {
    soon(jump_out);
    read_for_ever(NULL);
  }
  double waited = wall_now() - start;
  poll(NULL, 0, 200);
  truth("abandoned.time", waited);

  pthread_t thread = (awaited = open_fifo("cancelled"), start_thread(read_for_ever));
  EXPECT(pthread_cancel(thread) == 0 && pthread_join(thread, &ending) == 0);
  EXPECT(ending == PTHREAD_CANCELED);
}

static void calls(void)
{
  int lowest = dup(0);

  close(lowest);
  plain_calls();
  EXPECT(dup(0) == lowest);
  streams();
  descriptors();
  shuffle();
  nameless_pipe();
  names();
  sockets();
  failures();
  waits();
}

static void write_unseen(long n_bytes)
{
  EXPECT(raw(SYS_write, create("unseen"), (long)block, n_bytes) == n_bytes);
}

static void *write_in_thread(void *unused)
{
  EXPECT(write(create("seen"), block, 1000) == 1000);
  return NULL;
}

/* Four processes write past the wrappers, and end in different ways. */
static void unseen(void)
{
  struct aiocb request = { .aio_fildes = create("unseen"), .aio_buf = block, .aio_nbytes = 100 };
  pid_t child = fork();

  if (child == 0) {
    pthread_join(start_thread(write_in_thread), NULL);
    EXPECT(aio_write(&request) == 0);
    while (aio_error(&request) == EINPROGRESS)
      usleep(1000);
    exit(0);
  }
  reap(child);
  if ((child = fork()) == 0) {
    write_unseen(200);
    raise(SIGKILL);
  }
  reap(child);
  if ((child = fork()) == 0) {
    write_unseen(400);
    execlp("true", "true", NULL);
  }
  reap(child);
  pthread_join(start_thread(write_in_thread), NULL);
  write_unseen(800);
  if (scene_arguments[0])
    raise(SIGKILL);
}

static void blocked(void)
{
  awaited = open_fifo("stuck");
  setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 600000 }, NULL);
  read_for_ever(NULL);
}

NOINLINE static void touch_pages(const volatile char *pages, int n_pages)
{
  for (int i = 0; i < n_pages; i++)
    (void)pages[i * 4096L]; /* the faults */
}

static void faults(void)
{
  struct rusage before, after;
  int fd = create("mapped");

  for (int i = 0; i < 4; i++)
    EXPECT(write(fd, block, sizeof block) == sizeof block);
  EXPECT(fsync(fd) == 0 && posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0);
  char *pages = mmap(NULL, 4 * sizeof block, PROT_READ, MAP_SHARED, fd, 0);
  EXPECT(madvise(pages, 4 * sizeof block, MADV_RANDOM) == 0);
  getrusage(RUSAGE_SELF, &before);
  touch_pages(pages, 64);
  getrusage(RUSAGE_SELF, &after);
  munmap(pages, 4 * sizeof block);
  truth("faults", (double)(after.ru_majflt - before.ru_majflt));
}

static void queue(void)
{
  unsigned long context = 0;

  truth("has_queue", raw(SYS_io_setup, 1, (long)&context, 0) == 0);
  poll(NULL, 0, 450);
}

static void many_files(void)
{
  for (int i = atoi(scene_arguments[0]); i > 0; i--) {
    char name[32];
    snprintf(name, sizeof name, "many-%d", i);
    int fd = memfd_create(name, 0);
    EXPECT(write(fd, block, 1) == 1 && close(fd) == 0);
  }
}

int main(int argc, char **argv)
{
  static const Scene scenes[] = {
    { "calls", calls },
    { "unseen", unseen },
    { "blocked", blocked },
    { "faults", faults },
    { "many-files", many_files },
    { "queue", queue },
    { NULL },
  };
  return run_scene(scenes, argv);
}
