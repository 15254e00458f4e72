#pragma once

#include <hbdao/entity.hpp>

// One shape under each set of annotations. They share a table, so that one can be an older build
// of another.
#define ITEM_MEMBERS                 \
  std::string id{};                  \
  int stamp = 0;                     \
  std::string tag{};                 \
  std::optional<std::string> name{}; \
  std::optional<int> note {}

namespace sim {

inline constexpr std::chrono::seconds lifetime{1};

struct Plain {
  ITEM_MEMBERS;
  HBDAO_ENTITY(table("ITEMS"), key(c.id));
};

struct Indexed {
  ITEM_MEMBERS;
  HBDAO_ENTITY(table("ITEMS"), key(c.id), index("tag", c.tag));
};

struct Unique {
  ITEM_MEMBERS;
  HBDAO_ENTITY(table("ITEMS"), key(c.id), index("tag", c.tag), unique("name", c.name));
};

struct Counted {
  ITEM_MEMBERS;
  hbdao::Counter hits{};
  HBDAO_ENTITY(table("ITEMS"), key(c.id), index("tag", c.tag), unique("name", c.name));
};

struct Versioned {
  ITEM_MEMBERS;
  std::int64_t version = 0;
  HBDAO_ENTITY(table("ITEMS"), key(c.id), version(c.version));
};

struct Expiring {
  ITEM_MEMBERS;
  HBDAO_ENTITY(table("ITEMS"), key(c.id), ttl(lifetime));
};

struct ExpiringIndexed {
  ITEM_MEMBERS;
  HBDAO_ENTITY(table("ITEMS"), key(c.id), ttl(lifetime), index("tag", c.tag));
};

/// Lives longer than an index entry's grace.
struct Lasting {
  ITEM_MEMBERS;
  HBDAO_ENTITY(table("ITEMS"), key(c.id), ttl(std::chrono::hours(3)), index("tag", c.tag));
};

struct Serial {
  ITEM_MEMBERS;
  HBDAO_ENTITY(table("ITEMS"), key(serial(c.id, "S", 4)), index("tag", c.tag));
};

}  // namespace sim
