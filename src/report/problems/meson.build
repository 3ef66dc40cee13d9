report_sources += files(
  'problems-html.c',
  'problems-text.c',
  'report-problems.c',
)
