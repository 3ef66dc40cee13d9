unit_tests = {
  'address-space': [collect_dep],
  'check-reports': [collect_dep],
  'batches': [collect_dep],
  'control': [collect_dep],
  'cpu-ledger': [collect_dep],
  'host': [collect_dep],
  'jit-map': [collect_dep],
  'off-cpu-ledger': [collect_dep],
  'pace': [collect_dep],
  'perf-data': [collect_dep],
  'perf-ring': [collect_dep],
  'perf-tasks': [collect_dep],
  'proc-fs': [collect_dep],
  'recorder': [collect_dep],
  'tracer': [collect_dep],
}

# For benchmarks/capacity.py.
executable('replay-samples', 'replay-samples.c', dependencies: collect_dep)
