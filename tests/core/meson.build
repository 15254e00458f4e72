test('core', executable('core_test', 'core_test.cpp', dependencies: test_dep))
