#include "mpi-communicator.h"

#include "trace-private.h"

#include <stdlib.h>

enum {
  WORLD_ID = 1,
  RANK_BIAS = 2,
  /* Tags that differ by a multiple of this prime share a series, since a program may use a new tag
   * for each message. */
  N_TAG_CLASSES = 1021,
};

static CalorMpiTable communicators;
/* CalorMpiSeries of the communicators with no parent, by the hash of their members. */
static CalorMpiTable foundings;
static CalorMpiCommunicator *world;

static int size_of(CalorMpiWord group)
{
  int size = 0;
  CALOR_MPI_ASK(Group_size, group, &size);
  return size;
}

/* One rank at a time and only on demand, since a library may search the whole world for each. */
static int translate(CalorMpiWord group, int rank)
{
  CalorMpiWord everyone = 0;
  int found = CALOR_WIRE_NO_RANK;

  CALOR_MPI_ASK(Comm_group, calor_mpi.abi.world, &everyone);
  CALOR_MPI_ASK(Group_translate_ranks, group, 1, &rank, everyone, &found);
  CALOR_MPI_ASK(Group_free, &everyone);
  return found < 0 ? CALOR_WIRE_NO_RANK : found;
}

static uint64_t hash_group(CalorMpiWord group, bool is_whole)
{
  int n_members = is_whole ? size_of(group) : 1;
  uint64_t hash = CALOR_MPI_HASH_SEED;

  for (int i = 0; i < n_members; i++)
    hash = calor_hash_step(hash, translate(group, i));
  return hash;
}

/* Of all members, or else of each group's first. Both sides of an intercommunicator agree. */
static uint64_t hash_members(const CalorMpiCommunicator *communicator, CalorMpiWord handle,
                             bool is_whole)
{
  uint64_t hash = hash_group(communicator->peers, is_whole);
  CalorMpiWord own = 0;

  if (communicator->is_inter) {
    CALOR_MPI_ASK(Comm_group, handle, &own);
    hash += hash_group(own, is_whole);
    CALOR_MPI_ASK(Group_free, &own);
  }
  return hash;
}

static CalorMpiCommunicator *add(CalorMpiWord handle, CalorMpiWord like)
{
  CalorMpiCommunicator *communicator = calor_mpi_allocate(sizeof *communicator);
  int is_inter = 0;
  if (!communicator)
    return NULL;

  CALOR_MPI_ASK(Comm_test_inter, like, &is_inter);
  CALOR_MPI_ASK(Comm_rank, like, &communicator->rank);
  CALOR_MPI_ASK(Comm_size, like, &communicator->size);
  if (is_inter)
    CALOR_MPI_ASK(Comm_remote_group, like, &communicator->peers);
  else if (handle != calor_mpi.abi.world)
    CALOR_MPI_ASK(Comm_group, like, &communicator->peers);
  communicator->is_inter = is_inter;
  communicator->n_peers = is_inter ? size_of(communicator->peers) : communicator->size;
  communicator->start_ns = communicator->collectives.last_ns = calor_trace_now();
  calor_mpi_table_add(&communicators, &communicator->entry, handle);
  return calor_mpi_communicator_hold(communicator);
}

void calor_mpi_enter_world(void)
{
  CalorMpiWord parent = 0;

  /* A spawned process has a world of its own, whose ranks would be taken for the job's. */
  CALOR_MPI_ASK(Comm_get_parent, &parent);
  if (world || parent != calor_mpi.abi.no_communicator)
    return;
  world = add(calor_mpi.abi.world, calor_mpi.abi.world);
  if (!world)
    return;

  const CalorWireRank body = { world->rank, world->size };
  world->id = WORLD_ID;
  calor_agent_send(CALOR_WIRE_RANK, calor_trace_tid(), &body, sizeof body, NULL);
}

int calor_mpi_own_world_rank(void)
{
  return world->rank;
}

static uint64_t make_id(uint64_t members, uint64_t origin, uint64_t sequence)
{
  return calor_hash_step(calor_hash_step(members, origin), sequence) >> 1;
}

/* All of its members have seen as many others with just these members. */
static CalorMpiCommunicator *add_parentless(CalorMpiWord handle)
{
  CalorMpiCommunicator *communicator = add(handle, handle);
  if (!communicator)
    return NULL;

  uint64_t members = hash_members(communicator, handle, true);
  CalorMpiSeries *series = calor_mpi_table_get(&foundings, members, sizeof *series);
  communicator->id = make_id(members, 0, series ? series->n_numbered++ : 0);
  return communicator;
}

CalorMpiCommunicator *calor_mpi_communicator(CalorMpiWord handle)
{
  if (!world) {
    calor_trace_warn("the MPI messages and collectives of a process were not traced, only its "
                     "calls: it was spawned, or did not call MPI_Init");
    return NULL;
  }

  CalorMpiCommunicator *known = calor_mpi_table_find(&communicators, handle);
  return known ? known : add_parentless(handle);
}

void calor_mpi_communicator_derive(CalorMpiWord handle, CalorMpiWord like,
                                   const CalorMpiCommunicator *parent, uint64_t sequence)
{
  calor_mpi_communicator_forget(handle);

  CalorMpiCommunicator *child = add(handle, like);
  if (child)
    child->id = make_id(hash_members(child, like, false), parent->id, sequence);
}

void calor_mpi_communicator_forget(CalorMpiWord handle)
{
  CalorMpiCommunicator *communicator = calor_mpi_table_find(&communicators, handle);

  if (communicator && communicator != world) {
    calor_mpi_table_remove(&communicators, &communicator->entry);
    calor_mpi_communicator_release(communicator);
  }
}

CalorMpiCommunicator *calor_mpi_communicator_hold(CalorMpiCommunicator *communicator)
{
  communicator->n_users++;
  return communicator;
}

void calor_mpi_communicator_release(CalorMpiCommunicator *communicator)
{
  if (--communicator->n_users > 0)
    return;
  CALOR_MPI_ASK(Group_free, &communicator->peers);
  calor_mpi_table_clear(&communicator->channels);
  free(communicator->world_ranks);
  free(communicator);
}

int calor_mpi_world_rank(CalorMpiCommunicator *communicator, int peer)
{
  if (peer < 0 || peer >= communicator->n_peers)
    return CALOR_WIRE_NO_RANK;
  if (communicator == world)
    return peer;

  if (!communicator->world_ranks)
    communicator->world_ranks = calloc(communicator->n_peers, sizeof(int));
  if (!communicator->world_ranks)
    return translate(communicator->peers, peer);
  if (communicator->world_ranks[peer] == 0)
    communicator->world_ranks[peer] = translate(communicator->peers, peer) + RANK_BIAS;
  return communicator->world_ranks[peer] - RANK_BIAS;
}

CalorMpiSeries *calor_mpi_channel(CalorMpiCommunicator *communicator, bool is_outgoing, int peer,
                                  int tag)
{
  uint64_t key = (uint64_t)peer << 32 | (unsigned)tag % N_TAG_CLASSES << 1 | is_outgoing;
  CalorMpiSeries *channel = calor_mpi_table_get(&communicator->channels, key, sizeof *channel);

  if (channel && channel->last_ns == 0)
    channel->last_ns = communicator->start_ns;
  return channel;
}
