/* Scenes for tracing MPI; the argument names one. Each rank prints what it sent to each other, by
 * their ranks in the world. Within a scene's channel no two messages have one size, so a wrong
 * pairing shows. */
#include "truth.h"

#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum {
  N_RANKS = 3,
  ROOM = 4096,
  MANY = 40,
  N_THREADS = 3,
};

static int rank, size, next, previous, n_words;
static int out[ROOM], in[MANY][ROOM];

static void sent(int receiver, long n_messages, long bytes)
{
  char key[64];
  snprintf(key, sizeof key, "messages.%d.%d", rank, receiver);
  truth(key, (double)n_messages);
  snprintf(key, sizeof key, "bytes.%d.%d", rank, receiver);
  truth(key, (double)bytes);
}

/* The count of ints for one more message. */
static int words_to(int receiver)
{
  sent(receiver, 1, ++n_words * (long)sizeof(int));
  return n_words;
}

static MPI_Request post(int slot, int source, int tag)
{
  MPI_Request request;
  MPI_Irecv(in[slot], ROOM, MPI_INT, source, tag, WORLD, &request);
  return request;
}

static void send_modes(void)
{
  static char attached[65536];
  MPI_Request requests[12];
  void *address;
  int n = 0, length;

  MPI_Buffer_attach(attached, sizeof attached);
  for (; n < 8; n++)
    requests[n] = post(n, previous, 1);
  MPI_Barrier(WORLD);
  MPI_Send(out, words_to(next), MPI_INT, next, 1, WORLD);
  MPI_Bsend(out, words_to(next), MPI_INT, next, 1, WORLD);
  MPI_Ssend(out, words_to(next), MPI_INT, next, 1, WORLD);
  MPI_Rsend(out, words_to(next), MPI_INT, next, 1, WORLD);
  MPI_Isend(out, words_to(next), MPI_INT, next, 1, WORLD, &requests[n++]);
  MPI_Ibsend(out, words_to(next), MPI_INT, next, 1, WORLD, &requests[n++]);
  MPI_Issend(out, words_to(next), MPI_INT, next, 1, WORLD, &requests[n++]);
  MPI_Irsend(out, words_to(next), MPI_INT, next, 1, WORLD, &requests[n++]);
  while (n > 0)
    MPI_Wait(&requests[--n], MPI_STATUS_IGNORE);
  MPI_Buffer_detach(&address, &length);

  MPI_Datatype strided;
  MPI_Type_vector(100, 1, 3, MPI_DOUBLE, &strided);
  MPI_Type_commit(&strided);
  MPI_Sendrecv_replace(out, 2, strided, next, 2, MPI_ANY_SOURCE, 2, WORLD, MPI_STATUS_IGNORE);
  sent(next, 1, 1600);
  MPI_Type_free(&strided);
#if MPI_VERSION >= 4
  MPI_Sendrecv_c(out, words_to(next), MPI_INT, next, 2, in, ROOM, MPI_INT, previous, 2, WORLD,
                 MPI_STATUS_IGNORE);
  length = words_to(next);
  MPI_Isendrecv(out, length, MPI_INT, next, 2, in, length, MPI_INT, previous, 2, WORLD, requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
#endif
}

/* Returns how many of the requests one call has completed. */
static int complete(int form, int n, MPI_Request *requests)
{
  MPI_Status statuses[MANY];
  int flag = 1, index, indices[MANY], n_done = 0;

  switch (form) {
  case 0:
    MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
    return n;
  case 1:
    MPI_Testall(n, requests, &flag, statuses);
    return flag ? n : 0;
  case 2:
    MPI_Waitany(n, requests, &index, statuses);
    return 1;
  case 3:
    MPI_Testany(n, requests, &index, &flag, MPI_STATUS_IGNORE);
    return flag;
  case 4:
    MPI_Waitsome(n, requests, &n_done, indices, MPI_STATUSES_IGNORE);
    return n_done;
  case 5:
    MPI_Testsome(n, requests, &n_done, indices, statuses);
    return n_done;
  default:
    while (requests[n - 1] == MPI_REQUEST_NULL)
      n--;
    MPI_Test(&requests[n - 1], &flag, MPI_STATUS_IGNORE);
    return flag;
  }
}

static void completions(void)
{
  for (int form = 0; form < 7; form++) {
    MPI_Request requests[MANY];
    int n = form == 0 ? MANY : 3;
    for (int i = 0; i < n; i++)
      requests[i] = post(i, form == 0 ? MPI_ANY_SOURCE : previous, form == 1 ? MPI_ANY_TAG : form);
    for (int i = 0; i < n; i++)
      MPI_Send(out, words_to(next), MPI_INT, next, form, WORLD);
    for (int n_done = 0; n_done < n;)
      n_done += complete(form, n, requests);
  }
}

static void odd_requests(void)
{
  MPI_Request requests[2] = { post(0, previous, 77), post(1, MPI_PROC_NULL, 0) };
  MPI_Cancel(&requests[0]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  MPI_Recv(in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);

  MPI_Isend(out, words_to(next), MPI_INT, next, 77, WORLD, &requests[0]);
  MPI_Request_free(&requests[0]);
  MPI_Recv(in, ROOM, MPI_INT, previous, 77, WORLD, MPI_STATUS_IGNORE);

  MPI_Recv_init(in, ROOM, MPI_INT, MPI_ANY_SOURCE, 8, WORLD, &requests[0]);
  MPI_Send_init(out, 500, MPI_INT, next, 8, WORLD, &requests[1]);
  MPI_Startall(2, requests);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Start(&requests[0]);
  MPI_Start(&requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  sent(next, 2, 4000);
}

static void probes(void)
{
  MPI_Request requests[4];
  MPI_Message first, second;
  MPI_Status status;

  for (int i = 0; i < 3; i++)
    MPI_Isend(out, words_to(next), MPI_INT, next, 9, WORLD, &requests[i]);
  MPI_Mprobe(previous, 9, WORLD, &first, MPI_STATUS_IGNORE);
  for (int flag = 0; !flag;)
    MPI_Improbe(MPI_ANY_SOURCE, 9, WORLD, &flag, &second, MPI_STATUS_IGNORE);
  MPI_Probe(previous, MPI_ANY_TAG, WORLD, &status);
  MPI_Recv(in[0], ROOM, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, WORLD, &status);
  MPI_Mrecv(in[1], ROOM, MPI_INT, &second, MPI_STATUS_IGNORE);
  MPI_Imrecv(in[2], ROOM, MPI_INT, &first, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

/* Frees the communicator while its messages are under way. */
static void exchange(MPI_Comm *communicator, int peer, int peer_in_world)
{
  MPI_Request requests[2];

  MPI_Irecv(in, ROOM, MPI_INT, MPI_ANY_SOURCE, 0, *communicator, &requests[0]);
  MPI_Isend(out, words_to(peer_in_world), MPI_INT, peer, 0, *communicator, &requests[1]);
  MPI_Comm_free(communicator);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void communicators(void)
{
  MPI_Comm made, half, inter;
  MPI_Group everyone, pair;
  MPI_Request request;

  MPI_Comm_dup(WORLD, &made);
  exchange(&made, next, next);
  MPI_Comm_idup(WORLD, &made, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  exchange(&made, next, next);
  MPI_Comm_split(WORLD, 0, -rank, &made);
  exchange(&made, size - 1 - next, next);
  MPI_Cart_create(WORLD, 1, &size, (int[]){ 1 }, 0, &made);
  MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 2, MPI_INT, made);
  exchange(&made, next, next);

  MPI_Comm_group(WORLD, &everyone);
  MPI_Group_incl(everyone, 2, (int[]){ 2, 1 }, &pair);
  MPI_Comm_create(WORLD, pair, &made);
  for (int i = 0; rank > 0 && i < 3; i++) {
    if (i > 0)
      MPI_Comm_create_group(WORLD, pair, 0, &made);
    exchange(&made, rank - 1, 3 - rank);
  }
  MPI_Group_free(&pair);
  MPI_Group_free(&everyone);

  MPI_Comm_split(WORLD, rank == 1, 0, &half);
  MPI_Intercomm_create(half, 0, WORLD, rank != 1, 5, &inter);
  MPI_Scatter(out, 5, MPI_INT, in, 5, MPI_INT, (int[]){ MPI_PROC_NULL, 1, MPI_ROOT }[rank], inter);
  if (rank > 0)
    MPI_Sendrecv(out, words_to(3 - rank), MPI_INT, rank == 1, 0, in, ROOM, MPI_INT, rank == 1, 0,
                 inter, MPI_STATUS_IGNORE);
  MPI_Intercomm_merge(inter, rank != 1, &made);
  exchange(&made, (int[]){ 1, 0, 2 }[next], next);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
}

static void collectives(void)
{
  const int counts[N_RANKS] = { 1, 2, 3 }, places[N_RANKS] = { 0, 16, 32 };
  const int own[N_RANKS] = { rank + 1, rank + 1, rank + 1 };
  const MPI_Datatype types[N_RANKS] = { MPI_INT, MPI_INT, MPI_INT };
  MPI_Request request;

  MPI_Bcast(out, 10, MPI_INT, 1, WORLD);
  MPI_Reduce(out, in, 10, MPI_INT, MPI_SUM, 2, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, in, 10, MPI_INT, MPI_SUM, WORLD);
  MPI_Scan(out, in, 10, MPI_INT, MPI_SUM, WORLD);
  MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
  if (rank == 0)
    MPI_Gatherv(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, 0, WORLD);
  else
    MPI_Gatherv(out, rank + 1, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 0, WORLD);
  MPI_Allgather(out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
  MPI_Alltoallw(out, counts, places, types, in, own, places, types, WORLD);
  MPI_Ialltoall(out, 2, MPI_INT, in, 2, MPI_INT, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4
  MPI_Bcast_init(out, 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &request);
  for (int i = 0; i < 2; i++) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
#endif
}

static void windows_and_files(void)
{
  MPI_Win window;
  MPI_File file;
  int *memory;

  MPI_Win_allocate(64, 4, MPI_INFO_NULL, WORLD, &memory, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 1, MPI_INT, next, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  MPI_File_open(WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, rank * 4L, out, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

static void all(void)
{
  void (*const parts[])(void) = { send_modes,    completions, odd_requests,     probes,
                                  communicators, collectives, windows_and_files };

  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    parts[i]();
    MPI_Barrier(WORLD);
  }
}

/* Far more messages than are logged, one of which is late. */
static void flood(void)
{
  const int n_messages = 100000;
  double start = wall_now();
  long bytes = 0;

  for (int i = 0; i < n_messages; i++) {
    if (rank == 0 && i == n_messages - 77)
      usleep(600000);
    if (rank == 0)
      MPI_Send(out, i % 251, MPI_BYTE, 1, i % 2, WORLD);
    else
      MPI_Recv(in, ROOM, MPI_BYTE, 0, i % 2, WORLD, MPI_STATUS_IGNORE);
    bytes += i % 251;
  }
  if (rank == 0)
    sent(1, n_messages, bytes);
  truth(rank == 0 ? "sending" : "receiving", wall_now() - start);
}

static void *talk_to_self(void *data)
{
  int tag = *(int *)data, words[2][N_THREADS] = { 0 };

  for (int i = 0; i < 3000; i++) {
    MPI_Request requests[2];
    MPI_Irecv(words[0], N_THREADS, MPI_INT, rank, tag, WORLD, &requests[0]);
    MPI_Isend(words[1], tag, MPI_INT, rank, tag, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  sent(rank, 3000, 3000L * tag * (long)sizeof(int));
  return NULL;
}

static void threads(void)
{
  pthread_t started[N_THREADS];
  int tags[N_THREADS];

  for (int i = 0; i < N_THREADS; i++) {
    tags[i] = i + 1;
    pthread_create(&started[i], NULL, talk_to_self, &tags[i]);
  }
  for (int i = 0; i < N_THREADS; i++)
    pthread_join(started[i], NULL);
}

static jmp_buf escape;

static void jump_out(MPI_Comm *communicator, int *code, ...)
{
  longjmp(escape, 1);
}

static void errors(void)
{
  MPI_Errhandler handler;
  MPI_Request request;

  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  truth("refused", MPI_Send(out, 1, MPI_INT, size, 0, WORLD) != MPI_SUCCESS);
  truth("refused", MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD) != MPI_SUCCESS);
  truth("refused", MPI_Wait(NULL, MPI_STATUS_IGNORE) != MPI_SUCCESS);
  truth("refused", MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE) != MPI_SUCCESS);

  MPI_Comm_create_errhandler(jump_out, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  if (setjmp(escape) == 0)
    MPI_Send(out, 1, MPI_INT, size, 0, WORLD);
  talk_to_self(&(int){ 1 });
}

/* The alarm ends the rank. */
static void stuck(void)
{
  ualarm(600000, 0);
  MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
}

/* Rank 1 gives up, while the other waits for a second message. */
static void give_up(void)
{
  if (rank == 1) {
    MPI_Send(out, words_to(0), MPI_INT, 0, 0, WORLD);
    /* Long enough for every collector to have stored that. */
    usleep(1300000);
    MPI_Abort(WORLD, 3);
  }
  for (;;)
    MPI_Recv(in, ROOM, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
}

/* Each thread of a team in turn passes a message on. */
NOINLINE static void hybrid(void)
{
  static _Atomic int n_arrived;

#pragma omp parallel num_threads(2)
  for (int turn = 0, number = n_arrived++; turn < 2; turn++) {
#pragma omp critical
    if (turn == number) {
      MPI_Sendrecv(out, words_to(next), MPI_INT, next, turn, in, ROOM, MPI_INT, previous, turn,
                   WORLD, MPI_STATUS_IGNORE);
      BURN(0.05);
    }
#pragma omp barrier
  }
}

static const struct {
  const char *name;
  void (*play)(void);
} scenes[] = {
  { "all", all },     { "flood", flood },   { "threads", threads }, { "errors", errors },
  { "stuck", stuck }, { "abort", give_up }, { "hybrid", hybrid },
};

int main(int argc, char **argv)
{
  static char line[BUFSIZ];
  const char *name = argc > 1 ? argv[1] : "";
  int level = strcmp(name, "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED;

  MPI_Init_thread(&argc, &argv, level, &level);
  /* MPI_Init may have taken the buffer away, and the ranks' lines must not mix. */
  setvbuf(stdout, line, _IOLBF, BUFSIZ);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
    if (strcmp(scenes[i].name, name) == 0)
      scenes[i].play();
  MPI_Finalize();
  return 0;
}
