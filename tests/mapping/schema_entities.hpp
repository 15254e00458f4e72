#pragma once

#include <hbdao/entity.hpp>

#include <vector>

/// Annotations are evaluated for each database, so one entity can make many mistakes.
struct Choices {
  std::string table = "T";
  std::string family = "f";
  std::string column = "A";
  std::string column_family = "f";
  std::string separator = "_";
  std::string index = "first";
  std::vector<std::string> splits{};
  std::vector<std::string> index_splits{};
  int serial_width = 4;
  std::chrono::minutes utc_offset{};
  int buckets = 4;
  int hex_digits = 4;
  int raw_bytes = 4;
  int text_width = 4;
  int number_width = 4;
};

inline Choices choices;

struct Chosen {
  std::string id{};
  std::string a{};
  int b{};

  HBDAO_ENTITY(key(salt(choices.buckets, c.id),
                   serial(c.id, "X", choices.serial_width, choices.utc_offset),
                   separator(choices.separator)),
               table(choices.table), family(choices.family), splits(choices.splits),
               field(c.a, column(choices.column), family(choices.column_family)),
               index(choices.index, md5_hex(choices.hex_digits, c.a),
                     fixed(c.a, choices.text_width), splits(choices.index_splits)),
               index("second", md5_raw(choices.raw_bytes, c.b), fixed(c.b, choices.number_width)));
};

struct Inner {
  std::optional<int> number{};
};

struct DefaultedFromOutside {
  int id{};
  Inner inner{.number = 1};
  HBDAO_ENTITY(key(c.id));
};

struct DifferingInCase {
  int id{};
  int ID{};  // NOLINT(readability-identifier-naming)
  HBDAO_ENTITY(key(c.id));
};

struct HashOfNothing {
  int id{};
  HBDAO_ENTITY(key(salt(4), c.id));
};

struct HashOfFloat {
  double id{};
  HBDAO_ENTITY(key(salt(4, c.id), c.id));
};

struct TwiceInKey {
  int id{};
  HBDAO_ENTITY(key(c.id, desc(c.id)));
};

struct Unended {
  std::string a{};
  std::string b{};
  HBDAO_ENTITY(key(raw(c.a), c.b));
};

struct SerialInIndex {
  std::string id{};
  HBDAO_ENTITY(key(c.id), index("i", serial(c.id, "X", 4)));
};

struct IndexOnStruct {
  int id{};
  std::optional<Inner> inner{};
  HBDAO_ENTITY(key(c.id), index("i", c.inner));
};

/// The test gives it a codec, which the generator does not see.
struct Sealed {
  int number{};
};

struct DescendingWithoutOrder {
  Sealed id{};
  HBDAO_ENTITY(key(desc(c.id)));
};

struct FieldWithoutCell {
  int id{};
  Sealed sealed{};
  HBDAO_ENTITY(key(c.id), field(c.sealed.number, family("d")));
};
