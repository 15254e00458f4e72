# The diagnostics lean on how each compiler words and orders its errors, so both are tested.
foreach compiler : ['g++', 'clang++-22']
  test(
    'compile_fail ' + compiler,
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
