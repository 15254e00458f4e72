test('embedded', executable('embedded_test', 'stamping_test.cpp', dependencies: test_dep))
