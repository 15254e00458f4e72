#pragma once

#include <hbdao/entity.hpp>

enum class Kind { letter, box };

struct Address {
  std::string city{};
  std::optional<int> zip{};
};

struct Parcel {
  std::string id{};                   // the row key
  Kind kind = Kind::letter;           // baseinfo:KIND
  int grams = 20;                     // a row without GRAMS reads as 20
  Address to{};                       // baseinfo:TO.CITY and baseinfo:TO.ZIP
  std::optional<std::string> note{};  // d:MEMO; null has no cell

  HBDAO_ENTITY(key(serial(c.id, "P", 4)), index("newest", desc(c.id)),
               field(c.note, column("MEMO"), family("d")));
};

struct Cents {
  long amount = 0;
};

template <>
struct hbdao::Codec<Cents> {
  static constexpr std::string_view name = "cents";
  static std::string encode(const Cents& price) { return std::to_string(price.amount); }
  static std::optional<Cents> decode(std::string_view text) {
    const auto amount = Codec<long>::decode(text);
    return amount ? std::optional(Cents{*amount}) : std::nullopt;
  }
};

namespace vendor {

struct Stamp {
  std::string code;
  Cents price;
};

}  // namespace vendor

HBDAO_ENTITY_FOR(vendor::Stamp, key(c.code), table("STAMPS"));
