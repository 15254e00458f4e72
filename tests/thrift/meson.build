thrift_test = executable(
  'thrift_test',
  'fault_test.cpp',
  'gateway_test.cpp',
  dependencies: [mock_server_dep, gateway_dep],
  cpp_args: '-DHBDAO_JAVA_SETTINGS="@0@"'.format(meson.current_source_dir() / 'JavaSettings.java'),
  override_options: 'optimization=0',
)
test('thrift', thrift_test, args: '--gtest_filter=-Gateways.*', timeout: 120)
test('thrift_gateways', thrift_test, args: '--gtest_filter=Gateways.*', timeout: 600)
