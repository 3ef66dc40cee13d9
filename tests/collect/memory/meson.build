unit_tests = {}
