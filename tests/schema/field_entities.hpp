#pragma once

#include <hbdao/decimal.hpp>
#include <hbdao/entity.hpp>
#include <hbdao/json.hpp>

#include <array>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

enum class Shade { light, dark };
enum class Size { small, large };

struct Part {
  std::string name{};
  int count = 1;
  std::optional<Shade> shade{};
  std::vector<Part> parts{};

  bool operator==(const Part&) const = default;
};

struct Box {
  int width = 0;
  double weight = 0;

  bool operator==(const Box&) const = default;
};

/// Has no `Codec`.
class Secret {
 public:
  explicit Secret(int number = 0) : number_(number) {}
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

struct SecretDigits {
  static std::string encode(const Secret& secret) { return "#" + std::to_string(secret.number()); }
  static std::optional<Secret> decode(std::string_view text) {
    return Secret(std::stoi(std::string(text.substr(1))));
  }
};

struct Rich {
  std::string id{};
  std::vector<int> numbers{};
  std::set<std::string> tags{};
  std::vector<Part> parts{};
  nlohmann::json extra{};
  Box box{};
  std::map<int, std::vector<Shade>> shades{};
  hbdao::Blob bytes{};
  hbdao::Decimal price{};
  std::chrono::seconds timeout{90};
  Secret secret{};
  std::function<int()> hook{};
  int scratch = 7;

  HBDAO_ENTITY(key(c.id), field(c.box, as_json()), field(c.shades, as_json()),
               field(c.secret, as<SecretDigits>()), field(c.hook, transient()),
               field(c.scratch, transient()), index("by_price", c.price),
               index("by_timeout", c.timeout));
};

struct Shelf {
  std::string id{};
  std::string owner{};
  std::map<std::string, int> stock{};
  std::unordered_map<Size, std::string> labels{};
  std::map<std::int32_t, Box> boxes{};
  std::int64_t version = 0;

  bool operator==(const Shelf&) const = default;

  HBDAO_ENTITY(key(c.id), version(c.version), index("by_owner", c.owner),
               field(c.labels, qualifier_prefix("label:")),
               field(c.boxes, whole_family("boxes"), map_keys(as_java_bytes()), as_json()));
};

struct Ballot {
  std::string id{};
  std::map<std::string, int> votes{};
  HBDAO_ENTITY(key(c.id));
};

struct Stock {
  std::string id{};
  std::string name{};
  int rank = 5;
  hbdao::Versioned<int> price{};

  HBDAO_ENTITY(key(c.id), versions(4), index("by_rank", c.rank));
};

struct Rate {
  std::string id{};
  int value{};
  HBDAO_ENTITY(key(c.id), versions(3));
};

struct Offer {
  int count = 3;
  hbdao::Versioned<int> price{};
};

struct Stall {
  std::string id{};
  std::optional<Offer> offer{};
  std::map<hbdao::Decimal, int> by_price{};
  std::vector<int> sizes{};

  HBDAO_ENTITY(key(c.id), table("STALLS"), versions(3));
};

struct OtherStall {
  std::string id{};
  std::vector<std::string> sizes{};
  HBDAO_ENTITY(key(c.id), table("STALLS"));
};

struct MapBothWays {
  int id{};
  std::map<int, int> map{};
  HBDAO_ENTITY(key(c.id), field(c.map, map_keys(as_java_bytes()), as_json()));
};

struct Span {
  std::int16_t low = 0;
  std::int16_t high = 0;
};

struct Binary {
  std::int32_t id{};
  std::int8_t tiny{};
  std::uint16_t port{};
  std::int64_t big{};
  float ratio{};
  double exact{};
  bool done{};
  Shade shade{};
  Shade coded{};
  std::chrono::sys_seconds at{};
  std::chrono::milliseconds took{};
  hbdao::Timestamp seen{};
  int plain{};
  Span span{};

  HBDAO_ENTITY(key(md5_hex(2, c.id), c.id), as_java_bytes(), field(c.coded, as_java_bytes()),
               field(c.seen, as_epoch_millis_text()), field(c.plain, as_text()),
               field(c.span, as_text()), field(c.span.high, as_java_bytes()));
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TEN_MEMBERS(p) \
  int p##0 {}, p##1 {}, p##2 {}, p##3 {}, p##4 {}, p##5 {}, p##6 {}, p##7 {}, p##8 {}, p##9 {}
// NOLINTEND(bugprone-macro-parentheses)

struct Wide {
  int id{};
  TEN_MEMBERS(a);
  TEN_MEMBERS(b);
  TEN_MEMBERS(c);
  TEN_MEMBERS(d);
  TEN_MEMBERS(e);
  TEN_MEMBERS(f);
  TEN_MEMBERS(g);
  TEN_MEMBERS(h);
  TEN_MEMBERS(i);
  TEN_MEMBERS(j);
  TEN_MEMBERS(k);
  TEN_MEMBERS(l);

  HBDAO_ENTITY(key(c.id), field(c.a0, family("a")), field(c.l9, family("z")));
};

/// Whichever mistake `mistake` names.
inline int mistake = 0;

struct Mistaken {
  int id{};
  std::map<std::string, int> map{};
  std::string text{};
  hbdao::Versioned<int> history{};
  std::chrono::sys_time<std::chrono::microseconds> fine{};

  HBDAO_ENTITY(key(c.id), versions(mistake == 1 ? 1 : 2),
               field(c.map, qualifier_prefix(mistake == 2   ? "TE"
                                             : mistake == 3 ? ""
                                                            : "M.")),
               field(c.text, mistake == 4 ? as_java_bytes() : as_text()),
               field(c.fine, mistake == 5 ? as_epoch_millis() : as_text()),
               field(c.text, formerly(mistake == 6 ? "FINE" : "OLD")));
};
