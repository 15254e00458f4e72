#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/query/test.hpp>
#include <hbdao/engine/rewinder.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/model/query.hpp>

#include <algorithm>
#include <compare>
#include <string>
#include <utility>
#include <vector>

namespace hbdao::engine {

struct Order {
  const Field* field;
  bool descending = false;
  bool (*less)(const void*, const void*) = nullptr;

  [[nodiscard]] std::weak_ordering compare_entities(const void* left, const void* right) const {
    if (descending) {
      std::swap(left, right);
    }
    if (field->kind() != Kind::opaque) {
      return compare(field->scalar(left), field->scalar(right));
    }
    const void* a = field->access->read(left);
    const void* b = field->access->read(right);
    if (a == nullptr || b == nullptr) {
      return (a != nullptr) <=> (b != nullptr);
    }
    return less(b, a) <=> less(a, b);
  }
};

/// A query, checked and bound to a schema's fields.
struct BoundQuery {
  model::QuerySpec spec{};
  Test where{};
  std::vector<Order> order{};
  /// What the caller looks at, apart from the key; none means everything.
  std::optional<std::vector<const Field*>> select{};
  std::optional<Rewinder> past{};
};

inline Result<void> check_size(std::string_view what, std::size_t size, std::size_t limit) {
  if (size == 0 || size > limit) {
    return Error(Errc::invalid_argument, std::string(what) + " is out of range")
        .with("given", size)
        .with("min", 1)
        .with("max", limit);
  }
  return {};
}

inline Result<BoundQuery> bind_query(const Schema& schema, const model::QuerySpec& spec) {
  if (auto size = check_size("batch size", spec.batch_size.value_or(1), model::max_batch_size);
      !size) {
    return size.error();
  }
  if (spec.partition && spec.partition->index >= spec.partition->count) {
    return Error(Errc::invalid_argument, "partition's index is not below its count")
        .with("index", spec.partition->index)
        .with("count", spec.partition->count);
  }
  auto where = bind_test(schema, spec.where.get());
  if (!where) {
    return where.error();
  }
  BoundQuery query{spec, std::move(*where)};
  for (const model::OrderTerm& term : spec.order) {
    const auto field = bind_member(schema, term.member);
    if (!field) {
      return field.error();
    }
    query.order.push_back({*field, term.descending, term.less});
  }
  if (!spec.select.empty()) {
    query.select.emplace();
  }
  for (const model::Member& member : spec.select) {
    const std::string path = path_of(member);
    for (const Field& field : schema.fields) {
      // A nested struct brings all its members, and a struct with a codec comes whole.
      if ((field.path + ".").starts_with(path + ".") || path.starts_with(field.path + ".")) {
        query.select->push_back(&field);
      }
    }
  }
  return query;
}

}  // namespace hbdao::engine
