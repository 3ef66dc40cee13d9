report_sources += files(
  'html-source.c',
  'html-summary.c',
  'report-summary.c',
  'summary-csv.c',
  'summary-json.c',
  'summary-tables.c',
  'summary-text.c',
)
