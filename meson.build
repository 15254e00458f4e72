project(
  'hbdao',
  'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: ['cpp_std=none', 'warning_level=3', 'buildtype=release'],
)

cpp = meson.get_compiler('cpp')
# C++23. Debian's Meson has no cpp_std for it, and warns of -std. The public headers stay C++20.
add_project_arguments('--std=c++2b', language: 'cpp')
boost_dep = dependency('boost', version: '>=1.81', include_type: 'system')
threads_dep = dependency('threads')

# All that a user of <hbdao/memory.hpp> needs.
hbdao_headers_dep = declare_dependency(
  include_directories: 'include',
  dependencies: [boost_dep, threads_dep],
)
install_subdir('include/hbdao', install_dir: get_option('includedir'))

subdir('src')
subdir('codegen')
subdir('packaging')
if get_option('examples') or get_option('tests')
  subdir('examples')
endif
if get_option('tests')
  subdir('tests')
endif
if get_option('bench')
  subdir('bench')
endif
