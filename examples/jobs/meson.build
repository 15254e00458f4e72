jobs_example = executable(
  'jobs',
  'main.cpp',
  hbdao_generator.process('job.hpp'),
  dependencies: hbdao_dep,
)
