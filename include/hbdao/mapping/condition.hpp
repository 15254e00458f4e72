#pragma once

#include <hbdao/model/predicate.hpp>

#include <utility>

namespace hbdao {

/// A test of entities, made from `columns<T>` and joined with `&&`, `||` and `!`.
/// It owns its operands and is cheap to copy. An empty one matches everything.
template <class T>
class Condition {
 public:
  Condition() = default;
  explicit Condition(model::Predicate::Ptr tree) : tree_(std::move(tree)) {}

  /// Matches nothing: the start of a chain of `|=`.
  static Condition none() { return Condition(model::combine(model::Op::negation, {}, {})); }

  [[nodiscard]] const model::Predicate::Ptr& tree() const { return tree_; }

  friend Condition operator&&(const Condition& left, const Condition& right) {
    return Condition(model::combine(model::Op::all_of, left.tree_, right.tree_));
  }
  friend Condition operator||(const Condition& left, const Condition& right) {
    return Condition(model::combine(model::Op::any_of, left.tree_, right.tree_));
  }
  friend Condition operator!(const Condition& condition) {
    return Condition(model::combine(model::Op::negation, condition.tree_, {}));
  }
  Condition& operator&=(const Condition& other) { return *this = *this && other; }
  Condition& operator|=(const Condition& other) { return *this = *this || other; }

 private:
  model::Predicate::Ptr tree_;
};

}  // namespace hbdao
