rpc_test = executable(
  'rpc_test',
  'codec_test.cpp',
  'fault_test.cpp',
  'hbase_test.cpp',
  'mock_server.cpp',
  'multiplexer_test.cpp',
  dependencies: [test_dep, wire_dep],
)
test('rpc', rpc_test, args: '--gtest_filter=-RpcOnHBase.*', timeout: 120)
test('rpc_hbase', rpc_test, args: '--gtest_filter=RpcOnHBase.*', timeout: 600)
