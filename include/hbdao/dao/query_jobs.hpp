#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/mapping/column.hpp>
#include <hbdao/model/requests.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace hbdao {

template <class T>
struct Page {
  std::vector<T> rows;
  std::string next;                  ///< The token of the following page; empty after the last.
  std::string previous;              ///< The token of the page before; empty on the first.
  std::optional<std::size_t> total;  ///< Of all pages, if `page_number` was asked for it.
};

namespace detail {

template <class Path>
using Selected =
    std::conditional_t<Path::nullable, std::optional<typename Path::Value>, typename Path::Value>;

template <class Path>
Selected<Path> copy_member(const void* entity) {
  const auto* value = Path::read(*static_cast<const typename Path::Entity*>(entity));
  if constexpr (Path::nullable) {
    if (value == nullptr) {
      return std::nullopt;
    }
  }
  return *value;
}

/// Runs a query. A collector is given each row by `add`, and makes the outcome in `finish`.
template <class Collector>
struct QueryJob {
  std::shared_ptr<const model::QuerySpec> spec;
  model::QueryRequest request;
  mutable Collector collector{};

  void operator()(void* entity) const { collector.add(entity); }

  model::Request& bind() {
    request.spec = spec.get();
    request.sink = *this;
    return request;
  }

  auto finish() -> decltype(collector.finish(request)) {
    if (request.error) {
      return *request.error;
    }
    return collector.finish(request);
  }
};

template <class Out>
struct RowCollector {
  Out (*take)(void*);
  std::vector<Out> rows{};

  void add(void* entity) { rows.push_back(take(entity)); }
  Result<std::vector<Out>> finish(model::QueryRequest& /*request*/) { return std::move(rows); }
};

template <class Out>
struct FirstCollector {
  Out (*take)(void*);
  std::optional<Out> row{};

  void add(void* entity) { row.emplace(take(entity)); }
  Result<std::optional<Out>> finish(model::QueryRequest& /*request*/) { return std::move(row); }
};

template <class Out>
struct PageCollector : RowCollector<Out> {
  Result<Page<Out>> finish(model::QueryRequest& request) {
    return Page<Out>{std::move(this->rows), std::move(request.links.next),
                     std::move(request.links.previous),
                     request.wants_total ? std::optional(request.count) : std::nullopt};
  }
};

template <class Out, class Visit>
struct RowVisitor {
  Out (*take)(void*);
  Visit visit;
  std::size_t rows = 0;

  void add(void* entity) {
    ++rows;
    static_cast<void>(visit(take(entity)));
  }
  Result<std::size_t> finish(model::QueryRequest& /*request*/) { return rows; }
};

/// For the calls that give no rows, but one of the request's members.
template <class Value, Value model::QueryRequest::* Outcome>
struct OutcomeOnly {
  static void add(void* /*entity*/) {}
  static Result<Value> finish(model::QueryRequest& request) { return std::move(request.*Outcome); }
};

/// Such as `Decimal`.
template <class T>
concept ExactNumber = requires { requires Codec<T>::is_number; };

template <class Entity, class Path>
inline constexpr bool is_summable =
    std::is_same_v<Entity, typename Path::Entity> &&
    (kind_of<typename Path::Value> == model::Kind::integer ||
     std::floating_point<typename Path::Value> || ExactNumber<typename Path::Value>);

template <class Entity, class Path>
struct Summer {
  using Value = typename Path::Value;
  static constexpr bool whole = kind_of<Value> == model::Kind::integer;
  using Whole = std::conditional_t<std::is_unsigned_v<Value>, std::uint64_t, std::int64_t>;
  template <class IfWhole, class IfReal>
  using Choose =
      std::conditional_t<whole, IfWhole, std::conditional_t<ExactNumber<Value>, Value, IfReal>>;
  using Sum = Choose<Whole, double>;

  std::string_view member;
  Choose<model::Integer, long double> total = 0;

  void add([[maybe_unused]] void* entity) {
    if constexpr (is_summable<Entity, Path>) {
      total += std::optional<Value>(copy_member<Path>(entity)).value_or(0);
    }
  }

  Result<Sum> finish(model::QueryRequest& /*request*/) {
    if (whole && static_cast<Sum>(total) != total) {
      return Error(Errc::invalid_argument, "sum does not fit 64 bits").with("member", member);
    }
    return static_cast<Sum>(total);
  }
};

template <class Entity, class Path>
inline constexpr bool is_sortable =
    std::is_same_v<Entity, typename Path::Entity> && Path::stored && !Path::spreads &&
    supports<typename Path::Value, model::Op::less>();

/// Keeps the first value in sort order, or the last if `descending`.
template <class Entity, class Path>
struct ExtremeFinder {
  using Value = typename Path::Value;

  bool descending;
  std::optional<Value> best{};

  static bool sorts_before(const Value& left, const Value& right) {
    if constexpr (std::floating_point<Value>) {
      return left < right || (left == left && right != right);  // NOLINT: NaN is last
    } else {
      return left < right;
    }
  }

  void add([[maybe_unused]] void* entity) {
    if constexpr (is_sortable<Entity, Path>) {
      std::optional<Value> value = copy_member<Path>(entity);
      if (value &&
          (!best || (descending ? sorts_before(*best, *value) : sorts_before(*value, *best)))) {
        best = std::move(value);
      }
    }
  }

  Result<std::optional<Value>> finish(model::QueryRequest& /*request*/) { return std::move(best); }
};

}  // namespace detail
}  // namespace hbdao
