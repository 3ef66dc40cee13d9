unit_tests = {
  'formats': [report_dep],
  'nearest-name': [report_dep],
  'reports': [report_dep],
}
