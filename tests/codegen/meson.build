test(
  'generator',
  find_program('python3'),
  args: files('generator_test.py'),
  depends: hbdao_gen,
  env: {
    'HBDAO_GEN': hbdao_gen.full_path(),
    'HBDAO_CLANG': llvm_prefix / 'bin/clang++',
    'HBDAO_BINDIR': get_option('prefix') / get_option('bindir'),
    'HBDAO_INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  },
  timeout: 300,
)

wide_members = ''
foreach number : range(300)
  wide_members += '  int m@0@ = @0@;\n'.format(number)
endforeach
wide_header = configure_file(
  input: 'wide.hpp.in',
  output: 'wide.hpp',
  configuration: {'MEMBERS': wide_members},
)

test(
  'generated_code',
  executable(
    'generated_code_test',
    'generated_code_test.cpp',
    hbdao_generator.process('golden/control.hpp', 'golden/members.hpp', 'golden/scopes.hpp'),
    hbdao_generator.process(wide_header),
    cpp_args: ['-Wshadow', '-Wconversion'],
    include_directories: 'golden',
    dependencies: [hbdao_headers_dep, dependency('gtest_main')],
  ),
)
