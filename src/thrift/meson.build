thrift_dep = dependency('thrift', required: get_option('thrift'), include_type: 'system')
thrift_compiler = find_program('thrift', required: get_option('thrift'), native: true)
if not (with_wire and thrift_dep.found() and thrift_compiler.found())
  subdir_done()
endif

gateway_code = custom_target(
  'hbdao_gateway',
  input: 'hbdao_gateway.thrift',
  output: ['hbdao_gateway_types.h', 'THBaseService.h', 'hbdao_gateway_types.cpp', 'THBaseService.cpp'],
  command: [
    thrift_compiler,
    '--gen', 'cpp:moveable_types,no_skeleton,no_default_operators',
    '-out', '@OUTDIR@',
    '@INPUT@',
  ],
)
gateway_dep = declare_dependency(
  sources: [gateway_code[0], gateway_code[1]],
  dependencies: thrift_dep,
)

hbdao_sources += [gateway_code[2], gateway_code[3]]
hbdao_sources += files(
  'admin.cpp',
  'connection.cpp',
  'descriptors.cpp',
  'exchange.cpp',
  'failure.cpp',
  'gateways.cpp',
  'messages.cpp',
  'pool.cpp',
  'rows.cpp',
  'scanner.cpp',
  'settings.cpp',
  'store.cpp',
)
hbdao_private_deps += gateway_dep
hbdao_private_args += '-DHBDAO_WITH_THRIFT'
