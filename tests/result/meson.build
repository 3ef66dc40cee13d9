unit_tests = {
  'result-dir': result_dep,
  'stream': result_dep,
}
