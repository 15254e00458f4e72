#pragma once

#include <hbdao/entity.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

/// The entities of the manual's pages on queries and keys.
namespace manual {

struct Order {
  std::string customer{};
  int number = 0;
  int cents = 0;
  std::optional<std::string> coupon{};
  std::chrono::sys_seconds placed{};

  HBDAO_ENTITY(key(c.customer, desc(c.number)),  // A customer's orders, newest first.
               index("latest", salt(8, c.customer), desc(c.placed)));
};

struct Trace {
  std::string data{};
  std::int64_t time = 0;

  HBDAO_ENTITY(key(md5_raw(8, c.data), raw(c.data), big_endian(c.time)));
};

struct Line {
  int order = 0;
  int box = 0;
  int item = 0;

  HBDAO_ENTITY(key(separator("_"), unpadded(c.order), unpadded(c.box), fixed(c.item, 5)));
};

struct PhoneCall {
  std::string phone{};
  std::chrono::sys_seconds started{};

  HBDAO_ENTITY(key(reversed(c.phone), desc(c.started)));
};

}  // namespace manual
