contract_test = executable(
  'contract_test',
  'alter_test.cpp',
  'contract.cpp',
  'filter_test.cpp',
  'guard_test.cpp',
  'row_test.cpp',
  'scan_test.cpp',
  'table_test.cpp',
  'time_test.cpp',
  'version_test.cpp',
  dependencies: test_dep,
  override_options: 'optimization=0',
)
foreach store : ['memory', 'memory_like_hbase', 'file', 'hbase', 'thrift', 'thrift_framed']
  test('contract_' + store, contract_test, args: '--gtest_filter=*/' + store, timeout: 600)
endforeach
