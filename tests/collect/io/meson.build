unit_tests = {
  'io-tracer': [collect_dep],
}
