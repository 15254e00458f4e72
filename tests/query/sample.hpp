#pragma once

#include "money.hpp"

#include <hbdao/entity.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

enum class Colour : std::int8_t { black = -1, red = 1, green = 2, blue = 4, reddish = 5 };

struct Address {
  std::string city = "ab";
  int floor = 1;
  std::optional<int> zip{};
};

/// A member of every kind, with defaults that a missing cell must read as.
struct Sample {
  int id = 0;
  std::size_t tag = 0;
  int number = 5;
  std::optional<std::int64_t> big{};
  std::uint64_t size = 0;
  std::int8_t tiny = -3;
  std::uint32_t flags = 6;
  double ratio = 1.5;
  std::optional<float> share{};
  bool done = true;
  char grade = 'a';
  Colour colour = Colour::green;
  std::chrono::sys_seconds created{};
  std::optional<std::chrono::sys_time<std::chrono::milliseconds>> seen{};
  std::chrono::local_seconds alarm{};
  std::chrono::sys_days due{};
  std::optional<std::chrono::year_month_day> born{};
  std::string text = "a";
  std::optional<std::string> note{};
  std::optional<Address> address{};
  Money price{95};
  std::optional<Money> tip{};

  HBDAO_ENTITY(key(c.id), field(c.note, family("d")), field(c.big, family("d")));
};

/// An index of every kind. `timeline` and `daily` list everyone's posts, newest first.
struct Post {
  int user = 0;
  std::uint16_t id = 0;
  std::size_t tag = 0;
  std::string topic{};
  std::chrono::sys_seconds at{};
  std::optional<double> score{};
  std::optional<std::string> title{};
  std::optional<Address> place{};
  std::optional<Money> price{};

  HBDAO_ENTITY(key(salt(3, c.user), c.user, desc(c.id)), index("by_topic", c.topic, desc(c.at)),
               index("by_score", c.score, desc(c.title)),
               index("timeline", salt(4, c.id), desc(c.at)),
               index("daily", day_of_month(c.at), desc(c.at), c.topic),
               index("by_place", big_endian(c.place.floor), desc(c.place.zip)),
               index("by_price", md5_hex(1, c.price), c.price, desc(c.score)));
};

struct Account {
  int id = 0;
  std::size_t tag = 0;
  std::string team{};
  std::optional<int> seat{};
  hbdao::Counter visits{};

  HBDAO_ENTITY(key(c.id), unique("seat", c.team, desc(c.seat)));
};
