unit_tests = {
  'bisect': base_dep,
  'nearest-name': base_dep,
}
