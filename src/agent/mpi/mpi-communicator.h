/* What is known of each communicator: an id that its ranks agree on without a word, their places in
 * the world, and how far its messages and collectives have counted. Used under the MPI lock. */
#pragma once

#include "mpi-library.h"
#include "mpi-table.h"

#define CALOR_MPI_HASH_SEED UINT64_C(0x13198a2e03707344)

/* Things that come in the same order on each side. */
typedef struct {
  CalorMpiEntry entry;
  uint64_t n_numbered;
  uint64_t last_ns; /* when the last one was told */
} CalorMpiSeries;

typedef struct {
  CalorMpiEntry entry;
  unsigned n_users;
  uint64_t id;
  bool is_inter;
  int rank, size;     /* in its own group */
  int n_peers;        /* in the group that its calls address, which may be the remote one */
  CalorMpiWord peers; /* that group; 0 for the world, which needs none */
  int *world_ranks;   /* of the peers, plus 2; 0 until it is needed */
  uint64_t start_ns;
  CalorMpiSeries collectives;
  CalorMpiTable channels;
} CalorMpiCommunicator;

/* After MPI_Init. Tells the collector the rank. */
void calor_mpi_enter_world(void);
int calor_mpi_own_world_rank(void);

/* The handle must be valid. NULL in a process with no world. */
CalorMpiCommunicator *calor_mpi_communicator(CalorMpiWord handle);
/* For one that the collective `sequence` of its parent has made. `like` is one with the same
 * groups, since a duplicate cannot be asked until it is complete. */
void calor_mpi_communicator_derive(CalorMpiWord handle, CalorMpiWord like,
                                   const CalorMpiCommunicator *parent, uint64_t sequence);
/* For one that is to be freed, or whose handle has been given to another. */
void calor_mpi_communicator_forget(CalorMpiWord handle);

/* Requests outlive the handle. */
CalorMpiCommunicator *calor_mpi_communicator_hold(CalorMpiCommunicator *communicator);
void calor_mpi_communicator_release(CalorMpiCommunicator *communicator);

/* Or CALOR_WIRE_NO_RANK. */
int calor_mpi_world_rank(CalorMpiCommunicator *communicator, int peer);
/* The messages to or from a peer with a tag. NULL when there is no memory. */
CalorMpiSeries *calor_mpi_channel(CalorMpiCommunicator *communicator, bool is_outgoing, int peer,
                                  int tag);
