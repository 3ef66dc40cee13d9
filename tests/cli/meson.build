unit_tests = {
  'grammar': [cli_dep],
}
