test_dep = declare_dependency(
  include_directories: [include_directories('.'), hbdao_private_includes],
  dependencies: [hbdao_dep, dependency('gtest_main'), dependency('gmock')],
)

# Gives a test a server of its own.
with_hbase = find_program('../tools/hbase/with')

# For suites with rival writers. They lose no reply, so the gateway repeats nothing. Unless told so,
# hbdao must report a refusal that a busy machine has made slow as outcome_unknown.
no_repeats = environment()
no_repeats.append('HBDAO_TEST_THRIFT_URL', 'gateway_retries=false', separator: '?')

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
