#pragma once

#include <hbdao/entity.hpp>

enum class Stage { added, approved };

struct XControl {
  std::string id{};
  std::string carrier{};
  Stage stage = Stage::added;
  int priority = 5;
  std::optional<std::string> end_area{};

  bool operator==(const XControl&) const = default;
  HBDAO_ENTITY(key(serial(c.id, "X", 4)), index("newest", desc(c.id)));
};

struct Note {
  std::string id{};
  std::string text{};
  int count = 0;
  std::optional<std::string> tag{};

  bool operator==(const Note&) const = default;
  HBDAO_ENTITY(key(c.id), field(c.tag, family("d")));
};

struct Item {
  std::int64_t id{};
  std::string name{};

  bool operator==(const Item&) const = default;
  HBDAO_ENTITY(key(c.id), index("by_name", c.name));
};

/// Stored newest first, and dated eight hours east of UTC.
struct Event {
  std::string id{};
  HBDAO_ENTITY(key(desc(serial(c.id, "E", 4, std::chrono::hours(8)))));
};

/// Nothing gives the order of its ids.
struct Scattered {
  std::string id{};
  int number = 0;
  HBDAO_ENTITY(key(md5_hex(8, c.id), serial(c.id, "X", 4)));
};
