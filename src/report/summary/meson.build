report_sources += files(
  'html-source.c',
  'html-summary.c',
  'report-summary.c',
  'summary-csv.c',
  'summary-histograms.c',
  'summary-json.c',
  'summary-metrics.c',
  'summary-tables.c',
  'summary-text.c',
)
