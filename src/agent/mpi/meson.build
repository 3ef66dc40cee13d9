agent_sources += files(
  'mpi-collectives.c',
  'mpi-communicator.c',
  'mpi-library.c',
  'mpi-log.c',
  'mpi-messages.c',
  'mpi-requests.c',
  'mpi-table.c',
  'wrap-mpi.c',
)
