gui_sources += files(
  'location-pane.c',
  'problem-detail.c',
  'problem-job.c',
  'problem-rows.c',
  'problems-view.c',
)
