#pragma once

#include <hbdao/mapping/condition.hpp>
#include <hbdao/mapping/value_type.hpp>
#include <hbdao/model/predicate.hpp>

#include <chrono>
#include <concepts>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

/// Turns the C++ operands of a test into the engine's values, without changing what they mean.
namespace hbdao::detail {

template <class Member, class Operand>
constexpr bool is_comparable() {
  constexpr model::Kind kind = kind_of<Member>;
  if constexpr (std::same_as<Operand, std::nullopt_t>) {
    return true;
  } else if constexpr (is_optional<Operand>) {
    return is_comparable<Member, WithoutOptional<Operand>>();
  } else if constexpr (kind == model::Kind::text) {
    return std::convertible_to<const Operand&, std::string_view> &&
           !std::is_null_pointer_v<Operand>;
  } else if constexpr (kind == model::Kind::integer) {
    return kind_of<Operand> == model::Kind::integer;
  } else if constexpr (kind == model::Kind::real) {
    return Number<Operand> || OneOf<Operand, float, double>;
  } else if constexpr (kind == model::Kind::time && Time<Operand>) {
    return std::same_as<typename Member::clock, typename Operand::clock>;
  } else if constexpr (kind == model::Kind::time) {
    return std::same_as<Operand, std::chrono::year_month_day>;
  } else if constexpr (kind == model::Kind::duration) {
    return Duration<Operand>;
  } else if constexpr (kind == model::Kind::date || kind == model::Kind::opaque) {
    return Encodable<Member> && std::convertible_to<const Operand&, Member>;
  } else {
    return std::same_as<Member, Operand>;
  }
}

/// An opaque operand appears as its text, and is also added to `objects`.
template <class Member, class Operand>
void add_operand(const Operand& operand, model::Operands& values, std::vector<Member>* objects) {
  constexpr model::Kind kind = kind_of<Member>;
  if constexpr (std::same_as<Operand, std::nullopt_t>) {
    values.add_null();
  } else if constexpr (is_optional<Operand>) {
    operand ? add_operand(*operand, values, objects) : values.add_null();
  } else if constexpr (kind == model::Kind::text) {
    values.add(std::string_view(operand));
  } else if constexpr (kind == model::Kind::real) {
    values.add(double{static_cast<std::common_type_t<Member, Operand>>(operand)});
  } else if constexpr (kind == model::Kind::date) {
    values.add(to_integer(Member(operand)));
  } else if constexpr (kind == model::Kind::time && !Time<Operand>) {
    values.add(to_integer(std::chrono::sys_days(operand)));
  } else if constexpr (kind == model::Kind::opaque) {
    const auto add = [&values](std::string_view text) { values.add(text); };
    using Canonical = typename CanonicalOf<Codec<Member>>::Type;
    if (!encode_erased<Member, Canonical>(&objects->emplace_back(operand), add)) {
      add("");
    }
  } else {
    values.add(to_integer(operand));
  }
}

/// Uses the type's own `==` or `<`.
template <class Member, model::Op Op>
struct OpaqueComparison : model::OpaqueTest {
  std::vector<Member> operands;

  [[nodiscard]] bool holds(const void* erased) const override {
    const Member& value = *static_cast<const Member*>(erased);
    for (const Member& operand : operands) {
      if (compare(value, operand)) {
        return true;
      }
    }
    return false;
  }

  static bool compare(const Member& value, const Member& operand) {
    if constexpr (Op == model::Op::equal) {
      return value == operand;
    } else if constexpr (Op == model::Op::less) {
      return value < operand;
    } else if constexpr (Op == model::Op::less_equal) {
      return !(operand < value);
    } else if constexpr (Op == model::Op::greater) {
      return operand < value;
    } else {
      return !(value < operand);
    }
  }
};

template <class Member, model::Op Op>
constexpr bool supports() {
  using enum model::Op;
  constexpr model::Kind kind = kind_of<Member>;
  if constexpr (Op == any_bits || Op == all_bits) {
    return kind == model::Kind::integer || kind == model::Kind::enumeration;
  } else if constexpr (Op >= starts_with) {
    return kind == model::Kind::text;
  } else if constexpr (Op == equal) {
    return requires(const Member& value) { value == value; };
  } else {
    return requires(const Member& value) { value < value; };
  }
}

/// Tests `member` against each element of `operands`.
template <class Path, model::Op Op, class Range>
[[gnu::noinline]] Condition<typename Path::Entity> test_any(const model::Member& member,
                                                            const Range& operands) {
  using Member = typename Path::Value;
  using Operand = std::remove_cvref_t<decltype(*std::begin(operands))>;
  constexpr bool null_test = Op == model::Op::equal && std::same_as<Operand, std::nullopt_t>;
  constexpr bool has_cell =
      Path::stored && (!Path::spreads || (null_test && is_optional<typename Path::Declared>));
  constexpr bool supported = null_test || supports<Member, Op>();
  constexpr bool comparable = is_comparable<Member, Operand>();
  static_assert(has_cell, "this member has no cell of its own: test the member that has one");
  static_assert(!has_cell || supported,
                "this test does not suit the member's type: text tests need std::string, bit "
                "tests an integer or enum, and comparisons the type's own == or <");
  static_assert(!has_cell || !supported || comparable,
                "the value's type does not match the member's: convert the value");
  if constexpr (has_cell && supported && comparable) {
    auto node = model::make_predicate(Op);
    node->member = member;
    std::vector<Member>* objects = nullptr;
    if constexpr (kind_of<Member> == model::Kind::opaque && !null_test) {
      auto comparison = std::make_unique<OpaqueComparison<Member, Op>>();
      objects = &comparison->operands;
      node->opaque = std::move(comparison);
    }
    for (const auto& operand : operands) {
      add_operand<Member, Operand>(operand, node->operands, objects);
      if (node->operands.size() > model::max_in_values) {
        break;
      }
    }
    return Condition<typename Path::Entity>(std::move(node));
  } else {
    return {};
  }
}

template <class Path, model::Op Op, class Operand>
Condition<typename Path::Entity> test(const model::Member& member, const Operand& operand) {
  return test_any<Path, Op>(member, std::span<const Operand>(std::addressof(operand), 1));
}

template <class Member>
struct ElementTest : model::OpaqueTest {
  typename Member::value_type wanted;

  explicit ElementTest(typename Member::value_type element) : wanted(std::move(element)) {}

  [[nodiscard]] bool holds(const void* erased) const override {
    for (const auto& element : *static_cast<const Member*>(erased)) {
      if (element == wanted) {
        return true;
      }
    }
    return false;
  }
};

/// To a JSON document, `contains` would mean a key.
template <class T>
concept Elements = kind_of<T> == model::Kind::opaque && !requires { typename T::object_t; } &&
                   requires(T items, const typename T::value_type& item) {
                     *items.insert(items.end(), item) == item;
                   };

template <class Path>
concept HasElements = Path::stored && !Path::spreads && Elements<typename Path::Value>;

template <class Path, class Member = typename Path::Value>
Condition<typename Path::Entity> test_element(const model::Member& member,
                                              typename Member::value_type element) {
  auto node = model::make_predicate(model::Op::contains);
  node->member = member;
  // Its text tells this query from others, in tokens and in `explain`.
  Member alone{};
  alone.insert(alone.end(), element);
  std::vector<Member> unused;
  add_operand(alone, node->operands, &unused);
  node->opaque = std::make_unique<ElementTest<Member>>(std::move(element));
  return Condition<typename Path::Entity>(std::move(node));
}

/// Whether `test` would compile.
template <class Path, model::Op Op, class Operand>
inline constexpr bool can_test =
    Path::stored && !Path::spreads && supports<typename Path::Value, Op>() &&
    is_comparable<typename Path::Value, Operand>();

/// Converts the mask as `value & mask` does, so that `~3` suits an unsigned member.
template <class Path, model::Op Op, class Mask>
Condition<typename Path::Entity> test_bits(const model::Member& member, const Mask& mask) {
  using Member = typename Path::Value;
  if constexpr (Number<Member> && Number<Mask>) {
    return test<Path, Op>(member, static_cast<std::common_type_t<Member, Mask>>(mask));
  } else {
    return test<Path, Op>(member, mask);
  }
}

}  // namespace hbdao::detail
