#pragma once

#include <hbdao/core/bytes.hpp>
#include <hbdao/mapping/counter.hpp>

#include <array>
#include <chrono>
#include <cmath>
#include <compare>
#include <cstddef>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

/// What conditions and orders mean, in plain C++ that shares nothing with the engine.
namespace hbdao::test::oracle {

template <class T>
concept TimePoint = requires(T time) { time.time_since_epoch(); };

/// C++'s own comparison, but free of overflow and of conversions between signs.
template <class A, class B>
std::partial_ordering compare(const A& a, const B& b) {
  if constexpr (std::is_same_v<A, B>) {
    return a <=> b;
  } else if constexpr (std::is_same_v<A, Counter>) {
    return compare(a.value, b);
  } else if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
    return std::cmp_greater(a, b) <=> std::cmp_less(a, b);
  } else if constexpr (TimePoint<A> && TimePoint<B>) {
    __extension__ using Wide = __int128;
    return Wide{a.time_since_epoch().count()} * A::period::num * B::period::den <=>
           Wide{b.time_since_epoch().count()} * B::period::num * A::period::den;
  } else if constexpr (requires { a.count() + b.count(); }) {
    using std::chrono::sys_time;
    return compare(sys_time<A>(a), sys_time<B>(b));
  } else {
    using Common = std::common_type_t<A, B>;
    return static_cast<Common>(a) <=> static_cast<Common>(b);
  }
}

/// Null equals only null, and is otherwise unordered.
template <class A, class B>
std::partial_ordering compare(const std::optional<A>& a, const std::optional<B>& b) {
  return a && b ? compare(*a, *b) : std::partial_ordering::unordered;
}

template <class A, class B>
bool equal(const std::optional<A>& a, const std::optional<B>& b) {
  return (!a && !b) || std::is_eq(compare(a, b));
}

/// Null first and NaN last.
template <class V>
int sort_order(const std::optional<V>& a, const std::optional<V>& b) {
  const auto rank = [](const std::optional<V>& value) {
    return !value ? 0 : equal(value, value) ? 1 : 2;
  };
  const std::partial_ordering order = compare(a, b);
  return std::is_lt(order) ? -1 : std::is_gt(order) ? 1 : rank(a) - rank(b);
}

/// Tells the two zeros apart, too.
template <class V>
bool identical(const std::optional<V>& a, const std::optional<V>& b) {
  if constexpr (std::is_floating_point_v<V>) {
    if (a && b && *a == 0 && std::signbit(*a) != std::signbit(*b)) {
      return false;
    }
  }
  return sort_order(a, b) == 0;
}

template <class V>
std::string show(const std::optional<V>& value) {
  std::ostringstream out;
  if (!value) {
    return "null";
  }
  if constexpr (std::is_same_v<V, std::string>) {
    out << '"' << escape(value->substr(0, 60)) << '"';
  } else if constexpr (std::is_arithmetic_v<V> || std::is_same_v<V, Counter>) {
    out.precision(17);
    out << +*value;
  } else if constexpr (std::is_enum_v<V>) {
    out << static_cast<int>(*value);
  } else if constexpr (TimePoint<V>) {
    out << value->time_since_epoch().count() << '*' << V::period::num << '/' << V::period::den;
  } else {
    const auto text = std::optional(Codec<V>::encode(*value));
    out << escape(*text);
  }
  return out.str();
}

/// A text's characters. A byte that starts no whole UTF-8 sequence is one by itself.
using Letters = std::vector<std::string_view>;
Letters letters_of(std::string_view text);

/// Knows the cases of just those letters that `Draw` uses.
bool contains_in_any_case(std::string_view text, std::string_view wanted);

struct Pattern {
  std::string_view regex;
  bool (*is_found_in)(std::string_view text);
};
extern const std::array<Pattern, 9> patterns;

}  // namespace hbdao::test::oracle
