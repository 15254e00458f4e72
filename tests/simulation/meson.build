test(
  'simulation',
  executable(
    'simulation_test',
    'simulation_test.cpp',
    hbdao_generator.process('items.hpp'),
    dependencies: [hbdao_headers_dep, dependency('gtest_main')],
  ),
  timeout: 600,
)
