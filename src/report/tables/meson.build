report_sources += files(
  'row-table.c',
  'sheet.c',
  'table.c',
)
