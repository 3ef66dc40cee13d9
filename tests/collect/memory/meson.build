# The agent's tables are plain data structures, and are tested outside it.
agent_tables_dep = declare_dependency(
  sources: files(
    '../../../src/agent/machine-x86_64.c',
    '../../../src/agent/memory/block-map.c',
    '../../../src/agent/memory/range-tree.c',
  ),
  include_directories: ['../../../src/agent', '../../../src/agent/memory'],
  dependencies: [wire_dep, gio_dep],
)

unit_tests = {
  'heap-tables': [agent_tables_dep],
  'ledger': [collect_dep],
}
