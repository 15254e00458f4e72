#pragma once

#include "money.hpp"

#include <hbdao/entity.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Between them, these keys have every form of part. Members are named in the key's order.
namespace layouts {

using Millis = std::chrono::sys_time<std::chrono::milliseconds>;
using Date = std::chrono::year_month_day;
enum class Level : std::int8_t { low = -1, usual, high };

/// One byte, in order, for -100 to 155.
struct Biased {
  static constexpr std::size_t width = 1;
  static constexpr bool ordered = true;
  static std::optional<std::string> encode(int value) {
    const bool fits = value >= -100 && value <= 155;
    return fits ? std::optional(std::string(1, static_cast<char>(value + 100))) : std::nullopt;
  }
  static std::optional<int> decode(std::string_view bytes) {
    return static_cast<unsigned char>(bytes[0]) - 100;
  }
};

/// The same values, with neighbours swapped.
struct Zigzag {
  static constexpr std::size_t width = 1;
  static constexpr bool ordered = false;
  static std::optional<std::string> encode(int value) { return Biased::encode(value ^ 1); }
  static std::optional<int> decode(std::string_view bytes) { return *Biased::decode(bytes) ^ 1; }
};

struct ByInteger {
  std::int64_t a{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(c.a));
};

struct ByText {
  std::string a{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(c.a));
};

struct Ascending {
  std::string a{};
  std::int16_t b{};
  std::uint64_t c{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(c.a, c.b, c.c));
};

struct Descending {
  std::string a{};
  int b{};
  Millis c{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(desc(c.a), desc(c.b), desc(c.c)));
};

struct SmallKinds {
  bool a{};
  Level b{};
  char c{};
  Date d{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(c.a, desc(c.b), c.c, c.d));
};

struct SmallKindsDown {
  Level a{};
  bool b{};
  Date c{};
  std::string d{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(c.a, desc(c.b), desc(c.c), desc(c.d)));
};

struct Reals {
  float a{};
  double b{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(c.a, desc(c.b)));
};

struct Salted {
  int a{};
  std::string b{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(salt(12, c.a, c.b), c.a, c.b));
};

struct HexHashed {
  std::string a{};
  int b{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(md5_hex(1, c.a), md5_hex(5, c.b), c.b, c.a));
};

struct HashOnly {
  std::string a{};
  int b{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(md5_raw(16, c.a), md5_raw(1, c.b), c.b));
};

struct Daily {
  Millis a{};
  int b{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(day_of_month(c.a), c.a, reversed(c.b)));
};

struct Trace {
  std::string a{};
  std::int64_t b{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(md5_raw(8, c.a), raw(c.a), big_endian(c.b)));
};

struct RawFirst {
  std::string a{};
  std::uint8_t b{};
  std::int8_t c{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(raw(c.a), big_endian(c.b), desc(c.c)));
};

struct Binary {
  std::int16_t a{};
  int b{};
  std::uint8_t c{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(big_endian(c.a), desc(big_endian(c.b)), desc(big_endian(c.c))));
};

struct Joined {
  int a{};
  int b{};
  int c{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(separator("_"), unpadded(c.a), unpadded(c.b), fixed(c.c, 5)));
};

struct JoinedText {
  std::string a{};
  std::string b{};
  Date c{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(separator("#"), c.a, desc(c.b), unpadded(c.c)));
};

struct PhoneCall {
  std::string a{};
  Millis b{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(reversed(c.a), desc(c.b)));
};

struct Padded {
  std::string a{};
  int b{};
  std::string c{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(fixed(c.a, 3), desc(fixed(c.b, 2)), desc(fixed(c.c, 2))));
};

struct Coded {
  int a{};
  int b{};
  int c{};
  Money d{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(part<Biased>(c.a), desc(part<Biased>(c.b)), part<Zigzag>(c.c), c.d));
};

struct Serial {
  std::string a{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(serial(c.a, "X", 4)));
};

struct SerialDown {
  bool a{};
  std::string b{};
  std::size_t tag = 0;
  HBDAO_ENTITY(key(c.a, desc(serial(c.b, "X", 4))));
};

}  // namespace layouts
