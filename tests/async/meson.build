async_test = executable(
  'async_test',
  'async_test.cpp',
  'docs_test.cpp',
  'event_test.cpp',
  'limit_test.cpp',
  'weak_store_test.cpp',
  hbdao_generator.process('post.hpp'),
  dependencies: test_dep,
  override_options: 'optimization=0',
)
test('async', async_test, args: '--gtest_filter=-*/hbase:*/thrift', timeout: 300)
test('async_remote', async_test, args: '--gtest_filter=*/hbase:*/thrift', env: no_repeats, timeout: 600)

test('monitoring_example', find_program('python3'), args: [files('monitoring_test.py'), monitoring_example])
