#pragma once

#include <hbdao/model/entity.hpp>
#include <hbdao/model/value.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace hbdao::model {

inline constexpr std::size_t max_condition_depth = 64;
inline constexpr std::size_t max_condition_tests = 2'000;
inline constexpr std::size_t max_in_values = 100'000;
inline constexpr std::size_t max_condition_values = 1'000'000;  ///< Of all its tests together.

enum class Op {
  // Over children.
  all_of,
  any_of,
  negation,
  /// Stands for a condition past a limit, so that its size stays bounded. Running it fails.
  too_large,
  // On one member.
  equal,  ///< To any of the operands, which may be null.
  less,
  less_equal,
  greater,
  greater_equal,
  starts_with,
  contains,
  icontains,
  matches,
  any_bits,
  all_bits,
};

/// A comparison of a type that the engine cannot see into, with its operands inside.
struct OpaqueTest {
  virtual ~OpaqueTest() = default;
  [[nodiscard]] virtual bool holds(const void* value) const = 0;
};

/// A test's operands, packed into one string: containers would slow users' builds.
/// Each is a tag, a size and that many bytes, in the machine's order.
class Operands {
 public:
  enum class Tag : char { null, integer, real, text };

  void add_null() { add(Tag::null, nullptr, 0); }
  void add(Integer number) { add(Tag::integer, &number, sizeof number); }
  void add(double number) { add(Tag::real, &number, sizeof number); }
  void add(std::string_view text) { add(Tag::text, text.data(), text.size()); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view packed() const { return packed_; }

 private:
  [[gnu::noinline]] void add(Tag tag, const void* bytes, std::size_t size) {
    const auto append = [this](const void* from, std::size_t count) __attribute__((noinline)) {
      packed_.append(static_cast<const char*>(from), count);
    };
    append(&tag, 1);
    append(&size, sizeof size);
    append(bytes, size);
    ++size_;
  }

  std::string packed_;
  std::size_t size_ = 0;
};

/// A node of an immutable tree. Conditions share subtrees, so joining two costs one node.
struct Predicate {
  using Ptr = std::shared_ptr<const Predicate>;

  Op op = Op::all_of;
  /// Null stands for the empty condition, which matches everything. A negation has only `left`.
  Ptr left{};
  Ptr right{};

  Member member{};
  Operands operands{};
  std::unique_ptr<const OpaqueTest> opaque{};

  std::size_t depth = 1;  ///< A chain of one operator is one level.
  std::size_t tests = 1;
  std::size_t values_below = 0;
};

[[gnu::noinline]] inline std::shared_ptr<Predicate> make_predicate(Op op) {
  auto node = std::make_shared<Predicate>();
  node->op = op;
  return node;
}

[[gnu::noinline]] inline Predicate::Ptr combine(Op op, const Predicate::Ptr& left,
                                                const Predicate::Ptr& right) {
  if (op == Op::all_of && (!left || !right)) {
    return left ? left : right;
  }
  const auto node = make_predicate(op);
  node->tests = 0;
  for (const Predicate* child : {left.get(), right.get()}) {
    if (child != nullptr) {
      const bool chained = child->op == op && op != Op::negation;
      const std::size_t depth = child->depth + (chained ? 0 : 1);
      node->depth = depth > node->depth ? depth : node->depth;
      node->tests += child->tests;
      node->values_below += child->values_below + child->operands.size();
    }
  }
  // Even a node without a test counts, or a chain could grow without bound.
  node->tests += left && (right || op == Op::negation) ? 0 : 1;
  if (node->depth > max_condition_depth || node->tests > max_condition_tests ||
      node->values_below > max_condition_values) {
    node->op = Op::too_large;
    node->tests = max_condition_tests + 1;
    node->values_below = 0;
  } else {
    node->left = left;
    node->right = right;
  }
  return node;
}

}  // namespace hbdao::model
