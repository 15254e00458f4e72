#pragma once

#include <hbdao/entity.hpp>

/// A later build of the example's Flight, with one more index.
struct IndexedFlight {
  std::string id{};
  std::optional<int> dep_delay{};
  std::string dest{};

  HBDAO_ENTITY(table("T_FLIGHT"), key(serial(c.id, "F", 6)), index("newest", desc(c.id)),
               index("by_dest", c.dest, desc(c.dep_delay)));
};
