# run.py compiles dao_user.cpp again, against the clock, with this target's generated header.
executable(
  'hbdao_bench',
  'dao_user.cpp',
  'main.cpp',
  'order_forms.cpp',
  'record_forms.cpp',
  'shape_forms.cpp',
  hbdao_generator.process('orders.hpp', 'records.hpp', 'shapes.hpp'),
  dependencies: [hbdao_dep, dependency('nlohmann_json')],
)
