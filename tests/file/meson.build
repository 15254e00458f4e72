file_writer = executable('file_writer', 'writer.cpp', dependencies: test_dep)
file_test = executable(
  'file_test',
  'folder_test.cpp',
  'process_test.cpp',
  cpp_args: '-DHBDAO_FILE_WRITER="@0@"'.format(file_writer.full_path()),
  dependencies: [test_dep, rocksdb_dep],
)
test('file', file_test, depends: file_writer, timeout: 600)

# A program of its own, since it replaces fdatasync.
power_loss_test = executable(
  'power_loss_test',
  'power_loss_test.cpp',
  hbdao_generator.process('meter.hpp'),
  dependencies: test_dep,
  export_dynamic: true,
  override_options: 'optimization=0',
)
test('power_loss', power_loss_test)
