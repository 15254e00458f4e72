quickstart = executable(
  'quickstart',
  'main.cpp',
  hbdao_generator.process('ticket.hpp'),
  dependencies: hbdao_dep,
)
