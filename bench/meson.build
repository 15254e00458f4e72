# run.py compiles dao_user.cpp again, against the clock, with this target's generated header.
executable(
  'hbdao_bench',
  'dao_user.cpp',
  'forms.cpp',
  'main.cpp',
  hbdao_generator.process('records.hpp'),
  dependencies: hbdao_dep,
)
