#pragma once

#include <hbdao/decimal.hpp>
#include <hbdao/entity.hpp>
#include <hbdao/json.hpp>

#include <compare>
#include <map>
#include <vector>

enum class Tier { basic, gold_plus };

struct Contact {
  std::string phone{};
  std::string name{};
  std::optional<std::string> note{};
  int visits = 7;
  std::optional<double> balance{};
  bool active = false;
  Tier tier = Tier::basic;
  std::optional<std::chrono::year_month_day> born{};
  std::optional<std::chrono::sys_seconds> seen{};

  HBDAO_ENTITY(key(c.phone));
};

/// Its text does not sort as its value does.
struct Cents {
  int amount = 0;
  auto operator<=>(const Cents&) const = default;
};

template <>
struct hbdao::Codec<Cents> {
  static constexpr std::string_view name = "cents";
  static std::string encode(const Cents& price) { return std::to_string(price.amount) + "c"; }
  static std::optional<Cents> decode(std::string_view text) {
    const auto amount =
        text.ends_with('c') ? Codec<int>::decode(text.substr(0, text.size() - 1)) : std::nullopt;
    return amount ? std::optional(Cents{*amount}) : std::nullopt;
  }
};

struct Address {
  std::string city{};
  std::optional<int> zip{};
};

struct Extras {
  std::optional<int> floor{};
};

struct Scratch {
  char bytes[4];
};

/// A member of every other kind.
struct Thing {
  std::string owner{};
  std::int16_t number = 0;
  std::optional<Address> to{};
  std::optional<Extras> extras{};
  Cents price{};
  hbdao::Decimal amount{};
  hbdao::Blob photo{};
  std::vector<std::string> tags{};
  std::map<std::string, int> stock{};
  hbdao::Counter views{};
  std::chrono::seconds wait{};
  hbdao::Versioned<std::string> title{};
  float ratio = 0;
  std::uint64_t flags = 0;
  char grade = 'A';
  Scratch scratch{};

  HBDAO_ENTITY(key(salt(4, c.number), c.owner, desc(c.number)), field(c.scratch, transient()),
               field(c.title, family("h", versions(3))), field(c.flags, as_java_bytes()));
};

struct Rule {
  std::string metric{};
  std::optional<int> above{};
};

struct Device {
  int id = 0;
  std::string label{};
  std::vector<Rule> rules{};
  std::vector<std::string> tags{};
  std::vector<hbdao::Decimal> prices{};

  HBDAO_ENTITY(key(c.id), field(c.label, formerly("NAME")));
};

struct Article {
  int id = 0;
  std::string author{};
  hbdao::Counter likes{};
  hbdao::Versioned<std::string> title{};
  hbdao::Versioned<std::vector<int>> scores{};

  HBDAO_ENTITY(key(c.id), field(c.title, family("h", versions(5))), field(c.scores, family("h")));
};

struct Sale {
  std::string id{};
  std::string item{};
  int cents = 0;

  HBDAO_ENTITY(key(serial(c.id, "S", 6)), splits({"S1000", "S2000", "S3000"}));
};

struct SaltedSale {
  std::string id{};
  std::string item{};
  int cents = 0;

  HBDAO_ENTITY(key(salt(8, c.id), serial(c.id, "S", 6)), splits({"2", "4", "6"}));
};

struct Login {
  std::string user{};
  std::string email{};
  std::int64_t version = 0;

  HBDAO_ENTITY(key(c.user), unique("email", c.email), version(c.version));
};

// One table, as three builds see it.

struct Note {
  int id = 0;
  std::string author{};

  HBDAO_ENTITY(table("NOTES"), family("f", versions(3)), key(c.id));
};

struct IndexedNote {
  int id = 0;
  std::string author{};

  HBDAO_ENTITY(table("NOTES"), family("f", versions(3)), key(c.id), index("by_author", c.author));
};

struct RenamedNote {
  int id = 0;
  std::string writer{};

  HBDAO_ENTITY(table("NOTES"), family("f", versions(1)), key(c.id),
               field(c.writer, formerly("AUTHOR")));
};
