ui_files = [
  'assembly.lang',
  'banner.ui',
  'batch-view.ui',
  'bottom-up-view.ui',
  'caller-callee-view.ui',
  'canvas.css',
  'code-pane.ui',
  'code-search.ui',
  'compare-dialog.ui',
  'configure-page.ui',
  'event-picker.ui',
  'figure-table.ui',
  'filter-bar.ui',
  'flame-view.ui',
  'grid.ui',
  'location-pane.ui',
  'name-dialog.ui',
  'navigator-row.ui',
  'navigator.ui',
  'option-row.ui',
  'output-view.ui',
  'problem-detail.ui',
  'problems-view.ui',
  'problems.css',
  'process-picker.ui',
  'ranks-view.ui',
  'remote-dialog.ui',
  'result-page.ui',
  'result-tab.ui',
  'run-view.ui',
  'script-dialog.ui',
  'shell.css',
  'shortcuts.ui',
  'source-view.ui',
  'stack-pane.ui',
  'summary-view.ui',
  'timeline-view.ui',
  'views.css',
  'welcome-page.ui',
  'window.ui',
]

ui_entries = []
foreach name : ui_files
  ui_entries += '<file>@0@</file>'.format(name)
endforeach

ui_resources = gnome.compile_resources('ui-resources',
  configure_file(
    input: 'calor.gresource.xml.in',
    output: 'calor.gresource.xml',
    configuration: {'FILES': '\n    '.join(ui_entries)},
  ),
  source_dir: ['.', '..' / 'data'],
  c_name: 'calor',
)

# Nothing names a symbol of the resources: they register themselves when linked whole.
ui_dep = declare_dependency(link_whole: static_library('ui', ui_resources, dependencies: gio_dep))
