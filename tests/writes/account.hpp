#pragma once

#include <hbdao/entity.hpp>

struct Account {
  std::string id{};
  std::string city{};
  std::optional<std::string> email{};
  int balance = 0;
  hbdao::Counter logins{};
  std::int64_t version = 0;

  HBDAO_ENTITY(key(c.id), index("by_city", c.city), unique("email", c.email), version(c.version));
};
