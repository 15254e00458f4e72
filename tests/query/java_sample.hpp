#pragma once

#include <hbdao/decimal.hpp>
#include <hbdao/entity.hpp>
#include <hbdao/json.hpp>

#include <map>
#include <vector>

enum class Hue : std::int8_t { black = -1, red = 1, green = 2, blue = 4 };

/// Java's forms, and the other types that are not plain text.
struct JavaSample {
  int id = 0;
  std::size_t tag = 0;
  std::int8_t tiny = -3;
  std::optional<std::int16_t> age{};
  int number = 5;
  std::int64_t big = 0;
  std::uint32_t flags = 6;
  std::uint64_t size = 0;
  std::optional<float> share{};
  double ratio = 1.5;
  bool done = true;
  Hue colour = Hue::green;
  std::optional<hbdao::Timestamp> seen{};
  std::chrono::sys_days due{};
  hbdao::Timestamp noted{};
  std::chrono::milliseconds took{};
  std::optional<std::chrono::seconds> timeout{};
  hbdao::Decimal price{};
  std::optional<hbdao::Decimal> tip{};
  hbdao::Versioned<int> level{};
  int score = 2;
  std::vector<int> marks{};
  hbdao::Blob bytes{};
  std::map<std::string, int> counts{};

  HBDAO_ENTITY(key(c.id), as_java_bytes(), field(c.tag, as_text()),
               field(c.colour, as_java_bytes()), field(c.noted, as_epoch_millis_text()),
               field(c.timeout, as_text()), field(c.tip, as_text()),
               field(c.level, family("h", versions(3))),
               field(c.score, formerly("POINTS", as_text())),
               index("by_timeout", desc(c.timeout), c.number), index("by_price", c.price));
};
