logs_example = executable(
  'logs',
  'main.cpp',
  hbdao_generator.process('log_line.hpp'),
  dependencies: hbdao_dep,
)
