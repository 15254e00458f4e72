test(
  'docs',
  find_program('python3'),
  args: [files('check_docs.py'), meson.project_source_root(), meson.project_build_root()],
)
