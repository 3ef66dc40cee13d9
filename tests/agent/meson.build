unit_tests = {
  'channel': [wire_dep, gio_dep],
  'clock': [collect_dep],
  'reader': [collect_dep],
}
