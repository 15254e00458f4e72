regulations_example = executable(
  'regulations',
  'main.cpp',
  hbdao_generator.process('regulation.hpp'),
  dependencies: hbdao_dep,
)
