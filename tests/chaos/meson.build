chaos_load = executable(
  'chaos_load',
  'load.cpp',
  hbdao_generator.process('entities.hpp'),
  dependencies: test_dep,
  override_options: 'optimization=0',
)
# A cluster of ten JVMs needs the machine to itself, so it goes first.
test(
  'chaos',
  find_program('python3'),
  args: [files('run.py'), chaos_load, '--seconds=45', '--kills=2'],
  is_parallel: false,
  priority: 2,
  timeout: 1200,
)
