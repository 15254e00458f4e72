#pragma once

// Builds of one entity, on the table that the running test names.

#include <hbdao/entity.hpp>
#include <hbdao/json.hpp>

#include <map>
#include <vector>

inline std::string member_table;
inline std::chrono::seconds member_lifetime{};

struct First {
  int id{};
  std::optional<std::string> nick{};
  int points = 5;
  std::string city{};

  HBDAO_ENTITY(key(c.id), table(member_table), splits({"00000000050"}),
               index("by_points", c.points));
};

struct Reordered {
  std::string city{};
  std::int64_t joined = 3;
  int points = 5;
  int id{};
  std::optional<std::string> nick{};

  HBDAO_ENTITY(key(c.id), table(member_table), index("by_points", c.points));
};

/// Renames the key's member and an indexed one, and moves another to a new family and encoding.
struct Renamed {
  int number{};
  std::optional<std::string> alias{};
  int score = 5;
  std::string city{};

  HBDAO_ENTITY(key(c.number), table(member_table), index("by_points", c.score),
               field(c.number, formerly("ID")),
               field(c.alias, family("d"), formerly("NICK", family("baseinfo"))),
               field(c.score, as_java_bytes(), formerly("POINTS", as_text())));
};

/// `Renamed` without its past.
struct Settled {
  int number{};
  std::optional<std::string> alias{};
  int score = 5;
  std::string city{};

  HBDAO_ENTITY(key(c.number), table(member_table), index("by_points", c.score),
               field(c.alias, family("d")), field(c.score, as_java_bytes()));
};

struct Rekeyed {
  std::string city{};
  int id{};
  std::optional<std::string> nick{};
  int points = 5;

  HBDAO_ENTITY(key(salt(2, c.id), c.city, c.id), table(member_table + "_2"),
               index("by_points", c.points));
};

struct Plain {
  int id{};
  int level = 5;
  float share{};
  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct OtherDefault {
  int id{};
  int level = 7;
  float share{};
  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct Wider {
  int id{};
  std::int64_t level = 5;
  double share{};
  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct Narrower {
  int id{};
  std::int8_t level = 5;
  std::optional<float> share{};
  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct Recoded {
  int id{};
  int level = 5;
  HBDAO_ENTITY(key(c.id), table(member_table), as_java_bytes());
};

struct Overlapping {
  int id{};
  std::map<std::string, int> map{};
  HBDAO_ENTITY(key(c.id), table(member_table), field(c.map, qualifier_prefix("LE")));
};

struct Guarded {
  int id{};
  int level = 5;
  std::int64_t version{};
  HBDAO_ENTITY(key(c.id), table(member_table), version(c.version), index("by_level", c.level));
};

struct Expiring {
  int id{};
  std::optional<std::string> nick{};
  int points = 5;
  std::string city{};

  HBDAO_ENTITY(key(c.id), table(member_table), index("by_points", c.points), ttl(member_lifetime));
};

struct ExpiringRenamed {
  int id{};
  std::optional<std::string> nick{};
  int points = 5;
  std::string town{};

  HBDAO_ENTITY(key(c.id), table(member_table), index("by_points", c.points), ttl(member_lifetime),
               field(c.town, formerly("CITY")));
};

struct ExpiringRekeyed {
  std::string town{};
  int id{};
  HBDAO_ENTITY(key(c.town), table(member_table + "_2"), ttl(member_lifetime));
};

/// `Expiring` without its TTL, and with members that must not be written back as they were read.
struct Lasting {
  int id{};
  int points = 5;
  hbdao::Counter visits{};
  hbdao::Versioned<int> rank{};

  HBDAO_ENTITY(key(c.id), table(member_table), index("by_points", c.points), ttl(hbdao::forever),
               versions(5));
};

struct Graded {
  int id{};
  int grade = 5;
  HBDAO_ENTITY(key(c.id), table(member_table), versions(5), field(c.grade, formerly("LEVEL")));
};

struct Forgetful {
  int id{};
  int grade = 5;
  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct Regraded {
  int id{};
  int grade = 5;
  int bonus{};
  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct Marked {
  int id{};
  int mark = 5;
  HBDAO_ENTITY(key(c.id), table(member_table), field(c.mark, formerly("GRADE")));
};

struct WiderGraded {
  int id{};
  std::int64_t grade = 5;
  HBDAO_ENTITY(key(c.id), table(member_table), field(c.grade, formerly("LEVEL")));
};

struct ExpiringGraded {
  int id{};
  int grade = 5;
  HBDAO_ENTITY(key(c.id), table(member_table), ttl(member_lifetime),
               field(c.grade, formerly("LEVEL")));
};

struct Noted {
  int id{};
  std::optional<std::string> nick{};
  int points = 5;
  std::string city{};
  std::string note{};

  HBDAO_ENTITY(key(c.id), table(member_table), index("by_points", c.points), ttl(member_lifetime),
               field(c.note, family("n")));
};

struct Stamped {
  int id{};
  std::chrono::system_clock::time_point at = std::chrono::system_clock::now();
  HBDAO_ENTITY(key(c.id), table(member_table), versions(5));
};

enum class Light { red, green };
enum class Relit { green, red };

struct Lit {
  int id{};
  Light light{};
  HBDAO_ENTITY(key(c.id), table(member_table), field(c.light, as_java_bytes()));
};

struct Renumbered {
  int id{};
  Relit lamp{};
  HBDAO_ENTITY(key(c.id), table(member_table), field(c.lamp, formerly("LIGHT", as_java_bytes())));
};

inline Rekeyed rekeyed(const First& first) {
  return {first.city, first.id, first.nick, first.points};
}

namespace json_builds {

struct Line {
  std::string product{};
};

struct CountedLine {
  std::string product{};
  int count = 1;
  std::vector<CountedLine> extras{};
  std::optional<Line> substitute{};
};

struct RenamedLine {
  std::string article{};
};

struct Cart {
  int id{};
  std::string note{};
  std::vector<Line> lines{};

  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct BareCart {
  int id{};

  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct LabelledCart {
  int id{};
  std::string label{};

  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct CountedCart {
  int id{};
  std::string note{};
  std::vector<CountedLine> lines{};

  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct RenamedCart {
  int id{};
  std::string note{};
  std::vector<RenamedLine> lines{};

  HBDAO_ENTITY(key(c.id), table(member_table));
};

struct MovedCart {
  int id{};
  std::string note{};
  std::vector<Line> items{};

  HBDAO_ENTITY(key(c.id), table(member_table), field(c.items, formerly("LINES")));
};

struct MovedCountedCart {
  int id{};
  std::string note{};
  std::vector<CountedLine> items{};

  HBDAO_ENTITY(key(c.id), table(member_table), field(c.items, formerly("LINES")));
};

}  // namespace json_builds
