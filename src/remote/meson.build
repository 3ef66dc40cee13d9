remote_sources = files(
  'address.c',
  'batch-job.c',
  'batch-record.c',
  'batch-script.c',
  'bundle.c',
  'connection.c',
  'deploy.c',
  'event-listing.c',
  'failure.c',
  'fetch.c',
  'mirror.c',
  'relay.c',
  'remote-run.c',
  'sandbox.c',
  'shell.c',
)
remote_uses = [result_dep]

# The run path of calor names this folder, from its own. A copy that travels has its libraries there.
runtime_from_bindir = '../lib/calor/runtime'

remote_dep = declare_dependency(
  link_with: static_library('remote', remote_sources,
    c_args: '-DCALOR_RUNTIME_FOLDER="@0@"'.format(runtime_from_bindir),
    dependencies: [remote_uses, wire_dep],
  ),
  include_directories: '.',
  dependencies: remote_uses,
)
