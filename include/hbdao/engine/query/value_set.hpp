#pragma once

#include <hbdao/engine/query/test.hpp>
#include <hbdao/engine/schema/field.hpp>
#include <hbdao/engine/schema/part.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// A place in a member's sort order: just before this value, or after all if there is none.
using Cut = std::optional<Value>;

inline Value lowest_value(const Field& field) {
  if (field.kind() == Kind::real) {
    return -std::numeric_limits<double>::infinity();
  }
  return field.type->to_integer != nullptr ? Value(field.type->lowest()) : Value(std::string());
}

enum class Edge { at, past };

template <class Real>
double first_real(double operand, Edge edge) {
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  double first = static_cast<Real>(operand);
  if (first < operand || (first == operand && edge == Edge::past)) {
    first = first == infinity ? std::numeric_limits<double>::quiet_NaN()
                              : std::nextafter(static_cast<Real>(first), infinity);
  }
  return first == 0 ? 0.0 : first;
}

/// The first value that the member can hold at, or past, `operand`.
inline Cut first_value(const Field& field, const Value& operand, Edge edge) {
  if (is_null(operand)) {
    return edge == Edge::at ? operand : lowest_value(field);
  }
  if (const auto* text = std::get_if<std::string>(&operand)) {
    return edge == Edge::at ? *text : *text + '\0';
  }
  if (const auto* real = std::get_if<double>(&operand)) {
    if (std::isnan(*real)) {
      return edge == Edge::at ? Cut(operand) : std::nullopt;
    }
    return field.type->bytes == sizeof(float) ? first_real<float>(*real, edge)
                                              : first_real<double>(*real, edge);
  }
  const model::ValueType& type = *field.type;
  Integer first =
      std::max(std::get<Integer>(operand) + (edge == Edge::past ? 1 : 0), type.lowest());
  first += (type.step - first % type.step) % type.step;
  return first <= type.highest() ? Cut(first) : std::nullopt;
}

/// Some of one member's values, as half-open intervals of its sort order.
class ValueSet {
 public:
  struct Interval {
    Value low;
    Cut high;
  };

  ValueSet() = default;
  ValueSet(const Cut& low, const Cut& high) { append(low, high); }

  static ValueSet domain(const Field& field) {
    return {field.nullable() ? Value() : lowest_value(field), std::nullopt};
  }

  /// Adds an interval that starts no earlier than the last one ends.
  void append(const Cut& low, const Cut& high) {
    if (!low || (high && !sorts_before(*low, *high))) {
      return;
    }
    if (!cuts_.empty() && !sorts_before(cuts_.back(), *low)) {
      cuts_.pop_back();
    } else {
      cuts_.push_back(*low);
    }
    if (high) {
      cuts_.push_back(*high);
    }
  }

  [[nodiscard]] bool empty() const { return cuts_.empty(); }
  [[nodiscard]] std::size_t size() const { return (cuts_.size() + 1) / 2; }

  [[nodiscard]] Interval operator[](std::size_t i) const {
    return {cuts_[2 * i], 2 * i + 1 < cuts_.size() ? Cut(cuts_[2 * i + 1]) : std::nullopt};
  }

  [[nodiscard]] bool contains(const Value& value) const {
    return (std::ranges::upper_bound(cuts_, value, sorts_before) - cuts_.begin()) % 2 == 1;
  }

  /// Every value, unless there are more than `most`.
  [[nodiscard]] std::optional<std::vector<Value>> values(const Field& field,
                                                         std::size_t most) const {
    std::vector<Value> all;
    for (std::size_t i = 0; i < size(); ++i) {
      const auto [low, high] = (*this)[i];
      // Between two texts or floats there are too many to try.
      const std::size_t allowed = field.type->to_integer != nullptr ? most : all.size() + 2;
      for (Cut next = low; next && (!high || sorts_before(*next, *high));
           next = first_value(field, *next, Edge::past)) {
        if (all.size() == std::min(most, allowed)) {
          return std::nullopt;
        }
        all.push_back(*next);
      }
    }
    return all;
  }

  friend ValueSet operator&(const ValueSet& a, const ValueSet& b) {
    return merge(a, b, [](bool in_a, bool in_b) { return in_a && in_b; });
  }
  friend ValueSet operator|(const ValueSet& a, const ValueSet& b) {
    return merge(a, b, [](bool in_a, bool in_b) { return in_a || in_b; });
  }
  friend ValueSet operator-(const ValueSet& a, const ValueSet& b) {
    return merge(a, b, [](bool in_a, bool in_b) { return in_a && !in_b; });
  }

 private:
  static ValueSet merge(const ValueSet& a, const ValueSet& b, bool (*keep)(bool, bool)) {
    ValueSet merged;
    std::size_t i = 0;
    std::size_t j = 0;
    while (i < a.cuts_.size() || j < b.cuts_.size()) {
      const bool from_a =
          i < a.cuts_.size() && (j == b.cuts_.size() || !sorts_before(b.cuts_[j], a.cuts_[i]));
      const bool from_b =
          j < b.cuts_.size() && (i == a.cuts_.size() || !sorts_before(a.cuts_[i], b.cuts_[j]));
      const Value& cut = from_a ? a.cuts_[i] : b.cuts_[j];
      i += from_a ? 1 : 0;
      j += from_b ? 1 : 0;
      if (keep(i % 2 == 1, j % 2 == 1) != (merged.cuts_.size() % 2 == 1)) {
        merged.cuts_.push_back(cut);
      }
    }
    return merged;
  }

  /// The set begins at the first, ends at the second, begins again at the third...
  std::vector<Value> cuts_;
};

inline std::optional<ValueSet> values_where_true(const Test& test) {
  const Field& field = *test.field;
  if (test.op == Op::equal) {
    ValueSet set;
    for (const Value& operand : test.operands) {
      set.append(first_value(field, operand, Edge::at), first_value(field, operand, Edge::past));
    }
    return set;
  }
  if (test.op > Op::starts_with || field.kind() == Kind::opaque) {
    return std::nullopt;
  }
  const Value& operand = test.operands[0];
  if (is_null(operand) || is_nan(view(operand))) {
    return ValueSet();
  }
  if (test.op == Op::starts_with) {
    const std::string end = after_prefix(test.text());
    return ValueSet(operand, end.empty() ? std::nullopt : Cut(end));
  }
  const bool past = test.op == Op::less_equal || test.op == Op::greater;
  const Cut cut = first_value(field, operand, past ? Edge::past : Edge::at);
  if (test.op == Op::less || test.op == Op::less_equal) {
    return ValueSet(lowest_value(field), cut);
  }
  return ValueSet(cut, field.kind() == Kind::real ? Cut(std::nan("")) : std::nullopt);
}

/// The values for which a test of one member gives `outcome`; none if no set can say.
inline std::optional<ValueSet> values_where(const Test& test, bool outcome) {
  const auto set = values_where_true(test);
  if (!set) {
    return std::nullopt;
  }
  const ValueSet domain = ValueSet::domain(*test.field);
  return outcome ? domain & *set : domain - *set;
}

}  // namespace hbdao::engine
