test(
  'docs',
  find_program('python3'),
  args: [files('check_docs.py'), meson.project_source_root(), meson.project_build_root()],
)

dao_worker = executable(
  'dao_worker',
  'worker.cpp',
  hbdao_generator.process('entities.hpp'),
  dependencies: hbdao_dep,
  override_options: 'optimization=0',
)
dao_test = executable(
  'dao_test',
  'call_test.cpp',
  'docs_test.cpp',
  'ensure_test.cpp',
  'format_test.cpp',
  'process_test.cpp',
  'serial_test.cpp',
  hbdao_generator.process('docs_entities.hpp', 'entities.hpp', 'format_entities.hpp', 'versions.hpp'),
  cpp_args: '-DHBDAO_DAO_WORKER="@0@"'.format(dao_worker.full_path()),
  dependencies: test_dep,
  override_options: 'optimization=0',
)
test('dao', dao_test, args: '--gtest_filter=-Stores/*', depends: dao_worker, timeout: 1200)
foreach store : ['memory', 'coarse', 'file', 'hbase', 'thrift']
  test('dao_' + store, dao_test, args: '--gtest_filter=*/' + store, env: no_repeats, timeout: 1200)
endforeach
