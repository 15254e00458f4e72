#pragma once

#include "oracle.hpp"
#include "subject.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

/// Random tests of one member, each made once as a condition and once in plain C++.
namespace hbdao::test {

/// A member's value in each row.
template <class V>
using Values = std::function<std::optional<V>(std::size_t row)>;

/// The six comparisons, `between` and `in`, on a column.
template <class W>
using Builder =
    std::function<model::Predicate::Ptr(std::size_t op, const std::vector<std::optional<W>>&)>;

template <class W, class Path>
Builder<W> builder_for(const Column<Path>& column) {
  return [column](std::size_t op, const std::vector<std::optional<W>>& operands) {
    if (op == 7) {
      return column.in(operands).tree();
    }
    const std::optional<W>& x = operands[0];
    return (op == 0   ? column == x
            : op == 1 ? x != column
            : op == 2 ? column < x
            : op == 3 ? x >= column
            : op == 4 ? column > x
            : op == 5 ? column >= x
                      : column.between(x, operands[1]))
        .tree();
  };
}

template <class V, class W>
Check comparison(const std::string& name, const Values<V>& values, const Builder<W>& build,
                 std::size_t op, const std::vector<std::optional<W>>& operands) {
  static constexpr std::array words{"==", "!=", "<", "<=", ">", ">=", "between", "in"};
  std::string text = name + " " + words.at(op);
  for (const auto& operand : operands) {
    text += " " + oracle::show(operand);
  }
  const auto holds = [values, op, operands](std::size_t row) {
    const std::optional<V> value = values(row);
    if (op < 2 || op == 7) {
      const auto is_equal = [&value](const auto& operand) { return oracle::equal(value, operand); };
      return std::any_of(operands.begin(), operands.end(), is_equal) != (op == 1);
    }
    const std::partial_ordering order = oracle::compare(value, operands[0]);
    return op == 2   ? std::is_lt(order)
           : op == 3 ? std::is_lteq(order)
           : op == 4 ? std::is_gt(order)
                     : std::is_gteq(order) &&
                           (op == 5 || std::is_lteq(oracle::compare(value, operands[1])));
  };
  return {build(op, operands), holds, "(" + text + ")"};
}

/// Compares with operands of type `W`: stored values where it is the member's own, and fresh ones.
template <class V, class W>
std::function<Check(Draw&)> comparisons(const std::string& name, const Values<V>& values,
                                        std::size_t rows, const Builder<W>& build) {
  return [=](Draw& draw) {
    const std::size_t op = draw.below(8);
    std::vector<std::optional<W>> operands(op < 6    ? 1
                                           : op == 6 ? 2
                                                     : draw.below(draw.one_in(8) ? 300 : 6));
    for (auto& operand : operands) {
      if (!draw.one_in(15)) {
        operand = draw.any<W>();
      }
      if constexpr (std::is_same_v<V, W>) {
        operand = draw.one_in(3) ? operand : values(draw.below(rows));
      }
    }
    if (op == 6 && std::is_gt(oracle::compare(operands[0], operands[1])) && !draw.one_in(8)) {
      std::swap(operands[0], operands[1]);
    }
    return comparison(name, values, build, op, operands);
  };
}

/// `starts_with`, `contains`, `icontains` and `matches`, on a column.
using SearchBuilder = std::function<model::Predicate::Ptr(std::size_t op, std::string_view)>;

template <class Path>
SearchBuilder search_builder_for(const Column<Path>& column) {
  return [column](std::size_t op, std::string_view text) {
    return (op == 0   ? column.starts_with(text)
            : op == 1 ? column.contains(text)
            : op == 2 ? column.icontains(text)
                      : column.matches(text))
        .tree();
  };
}

inline std::function<Check(Draw&)> searches(const std::string& name,
                                            const Values<std::string>& values, std::size_t rows,
                                            const SearchBuilder& build) {
  return [=](Draw& draw) {
    static constexpr std::array words{" starts_with ", " contains ", " icontains ", " matches "};
    const std::size_t op = draw.below(4);
    const oracle::Pattern& pattern = draw.pick(oracle::patterns);
    std::string wanted = draw.any<std::string>();
    if (op == 3) {
      wanted = pattern.regex;
    } else if (!draw.one_in(3)) {
      wanted = values(draw.below(rows)).value_or("");
      wanted.erase(0, op == 0 ? 0 : draw.below(wanted.size() / 2 + 1));
      wanted.resize(wanted.size() - draw.below(wanted.size() / 2 + 1));
    }
    const auto holds = [values, op, wanted, pattern](std::size_t row) {
      const auto text = values(row);
      return text && (op == 0   ? text->starts_with(wanted)
                      : op == 1 ? text->find(wanted) != std::string::npos
                      : op == 2 ? oracle::contains_in_any_case(*text, wanted)
                                : pattern.is_found_in(*text));
    };
    return Check{build(op, wanted), holds,
                 "(" + name + words.at(op) + oracle::show(std::optional(wanted)) + ")"};
  };
}

template <class Mask, class Path, class V>
std::function<Check(Draw&)> bit_tests(const Column<Path>& column, const Values<V>& values) {
  return [=](Draw& draw) {
    const Mask mask = draw.any<Mask>();
    const bool all = draw.one_in(2);
    const auto holds = [values, mask, all](std::size_t row) {
      using Bits = std::conditional_t<std::is_enum_v<V>, int, std::common_type_t<V, Mask>>;
      const auto value = values(row);
      const Bits shared = value ? static_cast<Bits>(*value) & static_cast<Bits>(mask) : 0;
      return value && (all ? shared == static_cast<Bits>(mask) : shared != 0);
    };
    return Check{(all ? column.all_bits(mask) : column.any_bits(mask)).tree(), holds,
                 "(" + std::string(column.hbdao_member.name) + (all ? " all_bits " : " any_bits ") +
                     oracle::show(std::optional(mask)) + ")"};
  };
}

}  // namespace hbdao::test
