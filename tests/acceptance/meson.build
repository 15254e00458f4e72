python = find_program('python3')

test(
  'flights',
  executable(
    'flights_test',
    'flights_test.cpp',
    cpp_args: '-DFLIGHTS_IN_JAVA="@0@"'.format(meson.current_source_dir() / 'FlightsInJava.java'),
    dependencies: [test_dep, flight_file_dep],
  ),
  timeout: 1200,
  priority: 1,
)

test('flights_example', python, args: [files('example_test.py'), flights_example], timeout: 300)

test(
  'install',
  python,
  args: [
    files('install_test.py'),
    '--build=' + meson.project_build_root(),
    '--prefix=' + get_option('prefix'),
    '--libdir=' + get_option('libdir'),
    '--sanitize=' + get_option('b_sanitize'),
    '--compiler=' + ' '.join(cpp.cmd_array()),
  ],
  depends: [hbdao_lib, hbdao_tool, hbdao_gen],
  timeout: 1200,
  priority: 1,
)

# The test above builds these against the installed files. This puts them before the linter.
static_library(
  'consumer',
  'consumer/admin.cpp',
  'consumer/header_only.cpp',
  'consumer/main.cpp',
  hbdao_generator.process(
    'consumer/note.hpp',
    extra_args: ['--', '-I' + meson.current_source_dir() / 'consumer/include'],
  ),
  include_directories: ['consumer', 'consumer/include'],
  dependencies: hbdao_headers_dep,
  build_by_default: false,
)
