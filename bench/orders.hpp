#pragma once

#include <hbdao/entity.hpp>

namespace bench {

#define BENCH_ORDER_MEMBERS \
  std::int64_t id = 0;      \
  std::string customer{};   \
  int amount = 0;           \
  std::string reference{};  \
  std::string note {}

/// Typed columns under a salted key.
struct Order {
  BENCH_ORDER_MEMBERS;
  HBDAO_ENTITY(table("ORDERS"), key(salt(8, c.id), c.id));
};

struct IndexedOrder {
  BENCH_ORDER_MEMBERS;
  HBDAO_ENTITY(table("ORDERS"), key(salt(8, c.id), c.id),
               index("by_customer", c.customer, desc(c.id)));
};

struct UniqueOrder {
  BENCH_ORDER_MEMBERS;
  HBDAO_ENTITY(key(salt(8, c.id), c.id), unique("reference", c.reference));
};

struct Tally {
  std::int64_t id = 0;
  hbdao::Counter hits{};
  HBDAO_ENTITY(key(c.id));
};

}  // namespace bench
