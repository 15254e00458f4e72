#pragma once

#include "support/test_database.hpp"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace hbdao::test {

/// What crossed the store's interface, apart from reads of the catalog.
struct Traffic {
  std::size_t rows = 0;  ///< Scanned, or asked for by key.
  std::size_t cells = 0;
  std::size_t scans = 0;
  std::size_t server_counts = 0;
};

/// One test's database. It measures reads, and drops the tables that the test made, since a server
/// keeps memory for each region.
class Tables {
 public:
  explicit Tables(Backend backend);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;
  ~Tables();

  [[nodiscard]] const TestDatabase& raw() const { return *raw_; }
  [[nodiscard]] const Database& database() const { return database_; }

  template <class T>
  [[nodiscard]] Dao<T> create() const {
    database_.ensure<T>().value();
    return Dao<T>{database_};
  }

  Traffic measure(const std::function<void()>& work);

  /// Tables that are yet to be created get these regions. Names here have no prefix.
  std::map<std::string, std::vector<std::string>> splits;
  std::vector<std::string> created;
  bool has_coprocessor = true;

 private:
  class Watcher;

  std::shared_ptr<const TestDatabase> raw_;
  Traffic traffic_;
  Database database_;
};

}  // namespace hbdao::test
