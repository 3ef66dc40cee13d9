unit_tests = {
  'elf-file': [unwind_dep],
  'rules': [unwind_dep],
  'unwinder': [unwind_dep],
}
