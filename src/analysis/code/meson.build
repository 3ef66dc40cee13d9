analysis_sources += files(
  'code-map.c',
  'entry-point.c',
  'listing-source.c',
  'listing.c',
  'loop-place.c',
  'master-lines.c',
  'source-blocks.c',
  'spin-loops.c',
  'user-site.c',
)
