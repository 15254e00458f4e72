llvm_prefix = get_option('llvm_prefix')
if llvm_prefix == ''
  has_22 = import('fs').exists('/usr/lib/llvm-22/include/clang-c/Index.h')
  llvm_prefix = has_22 ? '/usr/lib/llvm-22' : '/usr/lib/llvm-16'
endif
libclang = cpp.find_library(
  'clang',
  dirs: llvm_prefix / 'lib',
  has_headers: 'clang-c/Index.h',
  header_args: '-I' + llvm_prefix / 'include',
  required: get_option('generator'),
)
if not libclang.found()
  # Targets that need generated code are left out.
  hbdao_gen = disabler()
  hbdao_generator = disabler()
  subdir_done()
endif

hbdao_gen_args = ['-isystem' + llvm_prefix / 'include']
foreach name, value : {
  'VERSION': meson.project_version(),
  'CLANG': llvm_prefix / 'bin/clang',
  'BUILD_BINDIR': meson.current_build_dir(),
  'SOURCE_INCLUDEDIR': meson.project_source_root() / 'include',
  'BINDIR': get_option('prefix') / get_option('bindir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
}
  hbdao_gen_args += '-DHBDAO_@0@="@1@"'.format(name, value)
endforeach

hbdao_gen = executable(
  'hbdao-gen',
  'clang.cpp',
  'emit.cpp',
  'files.cpp',
  'main.cpp',
  'parse.cpp',
  'shape.cpp',
  'survey.cpp',
  cpp_args: hbdao_gen_args,
  dependencies: libclang,
  install: true,
  install_rpath: llvm_prefix / 'lib',
)
meson.override_find_program('hbdao-gen', hbdao_gen)

# process('x.hpp') gives x.dao.hpp. Compiler flags go in extra_args, after '--'.
hbdao_generator = generator(
  hbdao_gen,
  arguments: ['@INPUT@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@', '@EXTRA_ARGS@'],
  output: '@BASENAME@.dao.hpp',
  depfile: '@BASENAME@.dao.d',
)
