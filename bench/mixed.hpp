#pragma once

#include <hbdao/entity.hpp>

#include <cstdint>
#include <string>

namespace bench {

/// Ten columns of mixed types, in the order of their qualifiers.
struct Mixed {
  std::string id{};
  bool active{};
  int age{};
  std::string city{};
  int count{};
  std::int64_t created{};
  std::string name{};
  double price{};
  int rank{};
  std::string status{};
  std::int64_t total{};

  bool operator==(const Mixed&) const = default;

  HBDAO_ENTITY(key(c.id));
};

}  // namespace bench
