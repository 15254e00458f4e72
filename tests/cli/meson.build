cli_entities = hbdao_generator.process('entities.hpp')
cli_tool = executable(
  'cli_tool',
  'tool.cpp',
  cli_entities,
  dependencies: hbdao_cli_dep,
  override_options: 'optimization=0',
)

test(
  'cli_parts',
  executable(
    'cli_parts_test',
    'parts_test.cpp',
    cli_entities,
    dependencies: [test_dep, hbdao_cli_dep, cli_deps],
    override_options: 'optimization=0',
  ),
)

# Builds the struct that `reflect` prints, as a user would.
cli_compile = cpp.cmd_array() + ['-std=c++20', '-Wall', '-Wextra', '-Werror', 'old.cpp']
cli_compile += '-I' + meson.project_source_root() / 'include'
foreach folder : ['src', 'src/cli']
  cli_compile += '-Wl,-rpath,' + meson.project_build_root() / folder
endforeach
cli_compile += hbdao_cli_lib.full_path()
if get_option('b_sanitize') != 'none'
  cli_compile += '-fsanitize=' + get_option('b_sanitize')
endif

foreach name : ['files', 'import', 'restore', 'commands', 'hbase']
  test(
    'cli_' + name,
    find_program('python3'),
    args: ['-B', files(name + '_test.py')],
    env: {
      'HBDAO_TEST_TOOL': cli_tool.full_path(),
      'HBDAO_TEST_STOCK': hbdao_tool.full_path(),
      'HBDAO_TEST_FLIGHTS_ADMIN': flights_admin.full_path(),
      'HBDAO_TEST_GENERATOR': hbdao_gen.full_path(),
      'HBDAO_TEST_COMPILE': '\n'.join(cli_compile),
      'HBDAO_TEST_SANITIZER': get_option('b_sanitize'),
    },
    depends: [cli_tool, hbdao_tool, flights_admin, hbdao_gen],
    timeout: 900,
    priority: name == 'hbase' ? 1 : 0,
  )
endforeach
