unit_tests = {
  'flame-graph': [report_dep],
  'formats': [report_dep],
  'reports': [report_dep],
}
