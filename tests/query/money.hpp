#pragma once

#include <hbdao/entity.hpp>

#include <compare>
#include <optional>
#include <string>
#include <string_view>

/// A type that the engine cannot see into, and whose text does not sort as its values do.
struct Money {
  int cents = 0;
  auto operator<=>(const Money&) const = default;
};

template <>
struct hbdao::Codec<Money> {
  static std::string encode(const Money& money) { return std::to_string(money.cents) + "c"; }
  static std::optional<Money> decode(std::string_view text) {
    return Money{std::stoi(std::string(text))};
  }
};
