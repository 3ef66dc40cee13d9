agent_sources = files(
  'agent.c',
  'alternate-stack.c',
  'environment.c',
  'handler.c',
  'machine-x86_64.c',
  'mappings.c',
  'next.c',
  'program.c',
  'stack-copy.c',
  'thread-table.c',
  'wrap-exec.c',
  'wrap-exit.c',
  'wrap-fork.c',
  'wrap-loader.c',
  'wrap-notify.c',
  'wrap-shell.c',
  'wrap-signal.c',
  'wrap-thread.c',
)

# The flags keep the rules of handler.h in every kind of build. Optimization is among them, because
# tail calls keep the agent's frames off the program's stacks.
agent_library = shared_module('calor-agent', agent_sources,
  c_args: [
    '-U_FILE_OFFSET_BITS',
    '-U_FORTIFY_SOURCE',
    '-fno-builtin',
    '-fno-stack-protector',
    '-ftls-model=initial-exec',
  ],
  link_args: ['-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,--no-undefined'],
  dependencies: [wire_dep, dependency('threads'), cc.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden',
  override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lto=false', 'optimization=2'],
  install: true,
  install_dir: agent_dir,
)
