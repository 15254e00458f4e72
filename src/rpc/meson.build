if not with_hbase
  subdir_done()
endif

hbdao_sources += files(
  'address.cpp',
  'admin.cpp',
  'cell_block.cpp',
  'cluster.cpp',
  'counter.cpp',
  'failure.cpp',
  'frame.cpp',
  'multi.cpp',
  'multiplexer.cpp',
  'network.cpp',
  'region_cache.cpp',
  'rows.cpp',
  'scan_message.cpp',
  'scanner.cpp',
  'socket.cpp',
  'store.cpp',
  'zookeeper.cpp',
)
hbdao_private_deps += zookeeper_dep
hbdao_private_args += '-DHBDAO_WITH_HBASE'
