microblog_example = executable(
  'microblog',
  'main.cpp',
  hbdao_generator.process('post.hpp'),
  dependencies: hbdao_dep,
)
