#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/dao/future.hpp>
#include <hbdao/dao/query_jobs.hpp>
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

enum class Total { skip, count };

namespace detail {

template <class T>
T take_entity(void* entity) {
  return std::move(*static_cast<T*>(entity));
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
/// Each `_async` form starts the call of that name at once, and gives a `Future` of its outcome.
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
        sizeof...(Paths) > 0 && (std::is_same_v<T, typename Paths::Entity> && ...) &&
        requires { Selection{std::declval<detail::Selected<Paths>>()...}; } &&
        !(std::is_aggregate_v<Selection> &&
          requires { Selection{std::declval<detail::Selected<Paths>>()..., detail::Anything{}}; });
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

  Result<std::vector<Out>> all() const { return run(all_job()); }
  auto all_async() const { return start(all_job()); }

  /// The first row in the query's order, if there is one. Any order will do, as under a `limit`.
  Result<std::optional<Out>> first() const { return run(first_job()); }
  auto first_async() const { return start(first_job()); }

  [[nodiscard]] Rows<Out> rows() const { return {table_, *spec_, take_}; }

  /// Gives `visit` each row as it comes, on a thread of the database, and counts them.
  template <std::invocable<Out> Visit>
  auto rows_async(Visit visit) const {
    return start(job({{Verb::query}}, detail::RowVisitor<Out, Visit>{take_, std::move(visit)}));
  }

  /// The first page for an empty token, else the one that `next` or `previous` led to.
  /// A token is URL-safe and holds no server state. Only the query that made it accepts it.
  Result<Page<Out>> page(std::size_t size, std::string_view token = {}) const {
    return run(page_job(size, token));
  }
  auto page_async(std::size_t size, std::string_view token = {}) const {
    return start(page_job(size, token));
  }

  /// Page `number`, from 1. It reads past all earlier pages.
  Result<Page<Out>> page_number(std::size_t number, std::size_t size,
                                Total total = Total::skip) const {
    return run(page_job(number, size, nullptr, total));
  }
  auto page_number_async(std::size_t number, std::size_t size, Total total = Total::skip) const {
    return start(page_job(number, size, nullptr, total));
  }

  /// The same, reading on from the nearest page that `cache` knows. It must outlive the call.
  Result<Page<Out>> page_number(std::size_t number, std::size_t size, PageCache& cache,
                                Total total = Total::skip) const {
    return run(page_job(number, size, &cache, total));
  }
  auto page_number_async(std::size_t number, std::size_t size, PageCache& cache,
                         Total total = Total::skip) const {
    return start(page_job(number, size, &cache, total));
  }

  Result<std::size_t> count() const { return run(job({{Verb::count}}, Count())); }
  auto count_async() const { return start(job({{Verb::count}}, Count())); }

  /// Of the values that are not null: a `double`, a `Decimal`, or a 64-bit integer that is an error
  /// when it would overflow.
  template <class Path>
  auto sum(const Column<Path>& member) const {
    return run(sum_job(member));
  }
  template <class Path>
  auto sum_async(const Column<Path>& member) const {
    return start(sum_job(member));
  }

  /// The first value in sort order that is not null, if there is one.
  template <class Path>
  Result<std::optional<typename Path::Value>> min(const Column<Path>& member) const {
    return run(extreme_job(member, detail::order_term<T>(member)));
  }
  template <class Path>
  auto min_async(const Column<Path>& member) const {
    return start(extreme_job(member, detail::order_term<T>(member)));
  }

  template <class Path>
  Result<std::optional<typename Path::Value>> max(const Column<Path>& member) const {
    return run(extreme_job(member, detail::order_term<T>(desc(member))));
  }
  template <class Path>
  auto max_async(const Column<Path>& member) const {
    return start(extreme_job(member, detail::order_term<T>(desc(member))));
  }

  /// Erases each matching row, if it still matches at that moment, and says how many.
  /// Not atomic across rows: an error's context has the number `erased` so far.
  Result<std::size_t> erase() const { return run(job({{Verb::erase_where}}, Count())); }
  auto erase_async() const { return start(job({{Verb::erase_where}}, Count())); }

  /// The key ranges, index, order, pushed filter and client checks, in words.
  Result<std::string> explain() const { return run(job({{Verb::explain}}, Text())); }
  auto explain_async() const { return start(job({{Verb::explain}}, Text())); }

 private:
  using Verb = model::Verb;
  using Count = detail::OutcomeOnly<std::size_t, &model::QueryRequest::count>;
  using Text = detail::OutcomeOnly<std::string, &model::QueryRequest::text>;

  Query refined(const auto& change) const { return refined_by(change); }

  [[gnu::noinline]] Query refined_by(FunctionRef<void(model::QuerySpec&)> change) const {
    return {table_, table_->refine(spec_.get(), change), take_};
  }

  template <class Field, class Value>
  Query with(Field model::QuerySpec::* field, const Value& value) const {
    return refined([&](model::QuerySpec& spec) { spec.*field = value; });
  }

  auto run(auto&& work) const { return detail::run(*table_, work); }
  auto start(auto work) const { return detail::start(table_, std::move(work)); }

  template <class Collector>
  detail::QueryJob<Collector> job(model::QueryRequest&& request, Collector&& collector) const {
    return {spec_, std::move(request), std::forward<Collector>(collector)};
  }

  auto all_job() const { return job({{Verb::query}}, detail::RowCollector<Out>{take_}); }

  auto first_job() const {
    return limit(spec_->limit == 0U ? 0 : 1)
        .job({{Verb::query}}, detail::FirstCollector<Out>{take_});
  }

  auto page_job(std::size_t size, std::string_view token) const {
    return job({{Verb::page}, size, 0, nullptr, false, std::string(token)},
               detail::PageCollector<Out>{{take_}});
  }

  auto page_job(std::size_t number, std::size_t size, PageCache* cache, Total total) const {
    return job({{Verb::page_number}, size, number, cache, total == Total::count},
               detail::PageCollector<Out>{{take_}});
  }

  /// Fetches only `member`, in any order.
  Query only(const model::Member& member) const {
    return refined([&](model::QuerySpec& spec) {
      spec.select = {member};
      if (!spec.limit) {
        spec.order.clear();
      }
    });
  }

  template <class Path>
  auto sum_job(const Column<Path>& member) const {
    static_assert(detail::is_summable<T, Path>,
                  "sum needs a member of this entity that is a number");
    return only(member.hbdao_member)
        .job({{Verb::query}}, detail::Summer<T, Path>{member.hbdao_member.name});
  }

  template <class Path>
  auto extreme_job(const Column<Path>& member, const model::OrderTerm& term) const {
    Query candidates = *this;
    // `order_term` has reported a member that is not sortable.
    if constexpr (detail::is_sortable<T, Path>) {
      // Without a limit, it is the first row in the member's order, which a key may provide.
      if (!spec_->limit) {
        candidates = refined([&](model::QuerySpec& spec) { spec.order = {term}; })
                         .where(!member.is_null())
                         .limit(1);
      }
    }
    return candidates.only(member.hbdao_member)
        .job({{Verb::query}}, detail::ExtremeFinder<T, Path>{term.descending});
  }

  std::shared_ptr<model::Table> table_;
  std::shared_ptr<const model::QuerySpec> spec_;
  Out (*take_)(void*);
};

}  // namespace hbdao
