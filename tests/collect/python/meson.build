unit_tests = {
  'python': [collect_dep],
}
