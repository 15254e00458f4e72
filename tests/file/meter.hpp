#pragma once

#include <hbdao/entity.hpp>

struct Visit {
  std::string id{};

  HBDAO_ENTITY(key(serial(c.id, "V", 4)));
};

struct Meter {
  int id = 0;
  int level = 0;

  HBDAO_ENTITY(key(c.id), index("by_level", c.level));
};
