#pragma once

#include "money.hpp"

#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <random>
#include <string>
#include <string_view>
#include <type_traits>

namespace hbdao::test {

/// `HBDAO_TEST_SEED` tries other data and queries.
inline std::uint64_t property_seed() {
  const char* text = std::getenv("HBDAO_TEST_SEED");  // NOLINT(concurrency-mt-unsafe)
  return text != nullptr ? std::stoull(text) : 1;
}

/// Seeded values that crowd around zero and around each type's edges.
class Draw {
 public:
  explicit Draw(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool one_in(std::size_t count) { return below(count) == 0; }

  template <class Range>
  const auto& pick(const Range& range) {
    return range[below(range.size())];
  }
  template <class T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

  template <class V>
  V any() {
    if constexpr (std::is_same_v<V, std::string>) {
      return text();
    } else if constexpr (std::is_same_v<V, bool>) {
      return one_in(2);
    } else if constexpr (std::is_enum_v<V>) {
      return static_cast<V>(between(-2, 7));
    } else if constexpr (std::is_integral_v<V>) {
      return whole<V>();
    } else if constexpr (std::is_floating_point_v<V>) {
      return real<V>();
    } else if constexpr (std::is_same_v<V, Counter>) {
      return whole<std::int64_t>();
    } else if constexpr (std::is_same_v<V, Money>) {
      return Money{between(-3, 12) * 95};
    } else if constexpr (std::is_same_v<V, std::chrono::year_month_day>) {
      const int day = one_in(8) ? between(-4'000'000, 4'000'000) : between(15'700, 15'770);
      return one_in(30) ? V{} : V{std::chrono::sys_days{std::chrono::days{day}}};
    } else if constexpr (requires { V::limit; }) {
      // A decimal, often equal to one of another scale.
      const int scale = between(-1, 3);
      return one_in(8) ? V(whole<std::int64_t>(), scale) * whole<std::int64_t>()
                       : V(between(-30, 30) * 5, 1).rounded(scale);
    } else if constexpr (requires(V span) { span.count(); }) {
      return V{whole<typename V::rep>()};
    } else if constexpr (requires { typename V::value_type; }) {
      return V(below(3), static_cast<typename V::value_type>(between(-1, 1)));
    } else {
      return time<V>();
    }
  }

 private:
  template <class V>
  V whole() {
    using Limits = std::numeric_limits<V>;
    switch (below(8)) {
      case 0:
        return one_of<V>({Limits::min(), Limits::min() + 1, Limits::max() - 1, Limits::max()});
      case 1:
        return static_cast<V>(engine_() >> below(64));
      case 2:
        return static_cast<V>(one_of({-1000, -100, 100, 256, 1000, 100'000}) + between(-2, 2));
      default:
        return static_cast<V>(between(-12, 24));
    }
  }

  template <class V>
  V real() {
    using Limits = std::numeric_limits<V>;
    const V sign = one_in(3) ? -1 : 1;
    switch (below(6)) {
      case 0:
        return sign * one_of<V>({0, Limits::infinity(), Limits::quiet_NaN(), Limits::max(),
                                 Limits::denorm_min(), V(1e10), V(0.1), V(16'777'217), V(1e15)});
      case 1:
        return sign * static_cast<V>(std::ldexp(between(1, 1'000'000), between(-60, 60)));
      case 2:
        return std::nextafter(static_cast<V>(between(-3, 12)), sign * Limits::infinity());
      default:
        return static_cast<V>(between(-12, 48)) / 4;
    }
  }

  template <class V>
  V time() {
    using Tick = typename V::duration;
    if (one_in(6)) {
      return V{Tick{whole<typename Tick::rep>()}};
    }
    const std::chrono::seconds january_2013{1'356'998'400};
    const auto near = january_2013 + std::chrono::hours{between(-20, 60) * 12};
    return V{std::chrono::floor<Tick>(near) + Tick{one_of({0, 0, 0, -1, 1, 60, 500})}};
  }

  std::string text() {
    using namespace std::string_view_literals;
    static constexpr std::array plain{"a"sv, "b"sv, "ab"sv, "A"sv, "1"sv, "10"sv};
    static constexpr std::array odd{
        "\0"sv, "\1"sv, "\2"sv, "\xFF"sv,   "\xFF"sv, "\xFE"sv, "\xC3"sv, "\xA9"sv,  "\xE4\xB8"sv,
        "\n"sv, " "sv,  "_"sv,  "#"sv,      "中"sv,   "文"sv,   "é"sv,    "É"sv,     "Σ"sv,
        "σ"sv,  "ς"sv,  "k"sv,  "\u212A"sv, "S"sv,    "ſ"sv,    "i"sv,    "İ"sv,     "ı"sv,
        "ß"sv,  "ẞ"sv,  "ǅ"sv,  "ǆ"sv,      "𐐀"sv,    "𐐨"sv,    ".*"sv,   "."sv,     "\\E"sv,
        "\\"sv, "("sv,  "[a"sv, "$"sv,      "^"sv,    "|"sv,    "?"sv,    "\uFFFD"sv};
    std::string made;
    for (std::size_t pieces = one_in(40) ? 600 : below(4); pieces > 0; --pieces) {
      made += one_in(2) ? pick(plain) : pick(odd);
    }
    return made;
  }

  std::mt19937_64 engine_;
};

}  // namespace hbdao::test
