report_sources = files(
  'group-names.c',
  'listing-sheet.c',
  'report-callstacks.c',
  'report-folded.c',
  'report-hotspots.c',
  'report-hw-events.c',
  'report-mpi.c',
  'report-source.c',
  'report-top-down.c',
  'report.c',
  'selection.c',
)
report_folders = ['drawing', 'export', 'formats', 'problems', 'summary', 'tables']
foreach folder : report_folders
  subdir(folder)
endforeach
report_uses = [analysis_dep, declare_dependency(include_directories: report_folders)]

otf2_dep = dependency('otf2', version: '>= 3.0', required: get_option('otf2'))
if otf2_dep.found()
  report_sources += files('export/otf2-archive.c', 'export/otf2-functions.c')
  otf2_dep = declare_dependency(dependencies: otf2_dep, compile_args: '-DCALOR_HAS_OTF2')
endif

report_dep = declare_dependency(
  link_with: static_library('report', report_sources, c_pch: '../pch/gio-pch.h', dependencies: [report_uses, otf2_dep]),
  include_directories: '.',
  dependencies: report_uses,
)
