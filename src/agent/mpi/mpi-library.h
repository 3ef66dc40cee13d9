/* The process's MPI library and its ABI.
 *
 * The agent exports no MPI symbol, so a program without MPI finds none. When a library of a known
 * ABI is loaded, its own symbols are made to lead to the wrappers. Another PMPI tool thus keeps its
 * place, and the wrappers come between it and the library. */
#pragma once

#include "wire-mpi-functions.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every argument of an MPI function is passed as one of these. Of an int, half is undefined. */
typedef uintptr_t CalorMpiWord;

enum {
  CALOR_MPI_MAX_ARGUMENTS = 13,
  CALOR_MPI_MAX_STATUS_SIZE = 24,
};

/* clang-format off */
#define CALOR_MPI_PARAMETERS \
  CalorMpiWord a, CalorMpiWord b, CalorMpiWord c, CalorMpiWord d, CalorMpiWord e, CalorMpiWord f, \
  CalorMpiWord g, CalorMpiWord h, CalorMpiWord i, CalorMpiWord j, CalorMpiWord k, CalorMpiWord l, \
  CalorMpiWord m

/* What the agent asks of the library. None of them communicates. */
#define CALOR_MPI_QUERIES(X) \
  X(Cartdim_get) X(Comm_get_parent) X(Comm_group) X(Comm_rank) X(Comm_remote_group) \
  X(Comm_size) X(Comm_test_inter) X(Dist_graph_neighbors_count) X(Error_class) \
  X(Get_elements_x) X(Graph_neighbors_count) X(Group_free) X(Group_size) \
  X(Group_translate_ranks) X(Test_cancelled) X(Topo_test) X(Type_size_x)
/* clang-format on */

/* A function takes no notice of arguments beyond its own. */
typedef int CalorMpiFunc(CALOR_MPI_PARAMETERS);
typedef int CalorMpiQueryFunc(CalorMpiWord, CalorMpiWord, CalorMpiWord, CalorMpiWord, CalorMpiWord);

typedef struct {
  size_t handle_size, status_size;
  size_t source_offset, tag_offset; /* in a status */
  CalorMpiWord ignored_status, in_place;
  int any_source, any_tag, no_process, own_root;
  int cartesian, graph, truncation_error;
  CalorMpiWord world, no_communicator, byte;
} CalorMpiAbi;

typedef struct {
  CalorMpiAbi abi;
  uintptr_t runtime_start, runtime_end;
  CalorMpiFunc *functions[CALOR_N_MPI_FUNCTIONS];
#define CALOR_MPI_QUERY_FIELD(name) CalorMpiQueryFunc *name;
  CALOR_MPI_QUERIES(CALOR_MPI_QUERY_FIELD)
} CalorMpiLibrary;

extern CalorMpiLibrary calor_mpi __attribute__((visibility("hidden")));
extern CalorMpiFunc *const calor_mpi_wrappers[CALOR_N_MPI_FUNCTIONS];

/* For when objects have been loaded and relocated, before their constructors run. */
void calor_mpi_find_library(void);

#define CALOR_MPI_ASK(name, ...) CALOR_MPI_ASK_PADDED(name, __VA_ARGS__, 0, 0, 0, 0, 0)
#define CALOR_MPI_ASK_PADDED(name, a, b, c, d, e, ...)                                             \
  calor_mpi.name((CalorMpiWord)(a), (CalorMpiWord)(b), (CalorMpiWord)(c), (CalorMpiWord)(d),       \
                 (CalorMpiWord)(e))

static inline CalorMpiWord calor_mpi_handle(CalorMpiWord argument)
{
  return calor_mpi.abi.handle_size == sizeof(uint32_t) ? (uint32_t)argument : argument;
}

static inline CalorMpiWord calor_mpi_handle_at(const void *handles, size_t index)
{
  return calor_mpi.abi.handle_size == sizeof(uint32_t) ? ((const uint32_t *)handles)[index]
                                                       : ((const CalorMpiWord *)handles)[index];
}

/* The type may be invalid where the count is 0. */
static inline uint64_t calor_mpi_bytes(int64_t count, CalorMpiWord type)
{
  int64_t size = 0;
  if (count > 0)
    CALOR_MPI_ASK(Type_size_x, type, &size);
  return size > 0 ? (uint64_t)count * size : 0;
}
