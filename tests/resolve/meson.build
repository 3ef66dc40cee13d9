specimen = shared_library('specimen', 'specimen.c',
  c_args: ['-O2', '-g', '-fno-sanitize=all'],
  link_args: '-Wl,--build-id',
)

unit_tests = {
  'resolver': [resolve_dep, declare_dependency(link_with: specimen)],
}

# For tests/programs/test_symbols.py.
executable('resolve-addresses', 'resolve-addresses.c', dependencies: resolve_dep)
