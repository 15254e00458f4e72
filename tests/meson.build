test_dep = declare_dependency(
  include_directories: [include_directories('.'), hbdao_private_includes],
  dependencies: [hbdao_dep, dependency('gtest_main'), dependency('gmock')],
)

# Gives a test a server of its own.
with_hbase = find_program('../tools/hbase/with')

subdir('core')
subdir('embedded')
subdir('file')
subdir('wire')
subdir('rpc')
subdir('thrift')
subdir('contract')
subdir('codegen')
subdir('compile_fail')
subdir('mapping')
subdir('query')
subdir('writes')
subdir('simulation')
subdir('fuzz')
subdir('dao')
subdir('schema')
subdir('async')
subdir('security')
subdir('chaos')
subdir('cli')
subdir('examples')
subdir('structure')
subdir('fixtures')
subdir('acceptance')
