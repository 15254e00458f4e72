#pragma once

#include <hbdao/entity.hpp>

// Builds of one entity, on the table that the running test names.
inline std::string account_table;

struct Account {
  int id{};
  int balance{};
  HBDAO_ENTITY(key(c.id), table(account_table));
};

struct WiderAccount {
  int id{};
  std::int64_t balance = 1;
  std::string owner = "nobody";
  HBDAO_ENTITY(key(c.id), table(account_table), field(c.owner, family("d")));
};

struct IndexedAccount {
  int id{};
  int balance{};
  HBDAO_ENTITY(key(c.id), table(account_table), index("by_balance", c.balance));
};

struct OtherKey {
  std::int64_t id{};
  HBDAO_ENTITY(key(c.id), table(account_table));
};

struct OtherCodec {
  int id{};
  double balance{};
  HBDAO_ENTITY(key(c.id), table(account_table));
};

namespace east {
struct Depot {
  int id{};
  HBDAO_ENTITY(key(c.id));
};
}  // namespace east

namespace west {
struct Depot {
  int id{};
  HBDAO_ENTITY(key(c.id));
};
}  // namespace west
