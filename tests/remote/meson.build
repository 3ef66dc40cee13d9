unit_tests = {
  'texts': remote_dep,
}

# For tests/programs/test_batch.py.
executable('drive-batch', 'drive-batch.c', dependencies: remote_dep)
