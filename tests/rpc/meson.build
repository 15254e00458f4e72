mock_server_dep = declare_dependency(
  link_with: static_library('mock_server', 'mock_server.cpp', dependencies: [test_dep, wire_dep]),
  dependencies: [test_dep, wire_dep],
)

rpc_test = executable(
  'rpc_test',
  'codec_test.cpp',
  'fault_test.cpp',
  'hbase_test.cpp',
  'io_loop_test.cpp',
  'multiplexer_test.cpp',
  'old_server_test.cpp',
  'scale_test.cpp',
  'site_file_test.cpp',
  dependencies: mock_server_dep,
  override_options: 'optimization=0',
)
test('rpc', rpc_test, args: '--gtest_filter=-RpcOn*', timeout: 120)
test('rpc_hbase', rpc_test, args: '--gtest_filter=RpcOnHBase.*', timeout: 600)
test(
  'rpc_old_server',
  with_hbase,
  args: ['--version', '2.2.6', '--', rpc_test, '--gtest_filter=RpcOnOldServer.*'],
  timeout: 600,
)
