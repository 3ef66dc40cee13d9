report_sources += files(
  'format-csv.c',
  'format-json.c',
  'format-number.c',
  'format-text.c',
  'table-export.c',
  'terminal-text.c',
  'text-layout.c',
)
