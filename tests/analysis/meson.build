made_result_dep = declare_dependency(
  link_with: static_library('made-result',
    'generated-result.c', 'made-job.c', 'made-result.c', 'simulation.c',
    dependencies: analysis_dep,
  ),
  dependencies: analysis_dep,
)
executable('generate-result', 'generate-result.c', dependencies: made_result_dep)
executable('simulate-job', 'simulate-job.c', dependencies: made_result_dep)
unit_tests = {
  'bucket-fit': analysis_dep,
  'comparison': made_result_dep,
  'damage': made_result_dep,
  'mpi': made_result_dep,
  'mpi-clocks': made_result_dep,
  'problems': made_result_dep,
  'queries': made_result_dep,
  'resources': made_result_dep,
  'scale': made_result_dep,
  'search': made_result_dep,
  'sorted-times': analysis_dep,
  'source-blocks': analysis_dep,
  'step-curve': analysis_dep,
  'tasks': made_result_dep,
  'threads': made_result_dep,
  'timeline-bins': analysis_dep,
}
