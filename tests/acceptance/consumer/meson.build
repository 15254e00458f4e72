project('notes', 'cpp', default_options: ['cpp_std=c++20'])

hbdao_dep = dependency('hbdao', version: '>=0.1')
hbdao_generator = generator(
  find_program(hbdao_dep.get_variable('hbdao_gen')),
  arguments: ['@INPUT@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@', '--', '@EXTRA_ARGS@'],
  output: '@BASENAME@.dao.hpp',
  depfile: '@BASENAME@.dao.d',
)

flags = ['-I' + meson.current_source_dir() / 'include', '-DWITH_COLOUR']
note_dao = hbdao_generator.process('note.hpp', extra_args: flags)
executable('notes', 'main.cpp', note_dao, cpp_args: flags, dependencies: hbdao_dep)
