agent_sources = files(
  'agent.c',
  'alternate-stack.c',
  'blame.c',
  'call-stack.c',
  'contention.c',
  'environment.c',
  'handler.c',
  'loaded-symbols.c',
  'machine-x86_64.c',
  'mappings.c',
  'next.c',
  'parts.c',
  'program.c',
  'rebinding.c',
  'recent-stacks.c',
  'stack-copy.c',
  'thread-table.c',
  'trace-board.c',
  'trace-events.c',
  'trace-ids.c',
  'trace.c',
  'wrap-exec.c',
  'wrap-exit.c',
  'wrap-fork.c',
  'wrap-loader.c',
  'wrap-notify.c',
  'wrap-shell.c',
  'wrap-signal.c',
  'wrap-thread.c',
)

subdir('check')
subdir('io')
subdir('memory')
subdir('mpi')
subdir('openmp')
subdir('python')
subdir('tasks')
subdir('waits')

# The flags keep the rules of handler.h in every kind of build. Optimization is among them, because
# tail calls keep the agent's frames off the program's stacks.
agent_options = {
  'c_args': [
    '-U_FILE_OFFSET_BITS',
    '-U_FORTIFY_SOURCE',
    '-fno-builtin',
    '-fno-stack-protector',
    '-ftls-model=initial-exec',
  ],
  'dependencies': [wire_dep, dependency('threads'), cc.find_library('dl', required: false)],
  'include_directories': include_directories('.'),
  'gnu_symbol_visibility': 'hidden',
  'override_options': ['b_sanitize=none', 'b_coverage=false', 'b_lto=false', 'optimization=2'],
}
agent_common = static_library('calor-agent-common',
  agent_sources, agent_python_sources, agent_task_sources,
  pic: true,
  kwargs: agent_options,
)

agent_link_args = [
  '-static-libgcc',
  '-Wl,--wrap=_Unwind_Find_FDE',
  '-Wl,-z,now',
  '-Wl,-z,nodelete',
  '-Wl,--no-undefined',
  '-Wl,--version-script=' + meson.current_source_dir() / 'versions.map',
]

# Only the analysis that needs a family of wrappers pays for it.
agent_variants = {
  'calor-agent': [],
  'calor-agent-io': agent_io_sources,
  'calor-agent-memory': agent_memory_sources,
  'calor-agent-waits': agent_wait_sources,
}
foreach name, sources : agent_variants
  shared_module(name, sources,
    link_whole: agent_common,
    link_args: agent_link_args,
    link_depends: 'versions.map',
    install: true,
    install_dir: agent_dir,
    kwargs: agent_options,
  )
endforeach

# For a check of threading errors. Its wrappers find the program's call through their own frames.
shared_module('calor-check', agent_check_sources,
  link_args: ['-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,--no-undefined', agent_link_args[-1]],
  link_depends: 'versions.map',
  install: true,
  install_dir: agent_dir,
  kwargs: agent_options + {
    'c_args': agent_options['c_args'] + ['-fno-optimize-sibling-calls'],
  },
)
