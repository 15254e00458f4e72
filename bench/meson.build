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

if get_option('examples') or get_option('tests')
  executable('flights_load', 'flights_load.cpp', dependencies: [hbdao_dep, flight_file_dep])
endif
