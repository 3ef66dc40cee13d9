unit_tests += {
  'disassembler': [binary_dep],
  'kernel-symbols': [binary_dep],
  'loop-nest': [binary_dep],
  'range-map': [binary_dep],
  'symbol-name': [binary_dep],
}
