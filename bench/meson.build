# The harness compiles dao_user.cpp again, against the clock, with this target's generated header.
executable(
  'hbdao_bench',
  'dao_user.cpp',
  'erase_forms.cpp',
  'main.cpp',
  'mapping_forms.cpp',
  'order_forms.cpp',
  'record_forms.cpp',
  'shape_forms.cpp',
  hbdao_generator.process('mixed.hpp', 'orders.hpp', 'records.hpp', 'shapes.hpp'),
  dependencies: [hbdao_dep, dependency('nlohmann_json')],
)

if '-DHBDAO_WITH_HBASE' in hbdao_private_args and '-DHBDAO_WITH_THRIFT' in hbdao_private_args
  subdir('peers')
endif

if get_option('examples') or get_option('tests')
  executable('flights_load', 'flights_load.cpp', dependencies: [hbdao_dep, flight_file_dep])
endif
