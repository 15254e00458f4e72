embedded_test = executable(
  'embedded_test',
  'expiry_test.cpp',
  'model_test.cpp',
  'packed_row_test.cpp',
  'stamping_test.cpp',
  dependencies: test_dep,
)
test('embedded', embedded_test, timeout: 300)
