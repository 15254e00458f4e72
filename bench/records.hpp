#pragma once

#include <hbdao/entity.hpp>

namespace bench {

/// Ten text columns under a key that the caller chooses.
struct Record {
  std::string id{};
  std::string f0{};
  std::string f1{};
  std::string f2{};
  std::string f3{};
  std::string f4{};
  std::string f5{};
  std::string f6{};
  std::string f7{};
  std::string f8{};
  std::string f9{};

  HBDAO_ENTITY(key(c.id));
};

/// The same under a serial key, with the reverse index.
struct Ticket {
  std::string id{};
  std::string f0{};
  std::string f1{};
  std::string f2{};
  std::string f3{};
  std::string f4{};
  std::string f5{};
  std::string f6{};
  std::string f7{};
  std::string f8{};
  std::string f9{};

  HBDAO_ENTITY(key(serial(c.id, "T", 9)), index("newest", desc(c.id)));
};

/// The same, stored newest first.
struct Notice {
  std::string id{};
  std::string f0{};
  std::string f1{};
  std::string f2{};
  std::string f3{};
  std::string f4{};
  std::string f5{};
  std::string f6{};
  std::string f7{};
  std::string f8{};
  std::string f9{};

  HBDAO_ENTITY(key(desc(serial(c.id, "T", 9))));
};

}  // namespace bench
