orders_example = executable(
  'orders',
  'main.cpp',
  hbdao_generator.process('order.hpp'),
  dependencies: hbdao_dep,
)
