#pragma once

#include "money.hpp"

#include <hbdao/entity.hpp>

#include <cstdint>
#include <optional>
#include <string>

struct Reading {
  int sensor = 0;
  int number = 0;
  std::optional<int> level{};
  std::string unit{};
  std::string note{};

  HBDAO_ENTITY(key(c.sensor, c.number));
};

struct Event {
  int id = 0;
  int kind = 0;

  HBDAO_ENTITY(key(salt(4, c.id), c.id), index("by_kind", c.kind));
};

struct Memo {
  int id = 0;
  std::string text{};

  HBDAO_ENTITY(key(c.id), index("newest", desc(c.id)));
};

struct Price {
  Money amount{};

  HBDAO_ENTITY(key(c.amount));
};

/// Nothing tells where `first` ends.
struct Ambiguous {
  std::string first{};
  std::string second{};

  HBDAO_ENTITY(key(raw(c.first), c.second));
};

/// Many names share each row key.
struct Crowded {
  std::string name{};
  int value = 0;

  HBDAO_ENTITY(key(md5_hex(1, c.name)));
};
