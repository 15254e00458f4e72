fuzz_entities = hbdao_generator.process('entities.hpp')

# What each target needs beside its own file. A fuzzer compiles these again, with coverage.
fuzz_targets = {
  'cell_blocks': files('../../src/rpc/cell_block.cpp'),
  'conditions': [
    files(
      '../../src/cli/entity.cpp',
      '../../src/cli/json_object.cpp',
      '../../src/cli/spelling.cpp',
      '../../src/cli/text.cpp',
      '../../src/cli/where.cpp',
    ),
    fuzz_entities,
  ],
  'frames': [
    files(
      '../../src/rpc/cell_block.cpp',
      '../../src/rpc/frame.cpp',
      '../../src/rpc/multi.cpp',
      '../../src/rpc/multiplexer.cpp',
      '../../src/rpc/quorum.cpp',
      '../../src/rpc/zookeeper.cpp',
    ),
    wire_sources,
  ],
  'keys': fuzz_entities,
  'markers': [],
  'rows': fuzz_entities,
  'tokens': fuzz_entities,
  'urls': files('../../src/rpc/quorum.cpp', '../../src/url.cpp', '../../src/wire/address.cpp'),
}

fuzz_mains = []
foreach name : fuzz_targets.keys()
  fuzz_mains += name + '.cpp'
endforeach
test(
  'fuzz',
  executable(
    'fuzz_test',
    'quick_test.cpp',
    # Not called here, but so the linter sees it.
    'libfuzzer.cpp',
    fuzz_mains,
    fuzz_entities,
    dependencies: [test_dep, wire_dep, hbdao_cli_dep, cli_deps],
    override_options: 'optimization=0',
  ),
)

# The fuzzers themselves, which `run` builds by name.
if cpp.get_id() != 'clang'
  subdir_done()
endif
fuzz_flags = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all']
fuzz_dep = declare_dependency(
  compile_args: [fuzz_flags, '-D_GLIBCXX_ASSERTIONS', '-gline-tables-only'],
  link_args: fuzz_flags,
  include_directories: [include_directories('..'), hbdao_private_includes],
  dependencies: hbdao_headers_dep,
)
foreach name, sources : fuzz_targets
  executable(
    name,
    name + '.cpp',
    'libfuzzer.cpp',
    sources,
    dependencies: [fuzz_dep, cli_deps, name == 'frames' ? [wire_dep, zookeeper_dep] : []],
    build_by_default: false,
  )
endforeach
