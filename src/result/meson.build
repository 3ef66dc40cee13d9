result_sources = files(
  'analysis-type.c',
  'chunk-file.c',
  'intern-table.c',
  'job-dir.c',
  'job.c',
  'manifest.c',
  'process-list.c',
  'mpi-events.c',
  'rank.c',
  'record.c',
  'result-dir.c',
  'source-store.c',
  'stream-merger.c',
  'stream-reader.c',
  'stream-types.c',
  'stream-writer.c',
  'symbol-table.c',
  'symbol-writer.c',
  'thread-events.c',
)
result_uses = [gio_dep, json_dep, m_dep, zstd_dep]

result_dep = declare_dependency(
  link_with: static_library('result', result_sources, dependencies: result_uses),
  include_directories: '.',
  dependencies: result_uses,
)
