/* What else may be in a process whose MPI is traced. A macro chooses which. */
#include "truth.h"

#include <dlfcn.h>
#include <stddef.h>

#if defined TOOL
#include <mpi.h>

/* Another profiler, which finds the library in both of the usual ways. */
int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int peer, int tag,
              MPI_Comm communicator, MPI_Request *request)
{
  static _Atomic int n_calls;
  if (++n_calls % 1000 == 0)
    truth("tool", 1000);
  return PMPI_Isend(buffer, count, type, peer, tag, communicator, request);
}

int MPI_Finalize(void)
{
  int (*next)(void) = (int (*)(void))dlsym(RTLD_NEXT, "MPI_Finalize");
  truth("tool", 1);
  return next();
}

#elif defined STRANGER

/* A library with an ABI of its own. */
int PMPI_Init(int *argc, char ***argv)
{
  truth("stranger", 1);
  return 0;
}

int MPI_Init(int *argc, char ***argv) __attribute__((weak, alias("PMPI_Init")));

#else

/* A program that uses MPI if there is one. */
extern int MPI_Init(int *argc, char ***argv) __attribute__((weak));

int main(void)
{
  truth("found", (MPI_Init != NULL) + (dlsym(RTLD_DEFAULT, "PMPI_Send") != NULL));
  return MPI_Init ? MPI_Init(NULL, NULL) : 0;
}

#endif
