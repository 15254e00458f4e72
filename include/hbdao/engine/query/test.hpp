#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/query/text_search.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/model/predicate.hpp>

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hbdao::engine {

using model::Op;

/// A condition, checked and bound to a schema's fields. By default it matches everything.
struct Test {
  Op op = Op::all_of;
  std::vector<Test> children{};

  const Field* field = nullptr;
  /// For `equal`: sorted and distinct, without NaN, which equals nothing.
  std::vector<Value> operands{};
  const model::OpaqueTest* opaque = nullptr;
  std::string caseless_text{};
  std::optional<Pattern> pattern{};

  [[nodiscard]] const std::string& text() const { return std::get<std::string>(operands[0]); }

  void list_fields(std::vector<const Field*>& fields) const {
    if (field != nullptr) {
      fields.push_back(field);
    }
    for (const Test& child : children) {
      child.list_fields(fields);
    }
  }

  [[nodiscard]] Result<bool> holds(const void* entity) const {
    if (field != nullptr) {
      return member_holds(entity);
    }
    for (const Test& child : children) {
      const auto held = child.holds(entity);
      if (!held) {
        return held.error();
      }
      if (op == Op::negation || *held == (op == Op::any_of)) {
        return op == Op::negation ? !*held : *held;
      }
    }
    return op == Op::all_of;
  }

 private:
  [[nodiscard]] bool is_operand(const Scalar& value) const {
    const auto less = [](const Scalar& a, const Scalar& b) { return std::is_lt(compare(a, b)); };
    return std::ranges::binary_search(operands, value, less, view);
  }

  /// Spares each row that a long `in` of opaque keys finds a pass over the whole list.
  [[nodiscard]] bool is_spelled_as_an_operand(const void* entity) const {
    constexpr std::size_t long_list = 32;
    std::string text;
    return operands.size() >= long_list && field->append_text(entity, text) && !text.empty() &&
           is_operand(std::string_view(text));
  }

  [[nodiscard]] Result<bool> member_holds(const void* entity) const {
    const void* member = field->access->read(entity);
    if (member == nullptr) {
      return op == Op::equal && !operands.empty() && is_null(operands[0]);
    }
    if (field->kind() == Kind::opaque) {
      return opaque != nullptr && (is_spelled_as_an_operand(entity) || opaque->holds(member));
    }
    const Scalar value = field->scalar(entity);
    if (op == Op::equal) {
      return is_operand(value);
    }
    const Scalar operand = view(operands[0]);
    if (is_null(operand) || is_nan(operand) || is_nan(value)) {
      return false;
    }
    switch (op) {
      case Op::less:
        return std::is_lt(compare(value, operand));
      case Op::less_equal:
        return std::is_lteq(compare(value, operand));
      case Op::greater:
        return std::is_gt(compare(value, operand));
      case Op::greater_equal:
        return std::is_gteq(compare(value, operand));
      case Op::any_bits:
        return (std::get<Integer>(value) & std::get<Integer>(operand)) != 0;
      case Op::all_bits:
        return (~std::get<Integer>(value) & std::get<Integer>(operand)) == 0;
      default:
        return text_holds(std::get<std::string_view>(value));
    }
  }

  [[nodiscard]] Result<bool> text_holds(std::string_view value) const {
    switch (op) {
      case Op::starts_with:
        return value.starts_with(text());
      case Op::contains:
        return contains_bytes(value, text());
      case Op::icontains:
        return contains_bytes(caseless(value), caseless_text);
      default:
        return pattern->is_found_in(value);
    }
  }
};

inline std::vector<Value> unpack(const model::Operands& operands) {
  using Tag = model::Operands::Tag;
  const auto read = []<class T>(T value, std::string_view bytes) {
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  };
  std::vector<Value> values;
  for (std::string_view rest = operands.packed(); !rest.empty();) {
    const auto tag = static_cast<Tag>(rest[0]);
    const std::string_view bytes =
        rest.substr(1 + sizeof(std::size_t), read(std::size_t{}, rest.substr(1)));
    rest.remove_prefix(1 + sizeof(std::size_t) + bytes.size());
    values.push_back(tag == Tag::null      ? Value()
                     : tag == Tag::integer ? Value(read(Integer{}, bytes))
                     : tag == Tag::real    ? Value(read(0.0, bytes))
                                           : Value(std::string(bytes)));
  }
  return values;
}

inline Result<const Field*> bind_member(const Schema& schema, const model::Member& member) {
  const std::string path = path_of(member);
  const Field* field = schema.field(path);
  if (field == nullptr) {
    return Error(Errc::invalid_argument, "member has no cell of its own").with("member", path);
  }
  return field;
}

inline Result<Test> bind_member_test(const Schema& schema, const model::Predicate& predicate) {
  const auto field = bind_member(schema, predicate.member);
  if (!field) {
    return field.error();
  }
  if (predicate.operands.size() > model::max_in_values) {
    return Error(Errc::invalid_argument, "in(...) has too many values")
        .with("member", (*field)->path)
        .with("limit", model::max_in_values);
  }
  Test test{predicate.op, {}, *field, unpack(predicate.operands), predicate.opaque.get()};
  if (test.op == Op::equal) {
    std::erase_if(test.operands, [](const Value& value) { return is_nan(view(value)); });
    std::ranges::sort(test.operands, sorts_before);
    test.operands.erase(std::unique(test.operands.begin(), test.operands.end()),
                        test.operands.end());
  } else if (test.op == Op::icontains) {
    test.caseless_text = caseless(test.text());
  } else if (test.op == Op::matches) {
    auto pattern = Pattern::compile(test.text());
    if (!pattern) {
      return pattern.error().with("member", test.field->path);
    }
    test.pattern = std::move(*pattern);
  }
  return test;
}

/// The result views `predicate`, which may be null. Chains of one operator become one node.
inline Result<Test> bind_test(const Schema& schema, const model::Predicate* predicate) {
  if (predicate == nullptr) {
    return Test{};
  }
  if (predicate->op == Op::too_large) {
    return Error(Errc::invalid_argument, "condition is too large or too deeply nested")
        .with("max_tests", model::max_condition_tests)
        .with("max_depth", model::max_condition_depth)
        .with("max_values", model::max_condition_values)
        .with_hint("use in(...) for many values of one member");
  }
  if (predicate->op > Op::too_large) {
    return bind_member_test(schema, *predicate);
  }
  Test test{predicate->op};
  std::vector<const model::Predicate*> pending{predicate};
  if (test.op == Op::negation) {
    pending = {predicate->left.get()};
  }
  while (!pending.empty()) {
    const model::Predicate* next = pending.back();
    pending.pop_back();
    if (next != nullptr && next->op == test.op && test.op != Op::negation) {
      pending.insert(pending.end(), {next->right.get(), next->left.get()});
      continue;
    }
    auto child = bind_test(schema, next);
    if (!child) {
      return child;
    }
    test.children.push_back(std::move(*child));
  }
  return test;
}

}  // namespace hbdao::engine
