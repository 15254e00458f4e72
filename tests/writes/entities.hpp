#pragma once

#include <hbdao/entity.hpp>

struct Seat {
  int id = 0;
  std::string flight{};
  std::optional<int> number{};

  HBDAO_ENTITY(key(c.id), unique("seat", c.flight, c.number));
};

struct Session {
  std::string id{};
  std::string user{};
  int clicks = 0;

  HBDAO_ENTITY(key(c.id), ttl(std::chrono::minutes(30)), index("by_user", c.user),
               field(c.clicks, family("d")));
};

struct EternalSession {
  std::string id{};

  HBDAO_ENTITY(table("T_SESSION"), key(c.id));
};

/// Builds of one entity, oldest first.
namespace note {

struct Bare {
  int id = 0;
  std::string topic{};

  HBDAO_ENTITY(table("NOTES"), key(c.id), splits({"00000001000"}));
};

struct Indexed {
  int id = 0;
  std::string topic{};

  HBDAO_ENTITY(table("NOTES"), key(c.id), index("by_topic", c.topic));
};

struct Unique {
  int id = 0;
  std::string topic{};

  HBDAO_ENTITY(table("NOTES"), key(c.id), unique("topic", c.topic));
};

struct Counted {
  int id = 0;
  std::string topic{};
  hbdao::Counter reads{};

  HBDAO_ENTITY(table("NOTES"), key(c.id));
};

struct Versioned {
  int id = 0;
  std::string topic{};
  std::uint64_t version = 0;

  HBDAO_ENTITY(table("NOTES"), key(c.id), version(c.version));
};

struct Ranked {
  int id = 0;
  int rank = 5;

  HBDAO_ENTITY(table("NOTES"), key(c.id), index("by_rank", c.rank));
};

struct RankedHigher {
  int id = 0;
  int rank = 7;

  HBDAO_ENTITY(table("NOTES"), key(c.id), index("by_rank", c.rank));
};

struct RankedElsewhere {
  int id = 0;
  int rank = 5;

  HBDAO_ENTITY(table("NOTES"), key(c.id), index("by_rank", c.rank), field(c.rank, family("d")));
};

}  // namespace note

namespace trip {

struct Old {
  struct Route {
    std::string from{};
  };
  int id = 0;
  std::optional<Route> route{};
  int seats = 0;

  HBDAO_ENTITY(table("TRIPS"), key(c.id), ttl(std::chrono::hours(12)));
};

struct New {
  struct Route {
    std::string from{};
    std::string to{};
  };
  int id = 0;
  std::optional<Route> route{};
  int seats = 0;
  int fare = 0;

  HBDAO_ENTITY(table("TRIPS"), key(c.id), ttl(std::chrono::hours(12)), field(c.fare, family("d")),
               index("by_seats", c.seats));
};

}  // namespace trip

namespace refused {

struct CounterWithDefault {
  int id = 0;
  hbdao::Counter hits{5};
  HBDAO_ENTITY(key(c.id));
};

struct ExpiringCounter {
  int id = 0;
  hbdao::Counter hits{};
  HBDAO_ENTITY(key(c.id), ttl(std::chrono::hours(1)));
};

struct IndexedVersion {
  int id = 0;
  std::int64_t version = 0;
  HBDAO_ENTITY(key(c.id), version(c.version), index("by_version", c.version));
};

struct UniqueHash {
  int id = 0;
  std::string name{};
  HBDAO_ENTITY(key(c.id), unique("name", md5_hex(4, c.name)));
};

struct NoLifetime {
  int id = 0;
  HBDAO_ENTITY(key(c.id), ttl(std::chrono::seconds(0)));
};

}  // namespace refused
