libcsv = cpp.find_library('csv', has_headers: 'csv.h', required: get_option('tests'))
if not libcsv.found()
  subdir_done()
endif

flight_file_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library(
    'flight_file',
    'csv_reader.cpp',
    'flight_file.cpp',
    dependencies: [hbdao_headers_dep, libcsv],
  ),
  sources: hbdao_generator.process('flight.hpp'),
)
flights_example = executable('flights', 'main.cpp', dependencies: [hbdao_dep, flight_file_dep])
flights_admin = executable(
  'flights-admin',
  'admin.cpp',
  hbdao_generator.process('flight.hpp'),
  include_directories: '.',
  dependencies: hbdao_cli_dep,
)
