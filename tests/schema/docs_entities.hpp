#pragma once

// The entities of docs/fields.md, existing-tables.md and schema.md.

#include <hbdao/decimal.hpp>
#include <hbdao/entity.hpp>
#include <hbdao/json.hpp>

#include <map>
#include <memory>
#include <vector>

namespace manual {

struct Line {
  std::string product{};
  int count = 1;
};

struct Basket {
  std::string id{};
  std::vector<Line> lines{};                  // LINES = [{"product":"tea","count":2}]
  std::map<std::string, std::string> tags{};  // TAGS.gift = yes
  hbdao::Versioned<hbdao::Decimal> total{};   // h:TOTAL = 7.90, and its nine earlier values
  std::chrono::minutes hold{30};              // HOLD = PT30M
  std::shared_ptr<std::string> cache{};       // not stored

  HBDAO_ENTITY(key(c.id), field(c.total, family("h", versions(10))), field(c.cache, transient()));
};

struct Rate {
  std::string currency{};
  double value = 0;

  HBDAO_ENTITY(key(c.currency), versions(100));
};

enum class State { waiting, running };

struct Chore {
  std::string queue{};
  std::int64_t number = 0;
  State state = State::waiting;
  std::int32_t attempts = 0;
  hbdao::Timestamp due{};

  HBDAO_ENTITY(foreign(guard(c.state)), table("chores"), family("c"), as_java_bytes(),
               key(c.queue, unpadded(c.number), separator("#")),  // mail#17
               field(c.state, column("state")), field(c.attempts, column("tries")),
               field(c.due, column("due")));
};

struct Click {
  std::string session{};
  std::string page{};
  std::string trace{};

  HBDAO_ENTITY(key(md5_hex(4, c.session), c.session), splits(16), compression("GZ"),
               family("c", bloom(hbdao::Bloom::row_column), block_encoding("FAST_DIFF")),
               field(c.trace, family("t", ttl(std::chrono::days(7)))));
};

namespace v1 {
struct Guest {
  std::string email{};
  std::string name{};
  int visits = 0;

  HBDAO_ENTITY(table("GUESTS"), key(c.email));
};
}  // namespace v1

namespace v2 {
struct Guest {
  std::string email{};
  std::string full_name{};
  int visits = 0;

  HBDAO_ENTITY(table("GUESTS"), key(c.email), field(c.full_name, formerly("NAME")),
               field(c.visits, column("VISITS2"), as_java_bytes(), formerly("VISITS", as_text())));
};
}  // namespace v2

namespace v3 {
struct Guest {
  std::string email{};
  std::string full_name{};

  HBDAO_ENTITY(table("GUESTS_SALTED"), key(salt(8, c.email), c.email));
};
}  // namespace v3

}  // namespace manual
