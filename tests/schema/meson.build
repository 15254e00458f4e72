schema_messages = custom_target(
  input: 'sensor.proto',
  output: ['sensor.pb.cc', 'sensor.pb.h'],
  command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--cpp_out=@OUTDIR@', '@INPUT@'],
)
# hbdao-gen must find the messages' header, so it waits for that.
message_dao = custom_target(
  input: 'message_entities.hpp',
  output: 'message_entities.dao.hpp',
  depfile: 'message_entities.dao.d',
  depends: schema_messages,
  command: [hbdao_gen, '@INPUT@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@', '--', '-I@OUTDIR@'],
)

schema_worker = executable(
  'schema_worker',
  'worker.cpp',
  hbdao_generator.process('builds.hpp'),
  dependencies: [hbdao_dep, dependency('nlohmann_json')],
  override_options: 'optimization=0',
)
schema_test = executable(
  'schema_test',
  'codec_test.cpp',
  'docs_test.cpp',
  'evolution_test.cpp',
  'fields_test.cpp',
  'foreign_test.cpp',
  'migration_test.cpp',
  'options_test.cpp',
  schema_messages,
  message_dao,
  hbdao_generator.process(
    'builds.hpp',
    'docs_entities.hpp',
    'field_entities.hpp',
    'legacy_entities.hpp',
    'option_entities.hpp',
  ),
  cpp_args: [
    '-DHBDAO_SCHEMA_WORKER="@0@"'.format(schema_worker.full_path()),
    '-DHBDAO_NEIGHBOUR="@0@"'.format(meson.current_source_dir() / 'Neighbour.java'),
  ],
  dependencies: [test_dep, protobuf_dep, dependency('nlohmann_json')],
  override_options: 'optimization=0',
)
test('schema', schema_test, args: '--gtest_filter=-*/hbase:*/thrift', depends: schema_worker, timeout: 1200)
foreach store : ['hbase', 'thrift']
  test('schema_' + store, schema_test, args: '--gtest_filter=*/' + store, env: no_repeats, depends: schema_worker, timeout: 1200, priority: 1)
endforeach
