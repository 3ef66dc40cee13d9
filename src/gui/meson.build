gui_sources = files(
  'app/install-paths.c',
  'app/settings.c',
  'common/banner.c',
  'common/job.c',
  'common/palette.c',
  'common/session.c',
)
gui_uses = [
  analysis_dep,
  dependency('gtk4', version: '>= 4.8'),
  dependency('gtksourceview-5', version: '>= 5.6'),
  dependency('libadwaita-1', version: '>= 1.2'),
  report_dep,
  declare_dependency(
    compile_args: [
      '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
      '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
      '-DCALOR_APP_ID="@0@"'.format(app_id),
      '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
      '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    ],
    include_directories: [
      'app',
      'common',
      'flame',
      'result',
      'source',
      'timeline',
    ],
  ),
]

gui_dep = declare_dependency(
  link_with: static_library('gui', gui_sources, dependencies: gui_uses),
  dependencies: [gui_uses, ui_dep],
)
