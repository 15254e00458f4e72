#pragma once

#include <hbdao/entity.hpp>

#include <stdexcept>
#include <vector>

namespace shop {

enum class Color { red, green, verdant = green, blue };
enum class Rights : std::uint8_t { read = 1, write = 2, run = 4 };
enum class Slope : std::int8_t { down = -1, flat };

struct Scalars {
  int id{};
  std::string text = "none";
  char letter = 'x';
  bool flag = true;
  std::int8_t tiny = -1;
  std::uint64_t huge = 7;
  float ratio = 0.5F;
  double amount = 2.5;
  Color color = Color::blue;
  Rights rights = Rights::read;
  Slope slope = Slope::flat;
  std::chrono::sys_time<std::chrono::milliseconds> at{};
  std::chrono::local_seconds wall{};
  std::chrono::year_month_day day{};
  std::optional<std::string> remark{};
  std::optional<int> count{};

  bool operator==(const Scalars&) const = default;
  HBDAO_ENTITY(key(c.id));
};

struct Position {
  double lat{};
  double lon{};
  bool operator==(const Position&) const = default;
};

struct Address {
  std::string city = "Oslo";
  std::optional<int> zip{};
  std::optional<Position> position{};
  bool operator==(const Address&) const = default;
};

struct Wishes {
  std::optional<std::string> gift{};
  bool operator==(const Wishes&) const = default;
};

struct Customer {
  std::string id{};
  Address home{.city = "Bergen"};
  std::optional<Address> work{};
  std::optional<Wishes> wishes{};
  std::string note{};

  bool operator==(const Customer&) const = default;
  HBDAO_ENTITY(key(c.id), table("Clients.v-2"), family("main"),
               field(c.note, column("memo"), family("d")),
               field(c.work, column("JOB"), family("w")), field(c.home.zip, column("POST")));
};

enum class Size { small, large };

struct Percent {
  int value = 50;
  bool operator==(const Percent&) const = default;
};

struct Email {
  std::string address{};
  bool operator==(const Email&) const = default;
};

using Tags = std::vector<char>;

}  // namespace shop

/// Refuses with an empty optional when it writes, and by throwing when it reads.
template <>
struct hbdao::Codec<shop::Percent> {
  static constexpr std::string_view name = "percent";
  static std::optional<std::string> encode(const shop::Percent& share) {
    return share.value > 100 ? std::nullopt : std::optional(std::to_string(share.value) + "%");
  }
  static std::optional<shop::Percent> decode(std::string_view text) {
    return shop::Percent{std::stoi(std::string(text))};
  }
};

template <>
struct hbdao::Codec<shop::Size> {
  static std::string_view encode(shop::Size size) { return size == shop::Size::small ? "S" : "L"; }
  static std::optional<shop::Size> decode(std::string_view text) {
    if (text != "S" && text != "L") {
      return std::nullopt;
    }
    return text == "S" ? shop::Size::small : shop::Size::large;
  }
};

/// Has a value whose text is empty.
template <>
struct hbdao::Codec<shop::Tags> {
  static std::string encode(const shop::Tags& tags) { return {tags.begin(), tags.end()}; }
  static std::optional<shop::Tags> decode(std::string_view text) {
    return shop::Tags(text.begin(), text.end());
  }
};

/// Throws on the type's own default.
template <>
struct hbdao::Codec<shop::Email> {
  static std::string encode(const shop::Email& email) {
    return email.address.empty() ? throw std::invalid_argument("no address") : email.address;
  }
  static std::optional<shop::Email> decode(std::string_view text) {
    return shop::Email{std::string(text)};
  }
};

namespace shop {

struct Offer {
  std::string id{};
  Percent discount{};
  Size size = Size::large;
  Tags tags{'n', 'e', 'w'};
  std::optional<Tags> more_tags{};

  bool operator==(const Offer&) const = default;
  HBDAO_ENTITY(key(c.id));
};

struct Contact {
  int id{};
  Email email{};
  HBDAO_ENTITY(key(c.id));
};

}  // namespace shop

namespace vendor::v2 {

struct Part {
  std::string number;
  int weight;
};

}  // namespace vendor::v2

HBDAO_ENTITY_FOR(vendor::v2::Part, key(c.number), field(c.weight, column("GRAMS")));
