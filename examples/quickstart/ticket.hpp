#pragma once

#include <hbdao/entity.hpp>

enum class Status { open, closed };

struct Ticket {
  std::string id{};
  std::string title{};
  Status status = Status::open;
  int priority = 5;                    // a row without this cell reads as 5
  std::optional<std::string> owner{};  // no cell is null

  HBDAO_ENTITY(key(serial(c.id, "T", 4)),  // T202701020001
               index("newest", desc(c.id)));
};
