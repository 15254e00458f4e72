cli_deps = [
  dependency('CLI11', required: get_option('cli'), include_type: 'system'),
  dependency('fmt', required: get_option('cli'), include_type: 'system'),
  dependency('nlohmann_json', required: get_option('cli'), include_type: 'system'),
  cpp.find_library('csv', has_headers: 'csv.h', required: get_option('cli')),
]
foreach dep : cli_deps
  if not dep.found()
    # Targets that need it are left out.
    hbdao_cli_dep = disabler()
    subdir_done()
  endif
endforeach

# The loader may not search the folder that the libraries go to.
hbdao_rpath = get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir')

hbdao_cli_lib = library(
  'hbdao-cli',
  'advise.cpp',
  'app.cpp',
  'attribute.cpp',
  'batch.cpp',
  'cells.cpp',
  'console.cpp',
  'csv_records.cpp',
  'doctor.cpp',
  'entity.cpp',
  'entity_reader.cpp',
  'guess.cpp',
  'heat_map.cpp',
  'import.cpp',
  'input.cpp',
  'journal.cpp',
  'json_cell.cpp',
  'json_object.cpp',
  'json_records.cpp',
  'numbering.cpp',
  'reflect.cpp',
  'regions.cpp',
  'row_writer.cpp',
  'rows.cpp',
  'serial_source.cpp',
  'session.cpp',
  'spelling.cpp',
  'spill_map.cpp',
  'text.cpp',
  'upkeep.cpp',
  'where.cpp',
  cpp_args: '-DHBDAO_VERSION="@0@"'.format(meson.project_version()),
  link_args: hbdao_link_args,
  include_directories: hbdao_private_includes,
  dependencies: [hbdao_dep, cli_deps],
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)
hbdao_cli_dep = declare_dependency(link_with: hbdao_cli_lib, dependencies: hbdao_dep)
meson.override_dependency('hbdao-cli', hbdao_cli_dep)

hbdao_tool = executable(
  'hbdao',
  'main.cpp',
  dependencies: hbdao_cli_dep,
  install: true,
  install_rpath: hbdao_rpath,
)
