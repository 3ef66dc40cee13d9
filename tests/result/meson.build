unit_tests = {
  'chunk-queue': result_dep,
  'result-dir': result_dep,
  'stream': result_dep,
}

# For tests/programs/test_threading.py.
executable('list-waits', 'list-waits.c', dependencies: result_dep)
# For tests/programs/test_mpi_tracing.py.
executable('list-mpi', 'list-mpi.c', dependencies: result_dep)
