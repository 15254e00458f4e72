#pragma once

#include <hbdao/mapping/condition.hpp>
#include <hbdao/mapping/member_path.hpp>
#include <hbdao/mapping/operands.hpp>
#include <hbdao/model/entity.hpp>

#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>

namespace hbdao {

/// Names one member in annotations and queries, as in `c.priority`.
///
/// Null equals only null. Every other test of a null member is false, and `!` is plain negation.
template <class Path>
struct Column {
  // These start with `hbdao_`, so that a nested struct's members cannot hide them.
  using hbdao_path = Path;
  using hbdao_condition = Condition<typename Path::Entity>;
  model::Member hbdao_member;

  constexpr Column(model::Member& parent, std::string_view name)
      : hbdao_member{name, &detail::member_access<Path>, &parent, parent.last_child} {
    parent.last_child = &hbdao_member;
  }

  [[nodiscard]] hbdao_condition is_null() const { return *this == std::nullopt; }

  /// Equal to one of `values`: a braced list or any container.
  template <class Range>
  [[nodiscard]] hbdao_condition in(const Range& values) const {
    return detail::test_any<Path, model::Op::equal>(hbdao_member, values);
  }
  template <class Operand = typename Path::Value>
  [[nodiscard]] hbdao_condition in(std::initializer_list<Operand> values) const {
    return detail::test_any<Path, model::Op::equal>(hbdao_member, values);
  }

  /// Both ends are included.
  template <class Low, class High>
  [[nodiscard]] hbdao_condition between(const Low& low, const High& high) const {
    // One mistake should be one error, not one for each end.
    if constexpr (detail::can_test<Path, model::Op::greater_equal, Low>) {
      return *this >= low && *this <= high;
    } else {
      return *this >= low;
    }
  }

  [[nodiscard]] hbdao_condition starts_with(std::string_view text) const {
    return detail::test<Path, model::Op::starts_with>(hbdao_member, text);
  }
  [[nodiscard]] hbdao_condition contains(std::string_view text) const
    requires(!detail::HasElements<Path>)
  {
    return detail::test<Path, model::Op::contains>(hbdao_member, text);
  }
  /// For a container: whether one of its elements equals `element`.
  template <detail::HasElements Same = Path>
  [[nodiscard]] hbdao_condition contains(typename Same::Value::value_type element) const {
    return detail::test_element<Path>(hbdao_member, std::move(element));
  }
  /// `contains`, on UTF-8, whatever the letter case.
  [[nodiscard]] hbdao_condition icontains(std::string_view text) const {
    return detail::test<Path, model::Op::icontains>(hbdao_member, text);
  }
  /// Searches for a regular expression in Perl's syntax, on the code points of UTF-8.
  [[nodiscard]] hbdao_condition matches(std::string_view pattern) const {
    return detail::test<Path, model::Op::matches>(hbdao_member, pattern);
  }

  /// `(value & mask) != 0`.
  [[nodiscard]] hbdao_condition any_bits(const auto& mask) const {
    return detail::test_bits<Path, model::Op::any_bits>(hbdao_member, mask);
  }
  /// `(value & mask) == mask`.
  [[nodiscard]] hbdao_condition all_bits(const auto& mask) const {
    return detail::test_bits<Path, model::Op::all_bits>(hbdao_member, mask);
  }
};

namespace detail {

template <class T>
concept IsColumn = requires { typename T::hbdao_condition; };

}  // namespace detail

// Defines `column SYMBOL value`, and its mirror image `value MIRRORED column`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HBDAO_DETAIL_COMPARISON(symbol, mirrored, sign, op)                                 \
  template <class Path, class Operand>                                                      \
  Condition<typename Path::Entity> operator symbol(const Column<Path>& column,              \
                                                   const Operand& operand) {                \
    return sign detail::test<Path, model::Op::op>(column.hbdao_member, operand);            \
  }                                                                                         \
  template <class Path, class Operand>                                                      \
    requires(!detail::IsColumn<Operand>)                                                    \
  Condition<typename Path::Entity> operator mirrored(const Operand& operand,                \
                                                     const Column<Path>& column) {          \
    return sign detail::test<Path, model::Op::op>(column.hbdao_member, operand);            \
  }                                                                                         \
  /* std::optional's own operators would be ambiguous with those. */                        \
  template <class Path, class Operand>                                                      \
  Condition<typename Path::Entity> operator symbol(const Column<Path>& column,              \
                                                   const std::optional<Operand>& operand) { \
    return sign detail::test<Path, model::Op::op>(column.hbdao_member, operand);            \
  }                                                                                         \
  template <class Path, class Operand>                                                      \
  Condition<typename Path::Entity> operator mirrored(const std::optional<Operand>& operand, \
                                                     const Column<Path>& column) {          \
    return sign detail::test<Path, model::Op::op>(column.hbdao_member, operand);            \
  }
// NOLINTEND(bugprone-macro-parentheses)

HBDAO_DETAIL_COMPARISON(==, ==, , equal)
HBDAO_DETAIL_COMPARISON(!=, !=, !, equal)
HBDAO_DETAIL_COMPARISON(<, >, , less)
HBDAO_DETAIL_COMPARISON(<=, >=, , less_equal)
HBDAO_DETAIL_COMPARISON(>, <, , greater)
HBDAO_DETAIL_COMPARISON(>=, <=, , greater_equal)

#undef HBDAO_DETAIL_COMPARISON

}  // namespace hbdao
