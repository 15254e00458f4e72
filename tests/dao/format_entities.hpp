#pragma once

#include <hbdao/entity.hpp>

namespace air {

enum class State : std::uint8_t { asked, granted };

struct Route {
  std::string from{};
};

struct Permit {
  std::string id{};
  std::string carrier{};
  State state = State::asked;
  std::chrono::sys_seconds filed{};
  std::optional<Route> route{};
  std::optional<std::string> note{};

  HBDAO_ENTITY(key(serial(c.id, "X", 4)), index("newest", desc(c.id)),
               index("by_state", c.state, c.carrier), field(c.note, column("MEMO"), family("d")));
};

}  // namespace air
