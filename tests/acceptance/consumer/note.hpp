#pragma once

#include <hbdao/entity.hpp>

// Only a generator that gets the build's flags finds this header, and sees the member below.
#include <colour.hpp>

struct Note {
  std::string id{};
  std::string text{};
#ifdef WITH_COLOUR
  Colour colour = Colour::yellow;
#endif

  HBDAO_ENTITY(key(c.id));
};
