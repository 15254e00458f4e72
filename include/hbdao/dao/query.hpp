#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/dao/rows.hpp>
#include <hbdao/mapping/column.hpp>
#include <hbdao/mapping/key_parts.hpp>
#include <hbdao/model/engine.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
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

enum class Total { skip, count };

namespace detail {

template <class T>
T take_entity(void* entity) {
  return std::move(*static_cast<T*>(entity));
}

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

template <class Out, class... Paths>
Out take_members(void* entity) {
  return Out{copy_member<Paths>(entity)...};
}

/// Initializes any member, to find out whether a struct has one more.
struct Anything {
  template <class T>
  operator T() const;
};

template <class Entity, class Path>
inline constexpr bool is_sortable =
    std::is_same_v<Entity, typename Path::Entity> && Path::stored && !Path::spreads &&
    supports<typename Path::Value, model::Op::less>();

template <class Entity, class Path>
model::OrderTerm order_term(const model::Member& member, bool descending) {
  using Value = typename Path::Value;
  constexpr bool sortable = is_sortable<Entity, Path>;
  static_assert(sortable,
                "order_by, min and max need a member of this entity that has one cell and a <");
  model::OrderTerm term{member, descending};
  if constexpr (sortable && kind_of<Value> == model::Kind::opaque) {
    term.less = [](const void* left, const void* right) -> bool {
      return *static_cast<const Value*>(left) < *static_cast<const Value*>(right);
    };
  }
  return term;
}

template <class Entity, class Path>
model::OrderTerm order_term(const Column<Path>& column) {
  return order_term<Entity, Path>(column.hbdao_member, false);
}

template <class Entity, class Path>
model::OrderTerm order_term(const Descending<Path>& descending) {
  return order_term<Entity, Path>(descending.member, true);
}

}  // namespace detail

/// Gives what filtering and sorting the decoded entities in C++ would, as values of `Out`.
/// Each builder returns a new query. Nothing is read until a query runs, and it may run many
/// times. A run is no snapshot: it may or may not see writes made meanwhile.
/// Threads: safe to share.
template <class T, class Out = T>
class [[nodiscard]] Query {
 public:
  Query(std::shared_ptr<model::Table> table, std::shared_ptr<const model::QuerySpec> spec,
        Out (*take)(void*))
      : table_(std::move(table)), spec_(std::move(spec)), take_(take) {}

  /// Joins `condition` to any earlier ones with `&&`.
  Query where(const Condition<T>& condition) const {
    return refined([&](model::QuerySpec& spec) {
      spec.where = model::combine(model::Op::all_of, spec.where, condition.tree());
    });
  }

  /// Members, each perhaps in `desc(...)`, after any given earlier. Null sorts first and NaN last.
  /// An order that no key or index provides needs a `limit`. Default: the order of the row keys.
  Query order_by(const auto&... terms) const {
    return refined(
        [&](model::QuerySpec& spec) { (spec.order.push_back(detail::order_term<T>(terms)), ...); });
  }

  /// At most this many rows, over all pages together.
  Query limit(std::size_t rows) const { return with(&model::QuerySpec::limit, rows); }

  /// Reads through this index, and in its order unless `order_by` gives another.
  Query using_index(std::string_view name) const {
    return with(&model::QuerySpec::index, std::string(name));
  }

  /// Share number `index`, from 0, of `count` that together hold each row once.
  Query partition(std::size_t index, std::size_t count) const {
    return with(&model::QuerySpec::partition, model::Partition{index, count});
  }

  /// The most rows to fetch in one request.
  Query batch_size(std::size_t rows) const { return with(&model::QuerySpec::batch_size, rows); }

  /// Fails, rather than read the whole table, when the condition gives no key range.
  Query require_range() const { return with(&model::QuerySpec::require_range, true); }

  /// Reports a row that does not decode to `handler` and leaves it out, rather than fail.
  Query on_bad_row(const std::function<void(const Error&)>& handler) const {
    return with(&model::QuerySpec::on_bad_row, handler);
  }

  /// Fetches only these members, and gives `Selection{members...}`: a struct, tuple or value.
  template <class Selection, class... Paths>
  Query<T, Selection> select(const Column<Paths>&... members) const {
    constexpr bool fits =
        sizeof...(Paths) > 0 && (std::is_same_v<T, typename Paths::Entity> && ...) && requires {
          Selection{std::declval<detail::Selected<Paths>>()...};
        } && !(std::is_aggregate_v<Selection> && requires {
          Selection{std::declval<detail::Selected<Paths>>()..., detail::Anything{}};
        });
    static_assert(fits,
                  "select<S>(...) takes one column of this entity for each member of S, in order "
                  "and of a type that the member can hold");
    const Query narrowed =
        refined([&](model::QuerySpec& spec) { spec.select = {members.hbdao_member...}; });
    if constexpr (fits) {
      return {table_, narrowed.spec_, detail::take_members<Selection, Paths...>};
    } else {
      return {table_, narrowed.spec_, nullptr};
    }
  }

  Result<std::vector<Out>> all() const {
    std::vector<Out> rows;
    const auto sink = appender(rows);
    const auto done = table_->for_each(*spec_, sink);
    if (!done) {
      return done.error();
    }
    return rows;
  }

  [[nodiscard]] Rows<Out> rows() const { return {table_, *spec_, take_}; }

  /// The first page for an empty token, else the one that `next` or `previous` led to.
  /// A token is URL-safe and holds no server state. Only the query that made it accepts it.
  Result<Page<Out>> page(std::size_t size, std::string_view token = {}) const {
    Page<Out> page;
    const auto sink = appender(page.rows);
    return link(page, table_->page(*spec_, size, token, sink));
  }

  /// Page `number`, from 1. It reads past all earlier pages.
  Result<Page<Out>> page_number(std::size_t number, std::size_t size,
                                Total total = Total::skip) const {
    return numbered_page(number, size, nullptr, total);
  }

  /// The same, reading on from the nearest page that `cache` knows.
  Result<Page<Out>> page_number(std::size_t number, std::size_t size, PageCache& cache,
                                Total total = Total::skip) const {
    return numbered_page(number, size, &cache, total);
  }

  Result<std::size_t> count() const { return table_->count(*spec_); }

  /// Of the values that are not null: a `double`, or a 64-bit integer that is an error when it
  /// would overflow.
  template <class Path>
  auto sum(const Column<Path>& member) const {
    using Value = typename Path::Value;
    constexpr bool whole = detail::kind_of<Value> == model::Kind::integer;
    constexpr bool summable =
        std::is_same_v<T, typename Path::Entity> && (whole || std::floating_point<Value>);
    static_assert(summable, "sum needs a member of this entity that is a number");
    using Whole = std::conditional_t<std::is_unsigned_v<Value>, std::uint64_t, std::int64_t>;
    using Sum = std::conditional_t<whole, Whole, double>;
    std::conditional_t<whole, model::Integer, long double> total = 0;
    const auto add = [&](void* entity) {
      if constexpr (summable) {
        total += std::optional<Value>(detail::copy_member<Path>(entity)).value_or(0);
      }
    };
    const auto done = visit(member, add);
    if (!done) {
      return Result<Sum>(done.error());
    }
    if (whole && static_cast<Sum>(total) != total) {
      return Result<Sum>(Error(Errc::invalid_argument, "sum does not fit 64 bits")
                             .with("member", member.hbdao_member.name));
    }
    return Result<Sum>(static_cast<Sum>(total));
  }

  /// The first value in sort order that is not null, if there is one.
  template <class Path>
  Result<std::optional<typename Path::Value>> min(const Column<Path>& member) const {
    return extreme(member, detail::order_term<T>(member));
  }

  template <class Path>
  Result<std::optional<typename Path::Value>> max(const Column<Path>& member) const {
    return extreme(member, detail::order_term<T>(desc(member)));
  }

  /// Erases each matching row, if it still matches at that moment, and says how many.
  /// Not atomic across rows: an error's context has the number `erased` so far.
  Result<std::size_t> erase() const { return table_->erase(*spec_); }

  /// The key ranges, index, order, pushed filter and client checks, in words.
  Result<std::string> explain() const { return table_->explain(*spec_); }

 private:
  Query refined(const auto& change) const { return refined_by(change); }

  [[gnu::noinline]] Query refined_by(FunctionRef<void(model::QuerySpec&)> change) const {
    return {table_, table_->refine(spec_.get(), change), take_};
  }

  template <class Field, class Value>
  Query with(Field model::QuerySpec::*field, const Value& value) const {
    return refined([&](model::QuerySpec& spec) { spec.*field = value; });
  }

  [[nodiscard]] auto appender(std::vector<Out>& rows) const {
    return [&rows, take = take_](void* entity) { rows.push_back(take(entity)); };
  }

  static Result<Page<Out>> link(Page<Out>& page, Result<model::PageLinks> links) {
    if (!links) {
      return links.error();
    }
    page.next = std::move(links->next);
    page.previous = std::move(links->previous);
    return std::move(page);
  }

  Result<Page<Out>> numbered_page(std::size_t number, std::size_t size, PageCache* cache,
                                  Total total) const {
    Page<Out> page;
    const auto sink = appender(page.rows);
    auto links = table_->page_number(*spec_, number, size, cache, sink);
    if (links && total == Total::count) {
      const auto counted = count();
      if (!counted) {
        return counted.error();
      }
      page.total = *counted;
    }
    return link(page, std::move(links));
  }

  /// Gives `sink` each row with only `member` fetched, in any order.
  template <class Path>
  Result<void> visit(const Column<Path>& member, model::Sink sink) const {
    const Query narrowed = refined([&](model::QuerySpec& spec) {
      spec.select = {member.hbdao_member};
      if (!spec.limit) {
        spec.order.clear();
      }
    });
    return table_->for_each(*narrowed.spec_, sink);
  }

  /// Takes over after `order_term`'s error, to spare further ones.
  template <class Path>
    requires(!detail::is_sortable<T, Path>)
  static std::nullopt_t extreme(const Column<Path>& /*member*/, const model::OrderTerm& /*term*/) {
    return std::nullopt;
  }

  template <class Path>
    requires(detail::is_sortable<T, Path>)
  Result<std::optional<typename Path::Value>> extreme(const Column<Path>& member,
                                                      const model::OrderTerm& term) const {
    using Value = typename Path::Value;
    // Without a limit, it is the first row in the member's order, which a key may provide.
    Query candidates = *this;
    if (!spec_->limit) {
      candidates = refined([&](model::QuerySpec& spec) { spec.order = {term}; })
                       .where(!member.is_null())
                       .limit(1);
    }
    std::optional<Value> best;
    const auto sorts_before = [](const Value& left, const Value& right) {
      if constexpr (std::floating_point<Value>) {
        return left < right || (left == left && right != right);  // NOLINT: NaN is last
      } else {
        return left < right;
      }
    };
    const auto keep_best = [&](void* entity) {
      std::optional<Value> value = detail::copy_member<Path>(entity);
      if (value && (!best || (term.descending ? sorts_before(*best, *value)
                                              : sorts_before(*value, *best)))) {
        best = std::move(value);
      }
    };
    const auto done = candidates.visit(member, keep_best);
    if (!done) {
      return done.error();
    }
    return best;
  }

  std::shared_ptr<model::Table> table_;
  std::shared_ptr<const model::QuerySpec> spec_;
  Out (*take_)(void*);
};

}  // namespace hbdao
