#pragma once

#include <hbdao/entity.hpp>

struct Note {
  std::string id{};
  std::string text{};

  HBDAO_ENTITY(key(c.id));
};
