# What both transports need.
wire_feature = get_option('hbase')
if get_option('thrift').enabled() or wire_feature.disabled()
  wire_feature = get_option('thrift')
endif

protoc = find_program('protoc', required: wire_feature, native: true)
protobuf_dep = dependency('protobuf-lite', required: wire_feature, include_type: 'system')
with_wire = protoc.found() and protobuf_dep.found()
security_deps = []
foreach name : ['openssl', 'libsasl2', 'mit-krb5', 'mit-krb5-gssapi']
  found = dependency(name, required: wire_feature, include_type: 'system')
  security_deps += found
  with_wire = with_wire and found.found()
endforeach
if not with_wire
  subdir_done()
endif

wire_sources = []
wire_headers = []
foreach name : ['hbdao_filter', 'hbdao_client', 'hbdao_master']
  generated = custom_target(
    name,
    input: name + '.proto',
    output: [name + '.pb.cc', name + '.pb.h'],
    command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--cpp_out=@OUTDIR@', '@INPUT@'],
  )
  wire_sources += generated[0]
  wire_headers += generated[1]
endforeach

wire_dep = declare_dependency(sources: wire_headers, dependencies: [protobuf_dep, security_deps])
wire_sources += files(
  'address.cpp',
  'descriptor.cpp',
  'failure.cpp',
  'filter_encoder.cpp',
  'io_loop.cpp',
  'kerberos.cpp',
  'remote_store.cpp',
  'sasl.cpp',
  'security.cpp',
  'socket.cpp',
  'tls.cpp',
)
hbdao_sources += wire_sources
hbdao_private_deps += wire_dep
