# Each store's folder adds to these when its feature is on.
hbdao_sources = files('open.cpp', 'open_store.cpp', 'security_options.cpp', 'url.cpp')
hbdao_private_deps = []
hbdao_private_args = []

subdir('file')
subdir('wire')
subdir('rpc')
subdir('thrift')

hbdao_private_includes = include_directories('.')
# Else a program built without optimization would lend a library its slow inline functions.
hbdao_link_args = cpp.get_supported_link_arguments('-Wl,-Bsymbolic-functions')
hbdao_lib = library(
  'hbdao',
  hbdao_sources,
  cpp_args: hbdao_private_args,
  link_args: hbdao_link_args,
  include_directories: hbdao_private_includes,
  dependencies: [hbdao_headers_dep, hbdao_private_deps],
  version: meson.project_version(),
  install: true,
)
hbdao_dep = declare_dependency(
  link_with: hbdao_lib,
  dependencies: hbdao_headers_dep,
  # As in hbdao.pc, so that one find_program serves a subproject and an installation.
  variables: {'hbdao_gen': 'hbdao-gen'},
)
meson.override_dependency('hbdao', hbdao_dep)

subdir('cli')
