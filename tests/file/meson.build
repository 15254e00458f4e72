file_writer = executable('file_writer', 'writer.cpp', dependencies: test_dep)
file_test = executable(
  'file_test',
  'folder_test.cpp',
  'process_test.cpp',
  cpp_args: '-DHBDAO_FILE_WRITER="@0@"'.format(file_writer.full_path()),
  dependencies: [test_dep, rocksdb_dep],
)
test('file', file_test, depends: file_writer, timeout: 600)
