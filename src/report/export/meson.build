report_sources += files(
  'export-text.c',
  'flame-svg.c',
  'html-page.c',
  'html-table.c',
  'markup.c',
  'report-gprof.c',
  'report-otf2.c',
  'report-pprof.c',
  'report-trace-events.c',
  'trace-writer.c',
)
report_sources += import('gnome').compile_resources('export-assets', 'assets.gresource.xml',
  c_name: 'calor_export',
)
