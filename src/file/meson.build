rocksdb_dep = dependency('rocksdb', required: get_option('file'), include_type: 'system')
if rocksdb_dep.found()
  hbdao_sources += files('expiry_filter.cpp', 'file_store.cpp', 'folder.cpp', 'open.cpp', 'rocks.cpp')
  hbdao_private_deps += rocksdb_dep
  hbdao_private_args += '-DHBDAO_WITH_FILE'
endif
