agent_dir = get_option('libdir') / 'calor'

# calor finds its agent relative to its own file, so that a prefix can be moved.
agent_from_bindir = run_command('realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'), get_option('prefix') / agent_dir,
  check: true,
).stdout().strip()

agent_location = configuration_data()
agent_location.set_quoted('CALOR_AGENT_BUILT_FOLDER', '../agent')
agent_location.set_quoted('CALOR_AGENT_STEM', 'libcalor-agent')
agent_location.set_quoted('CALOR_AGENT_INSTALLED_FOLDER', agent_from_bindir)
configure_file(output: 'agent-location.h', configuration: agent_location)

wire_dep = declare_dependency(include_directories: '.')
