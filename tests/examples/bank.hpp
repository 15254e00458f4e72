#pragma once

#include <hbdao/entity.hpp>

struct Account {
  std::string id{};
  std::string owner{};
  int cents = 0;
  hbdao::Counter visits{};

  HBDAO_ENTITY(key(serial(c.id, "A", 4)), index("by_owner", c.owner));
};
