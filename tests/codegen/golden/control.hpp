#pragma once

#include <hbdao/entity.hpp>

#include <optional>
#include <string>

namespace app {

enum class Status { added, approved, accepted = approved };

struct Address {
  std::string city{};
  std::optional<int> zip{};
};

struct XControl {
  std::string id{};
  Status status = Status::added;
  Address address{};

  HBDAO_ENTITY(key(c.id));
};

}  // namespace app
