// Queries, indexes and guarded writes.

#include "forms.hpp"
#include "orders.dao.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <random>

namespace bench {
namespace {

using hbdao::Dao;

constexpr std::int64_t customers = 100;
constexpr auto c = hbdao::columns<IndexedOrder>;

template <class Entity = IndexedOrder>
Entity order(std::int64_t id) {
  return {id, "customer-" + std::to_string(id % customers), static_cast<int>(id * 7 % 1'000),
          "reference-" + std::to_string(id), "to be left at the front desk"};
}

template <class Entity>
void fill(const Dao<Entity>& dao, std::int64_t count) {
  std::vector<Entity> orders;
  orders.reserve(static_cast<std::size_t>(count));
  for (std::int64_t id = 0; id < count; ++id) {
    orders.push_back(order<Entity>(id));
  }
  dao.load(orders).value();
}

struct Data : Databases {
  using Databases::Databases;

  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(rows()); }

  Dao<IndexedOrder> filled(const std::string& name) {
    if (!has(name)) {
      fill(table<IndexedOrder>(name), size());
      report_filled(name + "ORDERS");
      report_filled(name + "ORDERS.index.by_customer");
    }
    return table<IndexedOrder>(name);
  }

  std::atomic<std::int64_t> next_id = 0;
};

class OrderCaller : public Caller {
 public:
  explicit OrderCaller(Data& data, const std::string& name = "QUERY_")
      : size_(data.size()), orders_(data.filled(name)) {}

 protected:
  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(random_()) % std::max<std::int64_t>(limit, 1);
  }

  std::int64_t size_;
  Dao<IndexedOrder> orders_;

 private:
  std::minstd_rand random_{std::random_device{}()};
};

struct Range : OrderCaller {
  using OrderCaller::OrderCaller;

  std::size_t call() override {
    const std::int64_t first = below(size_ - 100);
    const auto rows = orders_.where(c.id.between(first, first + 99)).all().value();
    require(std::ssize(rows) == std::min<std::int64_t>(size_, 100), "a range has the wrong size");
    return rows.size();
  }
};

template <bool Counts>
class Filter : public OrderCaller {
 public:
  explicit Filter(Data& data) : OrderCaller(data) {
    for (std::int64_t id = 0; id < size_; ++id) {
      expected_ += order(id).amount > 989 ? 1 : 0;
    }
  }

  std::size_t call() override {
    const auto large = orders_.where(c.amount > 989);
    require((Counts ? large.count().value() : large.all().value().size()) == expected_,
            "a condition gave the wrong rows");
    return static_cast<std::size_t>(size_);
  }

 private:
  std::size_t expected_ = 0;
};

/// Walks the pages of all orders, or of one customer's, again and again.
template <bool OneCustomer>
class Pages : public OrderCaller {
 public:
  using OrderCaller::OrderCaller;

  std::size_t call() override {
    auto page = newest_.page(20, token_).value();
    require(std::ranges::is_sorted(page.rows, std::greater<>(), &IndexedOrder::id) &&
                (page.rows.size() == 20 || page.next.empty()),
            "a page is wrong");
    token_ = std::move(page.next);
    return page.rows.size();
  }

 private:
  hbdao::Query<IndexedOrder> newest_ =
      (OneCustomer ? orders_.where(c.customer == order(below(customers)).customer)
                   : orders_.query())
          .order_by(desc(c.id));
  std::string token_;
};

struct Update : OrderCaller {
  explicit Update(Data& data) : OrderCaller(data, "UPDATE_") {}

  std::size_t call() override {
    const auto move = [this](IndexedOrder& row) {
      row.customer = "moved-" + std::to_string(below(1'000'000));
    };
    orders_.update(below(size_), move).value();
    return 1;
  }
};

template <class Entity>
class Insert : public Caller {
 public:
  explicit Insert(Data& data) : data_(data), dao_(data.table<Entity>("INSERT_")) {}

  std::size_t call() override {
    dao_.insert(order<Entity>(last_ = data_.next_id++)).value();
    return 1;
  }

  void check() const override { require(dao_.exists(last_).value(), "a write was lost"); }

 private:
  Data& data_;
  Dao<Entity> dao_;
  std::int64_t last_ = 0;
};

class Increment : public Caller {
 public:
  explicit Increment(Data& data) : tallies_(data.table<Tally>("TALLY_")), id_(data.next_id++) {
    tallies_.insert({id_}).value();
  }

  std::size_t call() override {
    require(tallies_.increment(id_, hbdao::columns<Tally>.hits).value() == ++total_,
            "a total is wrong");
    return 1;
  }

 private:
  Dao<Tally> tallies_;
  std::int64_t id_;
  std::int64_t total_ = 0;
};

class Backfill : public Caller {
 public:
  explicit Backfill(Data& data) : orders_(prepare(data)) {}

  std::size_t call() override { return orders_.backfill("by_customer").value().rows; }
  [[nodiscard]] bool finished() const override { return true; }
  void check() const override {
    require(orders_.check().value().clean(), "the index is not whole");
  }

 private:
  /// Stops the backfill after its first batch, so that its wait for leases is not timed.
  static Dao<IndexedOrder> prepare(Data& data) {
    const std::string name = "FILL" + std::to_string(data.next_id++) + "_";
    fill(data.table<Order>(name), 20'000);
    auto orders = data.table<IndexedOrder>(name);
    const auto stopped =
        orders.backfill("by_customer", {.on_progress = [](auto&) { return false; }});
    require(stopped.error().code() == hbdao::Errc::cancelled, "the backfill did not begin");
    return orders;
  }

  Dao<IndexedOrder> orders_;
};

}  // namespace

std::vector<Form> order_forms(Setup setup) {
  const auto data = std::make_shared<Data>(std::move(setup));
  return {
      form<Range>("range/blocking", 8, data),
      form<Filter<false>>("filter/blocking", 1, data),
      form<Filter<true>>("count/blocking", 1, data),
      form<Pages<false>>("page-merged/blocking", 8, data),
      form<Pages<true>>("page-index/blocking", 8, data),
      form<Insert<IndexedOrder>>("insert-indexed-1/blocking", 1, data),
      form<Insert<IndexedOrder>>("insert-indexed/blocking", 64, data),
      form<Update>("update-indexed/blocking", 64, data),
      form<Insert<UniqueOrder>>("insert-unique/blocking", 64, data),
      form<Increment>("increment/blocking", 64, data),
      form<Backfill>("backfill/blocking", 1, data),
  };
}

}  // namespace bench
