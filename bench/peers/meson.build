plain_gateway_code = custom_target(
  'plain_gateway',
  input: 'plain_gateway.thrift',
  output: ['plain_gateway_types.h', 'PlainGateway.h', 'PlainGateway.cpp'],
  command: [
    thrift_compiler,
    '--gen', 'cpp:moveable_types,no_skeleton,no_default_operators',
    '-I', meson.project_source_root() / 'src/thrift',
    '-out', '@OUTDIR@',
    '@INPUT@',
  ],
)

executable(
  'bench_peers',
  'bare.cpp',
  'delay.cpp',
  'main.cpp',
  'sqlite.cpp',
  'tables.cpp',
  'thrift2.cpp',
  plain_gateway_code,
  include_directories: ['..', '../../src/thrift', hbdao_private_includes],
  dependencies: [hbdao_dep, wire_dep, gateway_dep, dependency('sqlite3')],
)
