unit_tests = {
  'counter-plan': [collect_dep],
  'counter-record': [collect_dep],
}
