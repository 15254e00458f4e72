account_dao = hbdao_generator.process('account.hpp')

writes_test = executable(
  'writes_test',
  'docs_test.cpp',
  'guarded_write_test.cpp',
  'upkeep_test.cpp',
  account_dao,
  hbdao_generator.process('docs_entities.hpp', 'entities.hpp'),
  dependencies: test_dep,
  override_options: 'optimization=0',
)
test('writes_embedded', writes_test, args: '--gtest_filter=-*/hbase:*/thrift', timeout: 300)
foreach store : ['hbase', 'thrift']
  test('writes_' + store, writes_test, args: '--gtest_filter=*/' + store, env: no_repeats, timeout: 600)
endforeach

test(
  'writes_contention',
  executable(
    'contention_test',
    'contention_test.cpp',
    account_dao,
    hbdao_generator.process('indexed_flight.hpp'),
    dependencies: [test_dep, flight_file_dep],
    override_options: 'optimization=0',
  ),
  timeout: 1200,
)

test(
  'writes_processes',
  find_program('python3'),
  args: [
    files('process_test.py'),
    executable(
      'churn',
      'churn_main.cpp',
      account_dao,
      dependencies: test_dep,
      override_options: 'optimization=0',
    ),
    jobs_example,
  ],
  timeout: 1200,
)
