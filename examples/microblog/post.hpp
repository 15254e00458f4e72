#pragma once

#include <hbdao/entity.hpp>

struct Post {
  std::string user{};
  hbdao::Timestamp posted{};
  std::string text{};
  hbdao::Counter likes{};

  // The hash spreads users over the regions, and keeps each one's posts together.
  // The timeline's writes move on to another range of its table each day.
  HBDAO_ENTITY(key(md5_hex(4, c.user), c.user, desc(c.posted)),
               index("timeline", day_of_month(c.posted), desc(c.posted)));
};
