#pragma once

#include "member_tests.hpp"
#include "subject.hpp"
#include "support/results.hpp"
#include "tables.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace hbdao::test {

/// Random entities of a type that has a member `tag`, and the table that holds them.
template <class T>
class TableSubject final : public Subject {
 public:
  TableSubject(Backend backend, Draw& draw, std::size_t count)
      : tables(backend), entities(count), draw_(draw) {
    for (std::size_t i = 0; i < count; ++i) {
      entities[i].tag = i;
    }
  }

  /// Fills a member with about `distinct` values, and lets queries use it.
  template <class Path, class V = typename Path::Value>
  std::size_t vary(const Column<Path>& column, std::size_t distinct,
                   const std::type_identity_t<std::function<V()>>& make = {}) {
    std::vector<std::optional<V>> pool;
    while (pool.size() < distinct) {
      pool.emplace_back(make ? make() : draw_.any<V>());
    }
    for (T& entity : entities) {
      if (!Path::nullable || !draw_.one_in(3)) {
        Path::write(entity) = *draw_.pick(pool);
      }
    }
    return use(column);
  }

  /// Lets queries use a member as it is, and gives its number.
  template <class Path, class V = typename Path::Value>
  std::size_t use(const Column<Path>& column) {
    const Values<V> values = values_of(column);
    const Builder<V> build = builder_for<V>(column);
    MemberOracle& member = members.emplace_back(std::string(column.hbdao_member.name));
    member.tests.assign(2, comparisons(member.name, values, entities.size(), build));
    if constexpr (std::is_same_v<V, std::string>) {
      member.tests.push_back(
          searches(member.name, values, entities.size(), search_builder_for(column)));
    }
    member.as_in_row = [name = member.name, values, build](std::size_t row) {
      return comparison(name, values, build, 0, {values(row)});
    };
    member.sort_order = [values](std::size_t a, std::size_t b) {
      return oracle::sort_order(values(a), values(b));
    };
    orderings_.push_back([column](const Query<T>& query, bool descending) {
      return descending ? query.order_by(desc(column)) : query.order_by(column);
    });
    likenesses_.push_back([](const T& a, const T& b) {
      return oracle::identical(value_in<Path>(a), value_in<Path>(b));
    });
    return members.size() - 1;
  }

  /// Also compares the member that was added last with operands of type `W`.
  template <class W, class Path>
  void compare_with(const Column<Path>& column) {
    members.back().tests.push_back(comparisons(members.back().name, values_of(column),
                                               entities.size(), builder_for<W>(column)));
  }

  template <class Mask, class Path>
  void mask_with(const Column<Path>& column) {
    members.back().tests.push_back(bit_tests<Mask>(column, values_of(column)));
  }

  template <class Path, class V = typename Path::Value>
  void summarize(const Column<Path>& column) {
    summaries.push_back([this, column](const Draft& draft, const Tags& rows) {
      SCOPED_TRACE(column.hbdao_member.name);
      const Query<T> query = query_for(draft);
      std::vector<std::optional<V>> values;
      std::ranges::transform(rows, std::back_inserter(values), values_of(column));
      const auto selected = query.template select<std::optional<V>>(column).all().value();
      EXPECT_TRUE(std::ranges::equal(selected, values, oracle::identical<V>));

      std::erase(values, std::nullopt);
      std::optional<V> least;
      std::optional<V> greatest;
      for (const auto& value : values) {
        least = !least || oracle::sort_order(value, least) < 0 ? value : least;
        greatest = oracle::sort_order(value, greatest) > 0 ? value : greatest;
      }
      EXPECT_EQ(oracle::sort_order(query.min(column).value(), least), 0);
      EXPECT_EQ(oracle::sort_order(query.max(column).value(), greatest), 0);
      if constexpr (std::is_convertible_v<V, double>) {
        check_sum(query.sum(column), values);
      }
    });
  }

  /// Creates the tables. On HBase, each gets four regions with as many of the keys.
  Dao<T> create(const std::function<void(Tables&)>& fill) {
    if (tables.raw().store()->traits().remote) {
      Tables trial(Backend::memory);
      std::ignore = trial.create<T>();
      fill(trial);
      tables.splits = quartiles(trial);
    }
    dao_ = tables.create<T>();
    fill(tables);
    stored_order = read_stored_order(tables);
    return *dao_;
  }

  Result<Tags> all(const Draft& draft) override {
    const auto rows = query_for(draft).all();
    return rows ? Result<Tags>(tags_of(*rows)) : rows.error();
  }

  Tags stream(const Draft& draft) override {
    std::vector<T> rows;
    for (const auto& row : query_for(draft).rows()) {
      rows.push_back(row.value());
    }
    return tags_of(rows);
  }

  Page<std::size_t> page(const Draft& draft, std::size_t size, std::string_view token) override {
    return tags_of(query_for(draft).page(size, token).value());
  }

  Page<std::size_t> page_number(const Draft& draft, std::size_t number, std::size_t size,
                                PageCache* cache, Total total) override {
    const Query<T> query = query_for(draft);
    return tags_of(cache != nullptr ? query.page_number(number, size, *cache, total).value()
                                    : query.page_number(number, size, total).value());
  }

  std::size_t count(const Draft& draft) override { return query_for(draft).count().value(); }
  std::size_t erase(const Draft& draft) override { return query_for(draft).erase().value(); }
  std::string explain(const Draft& draft) override { return query_for(draft).explain().value(); }

  /// Checks that each equals the entity that was stored.
  [[nodiscard]] Tags tags_of(const std::vector<T>& rows) const {
    Tags tags;
    for (const T& row : rows) {
      tags.push_back(row.tag);
      for (std::size_t i = 0; i < likenesses_.size(); ++i) {
        if (!likenesses_[i](row, entities.at(row.tag))) {
          ADD_FAILURE() << members[i].name << " of row " << row.tag << " came back changed";
        }
      }
    }
    return tags;
  }

  Tables tables;
  std::vector<T> entities;

 private:
  template <class Path>
  static std::optional<typename Path::Value> value_in(const T& entity) {
    const auto* value = Path::read(entity);
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  template <class Path>
  [[nodiscard]] Values<typename Path::Value> values_of(const Column<Path>& /*column*/) const {
    return [this](std::size_t row) { return value_in<Path>(entities[row]); };
  }

  template <class Sum, class V>
  static void check_sum(const Result<Sum>& sum, const std::vector<std::optional<V>>& values) {
    __extension__ using Total = std::conditional_t<std::is_integral_v<Sum>, __int128, long double>;
    Total total = 0;
    long double magnitude = 0;
    for (const auto& value : values) {
      total += *value;
      magnitude += std::abs(static_cast<long double>(*value));
    }
    const auto expected = static_cast<Sum>(total);
    if (std::is_integral_v<Sum> && expected != total) {
      EXPECT_THAT(sum, FailsWith(Errc::invalid_argument, "sum does not fit"));
    } else if (oracle::sort_order<Sum>(sum.value(), expected) != 0) {
      // Floats may be added in any order.
      EXPECT_TRUE(!std::is_integral_v<Sum> &&
                  std::abs(static_cast<long double>(*sum) - expected) <= magnitude * 1e-15L)
          << *sum << " should be " << expected;
    }
  }

  [[nodiscard]] Query<T> query_for(const Draft& draft) const {
    Query<T> query = dao_->where(Condition<T>(draft.where.tree));
    for (const Term& term : draft.order) {
      query = orderings_[term.member](query, term.descending);
    }
    query = draft.limit ? query.limit(*draft.limit) : query;
    query = draft.index ? query.using_index(*draft.index) : query;
    query = draft.batch_size ? query.batch_size(*draft.batch_size) : query;
    return draft.partition ? query.partition(draft.partition->index, draft.partition->count)
                           : query;
  }

  [[nodiscard]] Page<std::size_t> tags_of(const Page<T>& page) const {
    return {tags_of(page.rows), page.next, page.previous, page.total};
  }

  Draw& draw_;
  std::optional<Dao<T>> dao_;
  std::vector<std::function<Query<T>(const Query<T>&, bool descending)>> orderings_;
  std::vector<std::function<bool(const T&, const T&)>> likenesses_;
};

}  // namespace hbdao::test
