#include "chained.hpp"
#include "forms.hpp"

#include "records.dao.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <random>
#include <tuple>
#include <utility>

namespace bench {
namespace {

using hbdao::Dao;

auto fields(auto& row) {
  return std::tie(row.f0, row.f1, row.f2, row.f3, row.f4, row.f5, row.f6, row.f7, row.f8, row.f9);
}

/// The rows and tables that all callers share. The rows match those of the peers.
class Data : public Databases {
 public:
  explicit Data(Setup given) : Databases(std::move(given)), samples_(rows()) {
    for (std::size_t number = 0; number < size(); ++number) {
      samples_[number].id = Setup::key(number);
      std::size_t column = 0;
      const auto text = [&] { return setup().text(column++, number); };
      std::apply([&](auto&... field) { ((field = text()), ...); }, fields(samples_[number]));
    }
  }

  [[nodiscard]] std::size_t size() const { return samples_.size(); }
  [[nodiscard]] const Record& sample(std::size_t number) const { return samples_[number % size()]; }

  void check(const auto& row, std::size_t number) const {
    require(fields(row) == fields(sample(number)), "a row has the wrong fields");
  }

  /// Makes `row` one that has not been written yet.
  template <class Row>
  void refresh(Row& row) {
    const std::size_t number = next_number_++;
    fields(row) = fields(sample(number));
    if constexpr (std::is_same_v<Row, Record>) {
      row.id = Setup::key(setup().scattered(number));
    }
  }

  Dao<Record> records_to_read() {
    if (!has("READ_")) {
      table<Record>("READ_").load(samples_).value();
      report_filled("READ_T_RECORD");
    }
    return table<Record>("READ_");
  }

  template <class Entity>
  Dao<Entity> tickets_to_page() {
    constexpr bool indexed = std::is_same_v<Entity, Ticket>;
    const std::string name = indexed ? "PAGE_" : "NEWEST_";
    if (!has(name)) {
      std::vector<Entity> tickets(size());
      for (std::size_t number = 0; number < size(); ++number) {
        tickets[number].id = "T20140111" + Setup::digits(number + 1, 9);
        fields(tickets[number]) = fields(sample(number));
      }
      table<Entity>(name).load(tickets).value();
      report_filled(name + (indexed ? "T_TICKET" : "T_NOTICE"));
      if (indexed) {
        report_filled(name + "T_TICKET.index.newest");
      }
    }
    return table<Entity>(name);
  }

 private:
  std::vector<Record> samples_;
  std::atomic<std::size_t> next_number_ = 0;
};

class Reader : public Caller {
 public:
  explicit Reader(Data& data) : data_(data), records_(data.records_to_read()) {}

 protected:
  std::size_t any_number() { return random_() % data_.size(); }

  const Data& data_;
  Dao<Record> records_;

 private:
  std::minstd_rand random_{std::random_device{}()};
};

class Get : public Reader {
 public:
  using Reader::Reader;

  std::size_t call() override { return accept(records_.get(next_key())); }
  auto start() { return records_.get_async(next_key()); }
  std::size_t accept(const hbdao::Result<std::optional<Record>>& found) {
    data_.check(found.value().value(), number_);
    return 1;
  }

 private:
  const std::string& next_key() { return data_.sample(number_ = any_number()).id; }

  std::size_t number_ = 0;
};

struct GetBatch : Reader {
  using Reader::Reader;

  std::size_t call() override {
    std::array<std::size_t, 100> numbers{};
    std::vector<std::string> keys;
    for (std::size_t& number : numbers) {
      number = any_number();
      keys.push_back(data_.sample(number).id);
    }
    const auto rows = records_.get_all(keys);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      data_.check(rows.at(i).value().value(), numbers[i]);
    }
    return numbers.size();
  }
};

struct Scan : Reader {
  using Reader::Reader;

  std::size_t call() override {
    std::size_t count = 0;
    for (const auto& row : records_.query().rows()) {
      data_.check(row.value(), count++);
    }
    require(count == data_.size(), "the scan missed rows");
    return count;
  }
};

/// Walks the pages from the newest to the oldest, again and again.
template <bool ThroughIndex, class Entity = Ticket>
class Page : public Caller {
 public:
  explicit Page(Data& data)
      : data_(data),
        newest_(data.tickets_to_page<Entity>().query().order_by(desc(hbdao::columns<Entity>.id))) {
    if (ThroughIndex) {
      newest_ = newest_.using_index("newest");
    }
  }

  std::size_t call() override { return accept(newest_.page(size, token_)); }
  auto start() { return newest_.page_async(size, token_); }
  std::size_t accept(hbdao::Result<hbdao::Page<Entity>> found) {
    auto& page = found.value();
    require(page.rows.size() == std::min(size, data_.size() - seen_), "a page has the wrong size");
    for (const Entity& ticket : page.rows) {
      data_.check(ticket, data_.size() - ++seen_);
    }
    seen_ %= data_.size();
    token_ = std::move(page.next);
    return page.rows.size();
  }

 private:
  static constexpr std::size_t size = 20;

  const Data& data_;
  hbdao::Query<Entity> newest_;
  std::string token_;
  std::size_t seen_ = 0;
};

template <class Entity>
class Writer : public Caller {
 public:
  Writer(Data& data, const std::string& table) : data_(data), dao_(data.table<Entity>(table)) {}

  void check() const override {
    const Entity stored = dao_.get(last_.id).value().value();
    require(fields(stored) == fields(last_), "a write was lost");
  }

 protected:
  Data& data_;
  Dao<Entity> dao_;
  Entity last_;
};

struct Put : Writer<Record> {
  explicit Put(Data& data) : Writer(data, "PUT_") {}

  std::size_t call() override {
    data_.refresh(last_);
    return accept(dao_.put(last_));
  }
  auto start() {
    data_.refresh(last_);
    return dao_.put_async(last_);
  }
  static std::size_t accept(const hbdao::Result<void>& done) {
    done.value();
    return 1;
  }
};

struct Add : Writer<Ticket> {
  explicit Add(Data& data) : Writer(data, "ADD_") {}

  std::size_t call() override {
    data_.refresh(last_);
    return accept(dao_.add(std::move(last_)));
  }
  auto start() {
    data_.refresh(last_);
    return dao_.add_async(std::move(last_));
  }
  std::size_t accept(hbdao::Result<Ticket> added) {
    last_ = std::move(added).value();
    return 1;
  }
};

class Load : public Writer<Record> {
 public:
  explicit Load(Data& data) : Writer(data, "LOAD_") {}

  std::size_t call() override {
    for (Record& record : batch_) {
      data_.refresh(record);
    }
    last_ = batch_.back();
    return dao_.load(batch_).value();
  }

 private:
  std::vector<Record> batch_ = std::vector<Record>(data_.setup().batch(20'000));
};

}  // namespace

std::vector<Form> record_forms(Setup setup) {
  const auto data = std::make_shared<Data>(std::move(setup));
  return {
      form<Get>("get-1/blocking", 1, data),
      form<Chained<Get, 1>>("get-1/async", 1, data),
      form<Get>("get-64/blocking", 64, data),
      form<Chained<Get, 64>>("get-64/async", 1, data),
      form<GetBatch>("get-batch/batched", 4, data),
      form<Scan>("scan/blocking", 1, data),
      form<Page<true>>("page/blocking", 8, data),
      form<Chained<Page<true>, 8>>("page/async", 1, data),
      form<Page<false>>("page-scan/blocking", 8, data),
      form<Chained<Page<false>, 8>>("page-scan/async", 1, data),
      form<Page<false, Notice>>("page-best/blocking", 8, data),
      form<Chained<Page<false, Notice>, 8>>("page-best/async", 1, data),
      form<Put>("put/blocking", 64, data),
      form<Chained<Put, 64>>("put/async", 1, data),
      form<Add>("add/blocking", 64, data),
      form<Chained<Add, 64>>("add/async", 1, data),
      form<Load>("load/batched", 1, data),
      form<Load>("load/batched-in-4-threads", 4, data),
  };
}

}  // namespace bench
