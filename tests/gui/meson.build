unit_tests = {
  'code-sheet': [gui_dep],
  'flame-graph': [gui_dep],
  'grid-rows': [gui_dep, made_result_dep],
  'history': [gui_dep],
  'output-log': [gui_dep],
  'path-rule': [gui_dep],
  'project-file': [gui_dep],
  'ruler': [gui_dep],
  'run-command': [gui_dep],
  'shell-words': [gui_dep],
  'viewport': [gui_dep],
  'worker': [gui_dep],
}
