#pragma once

#include <hbdao/entity.hpp>
#include <hbdao/json.hpp>

#include <map>
#include <vector>

namespace bench {

/// A cell for each entry.
struct Profile {
  std::string id{};
  std::map<std::string, int> scores{};

  bool operator==(const Profile&) const = default;

  HBDAO_ENTITY(key(c.id));
};

struct Item {
  std::string product{};
  int count{};
  double price{};

  bool operator==(const Item&) const = default;
};

/// One cell of JSON.
struct Cart {
  std::string id{};
  std::vector<Item> items{};

  bool operator==(const Cart&) const = default;

  HBDAO_ENTITY(key(c.id));
};

struct Dozen {
  int a{}, b{}, c{}, d{}, e{}, f{}, g{}, h{}, i{}, j{}, k{}, l{};

  bool operator==(const Dozen&) const = default;
};

/// 120 cells in Java's binary form.
struct Survey {
  std::string id{};
  Dozen p0{}, p1{}, p2{}, p3{}, p4{}, p5{}, p6{}, p7{}, p8{}, p9{};

  bool operator==(const Survey&) const = default;

  HBDAO_ENTITY(key(c.id), as_java_bytes());
};

}  // namespace bench
