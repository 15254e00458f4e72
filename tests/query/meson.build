query_test = executable(
  'query_test',
  'codec_property_test.cpp',
  'cost_test.cpp',
  'docs_test.cpp',
  'explain_test.cpp',
  'key_bytes_test.cpp',
  'layout_test.cpp',
  'long_read_test.cpp',
  'misuse_test.cpp',
  'property_test.cpp',
  hbdao_generator.process('java_sample.hpp', 'layouts.hpp', 'manual.hpp', 'reading.hpp', 'sample.hpp'),
  link_with: static_library(
    'query_support',
    'oracle.cpp',
    'subject.cpp',
    'tables.cpp',
    dependencies: test_dep,
  ),
  dependencies: test_dep,
  # So many entities take longer to optimize than to test.
  override_options: 'optimization=0',
)
test('query_embedded', query_test, args: '--gtest_filter=-*/hbase:*/thrift', timeout: 1200)
foreach store : ['hbase', 'thrift']
  test('query_' + store, query_test, args: '--gtest_filter=*/' + store, timeout: 1200)
endforeach

test(
  'query_flights',
  executable(
    'query_flights_test',
    'flights_test.cpp',
    dependencies: [test_dep, flight_file_dep, dependency('sqlite3')],
  ),
  timeout: 1200,
)
