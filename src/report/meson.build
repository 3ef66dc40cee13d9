report_sources = files(
  'drawing/colors.c',
  'drawing/flame-data.c',
  'drawing/flame-graph.c',
  'format-csv.c',
  'format-json.c',
  'format-number.c',
  'format-text.c',
  'group-names.c',
  'listing-sheet.c',
  'report-callstacks.c',
  'report-hotspots.c',
  'report-hw-events.c',
  'report-mpi.c',
  'report-otf2.c',
  'report-source.c',
  'report-summary.c',
  'report-top-down.c',
  'report.c',
  'row-table.c',
  'selection.c',
  'sheet.c',
  'summary-csv.c',
  'summary-json.c',
  'summary-tables.c',
  'summary-text.c',
  'table-export.c',
  'table.c',
  'terminal-text.c',
  'text-layout.c',
)
subdir('export')
subdir('problems')
report_uses = [analysis_dep, declare_dependency(include_directories: ['drawing', 'export', 'problems'])]

otf2_dep = dependency('otf2', version: '>= 3.0', required: get_option('otf2'))
if otf2_dep.found()
  report_sources += files('otf2-archive.c', 'otf2-functions.c')
  otf2_dep = declare_dependency(dependencies: otf2_dep, compile_args: '-DCALOR_HAS_OTF2')
endif

report_dep = declare_dependency(
  link_with: static_library('report', report_sources, c_pch: '../pch/gio-pch.h', dependencies: [report_uses, otf2_dep]),
  include_directories: '.',
  dependencies: report_uses,
)
