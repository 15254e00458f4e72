test(
  'examples',
  find_program('python3'),
  args: [
    files('examples_test.py'),
    hbdao_tool,
    quickstart,
    regulations_example,
    microblog_example,
    jobs_example,
    logs_example,
    orders_example,
  ],
  timeout: 300,
)

test(
  'manual',
  executable(
    'manual_test',
    'manual_test.cpp',
    hbdao_generator.process('bank.hpp'),
    dependencies: test_dep,
    override_options: 'optimization=0',
  ),
)
