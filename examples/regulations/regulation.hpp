#pragma once

#include <hbdao/entity.hpp>

enum class Status { draft, approved, retired };

/// An airline's file of fare rules.
struct Regulation {
  std::string id{};
  std::string file_no{};
  std::string carrier{};
  std::string title{};
  Status status = Status::draft;
  int priority = 5;  // Of two files that match a fare, the higher one applies.

  HBDAO_ENTITY(key(serial(c.id, "X", 4)),    // X202701020001
               index("newest", desc(c.id)),  // X197298979999, which sorts newest first
               unique("file_no", c.file_no));
};

/// A regulation's discount on one route. A null area stands for any area.
struct Rule {
  std::string regulation{};
  int number = 0;
  std::optional<std::string> origin{};
  std::optional<std::string> destination{};
  int discount = 0;  // In percent.

  HBDAO_ENTITY(key(c.regulation, c.number), index("by_route", c.origin, c.destination));
};
