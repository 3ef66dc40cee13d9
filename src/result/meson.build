result_sources = files(
  'analysis-type.c',
  'chunk-file.c',
  'intern-table.c',
  'job-dir.c',
  'job.c',
  'libarchive.c',
  'manifest.c',
  'mpi-events.c',
  'process-list.c',
  'rank.c',
  'record.c',
  'result-archive.c',
  'result-cache.c',
  'result-dir.c',
  'source-store.c',
  'stream-merger.c',
  'stream-reader.c',
  'stream-types.c',
  'stream-writer.c',
  'symbol-table.c',
  'symbol-writer.c',
  'tar.c',
  'thread-events.c',
)
result_uses = [
  dependency('dl'),
  dependency('libarchive').partial_dependency(compile_args: true),
  gio_dep,
  json_dep,
  m_dep,
  zstd_dep,
]

result_dep = declare_dependency(
  link_with: static_library('result', result_sources, dependencies: result_uses),
  include_directories: '.',
  dependencies: result_uses,
)
