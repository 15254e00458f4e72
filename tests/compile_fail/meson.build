# The diagnostics lean on how each compiler words and orders its errors, so both are tested.
foreach name, compiler : {'g++': 'g++', 'clang++': llvm_prefix / 'bin/clang++'}
  test(
    'compile_fail ' + name,
    find_program('python3'),
    args: [
      files('run_cases.py'),
      hbdao_gen,
      meson.project_source_root() / 'include',
      compiler,
    ],
    timeout: 600,
  )
endforeach
