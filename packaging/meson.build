# How other builds find an installed hbdao: pkg-config files and a CMake package.
prefix = get_option('prefix')
static = get_option('default_library') == 'static'

# Naming a library's target lists what it links, and pkg-config then wants the development files of
# all that. Only the users of a static library need them.
pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'hbdao',
  description: 'Object-mapping DAO framework for Apache HBase',
  libraries: [static ? hbdao_lib : ['-L${libdir}', '-lhbdao'], threads_dep],
  variables: ['hbdao_gen=' + ('${prefix}' / get_option('bindir') / 'hbdao-gen')],
)
if hbdao_cli_dep.found()
  pkgconfig.generate(
    name: 'hbdao-cli',
    description: 'Admin command line for the entities of an hbdao application',
    libraries: static ? hbdao_cli_lib : ['-L${libdir}', '-lhbdao-cli'],
    requires: 'hbdao = ' + meson.project_version(),
  )
endif

cmake_dir = get_option('libdir') / 'cmake/hbdao'
cmake_values = {
  'VERSION': meson.project_version(),
  'CMAKEDIR': prefix / cmake_dir,
  'BINDIR': prefix / get_option('bindir'),
  'INCLUDEDIR': prefix / get_option('includedir'),
  'LIBDIR': prefix / get_option('libdir'),
  'LIBRARY_TYPE': static ? 'STATIC' : 'SHARED',
}
foreach name : ['hbdao-config.cmake', 'hbdao-config-version.cmake']
  configure_file(
    input: 'cmake' / name + '.in',
    output: name,
    configuration: cmake_values,
    format: 'cmake@',
    install_dir: cmake_dir,
  )
endforeach
install_data('cmake/hbdao-generate.cmake', install_dir: cmake_dir)
