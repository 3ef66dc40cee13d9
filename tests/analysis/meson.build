made_result_dep = declare_dependency(
  link_with: static_library('made-result', 'made-result.c', dependencies: analysis_dep),
  dependencies: analysis_dep,
)
unit_tests = {
  'comparison': made_result_dep,
  'damage': made_result_dep,
  'queries': made_result_dep,
  'source-blocks': analysis_dep,
  'threads': made_result_dep,
}
