#include "chained.hpp"
#include "forms.hpp"
#include "records.dao.hpp"

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace bench {
namespace {

struct Data : Databases {
  using Databases::Databases;

  std::size_t written = 0;
};

/// Erases rows that it loaded before the clock started, until they run out.
class Erase : public Caller {
 public:
  explicit Erase(Data& data) : records_(data.table<Record>("ERASE_")) {
    const Setup& setup = data.setup();
    std::vector<Record> rows(setup.rows / 128 + 1);
    for (Record& row : rows) {
      const std::size_t number = data.written++;
      keys_.push_back(row.id = Setup::key(setup.scattered(number)));
      std::size_t column = 0;
      for (std::string* field : {&row.f0, &row.f1, &row.f2, &row.f3, &row.f4, &row.f5, &row.f6,
                                 &row.f7, &row.f8, &row.f9}) {
        *field = setup.text(column++, number % setup.rows);
      }
    }
    records_.load(rows).value();
  }

  std::size_t call() override { return accept(records_.erase(keys_[erased_])); }
  auto start() { return records_.erase_async(keys_[erased_]); }
  std::size_t accept(const hbdao::Result<bool>& found) {
    require(found.value(), "a row to erase was missing");
    ++erased_;
    return 1;
  }

  [[nodiscard]] bool finished() const override { return erased_ == keys_.size(); }
  void check() const override {
    require(!records_.exists(keys_[erased_ - 1]).value(), "an erased row is still there");
  }

 private:
  hbdao::Dao<Record> records_;
  std::vector<std::string> keys_;
  std::size_t erased_ = 0;
};

}  // namespace

std::vector<Form> erase_forms(Setup setup) {
  const auto data = std::make_shared<Data>(std::move(setup));
  return {form<Erase>("erase/blocking", 64, data),
          form<Chained<Erase, 64>>("erase/async", 1, data)};
}

}  // namespace bench
