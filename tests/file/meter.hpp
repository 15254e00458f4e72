#pragma once

#include <hbdao/entity.hpp>

struct Meter {
  int id = 0;
  int level = 0;

  HBDAO_ENTITY(key(c.id), index("by_level", c.level));
};
