#pragma once

#include "support/results.hpp"
#include "support/test_database.hpp"

#include <hbdao/dao.hpp>
#include <hbdao/store/store_wrapper.hpp>

#include <gmock/gmock.h>

#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace hbdao::test {

using Strings = std::vector<std::string>;
using Table = std::map<std::string, Cells>;
using testing::ElementsAre;
using testing::IsEmpty;

inline constexpr std::string_view marker = "baseinfo:_";

inline Cells without_marker(Cells cells) {
  cells.erase(std::string(marker));
  return cells;
}

template <class T>
std::vector<T> values(const std::vector<Result<T>>& outcomes) {
  std::vector<T> all;
  all.reserve(outcomes.size());
  for (const Result<T>& outcome : outcomes) {
    all.push_back(outcome.value());
  }
  return all;
}

template <class T>
std::vector<Errc> codes(const std::vector<Result<T>>& outcomes) {
  std::vector<Errc> all;
  all.reserve(outcomes.size());
  for (const Result<T>& outcome : outcomes) {
    all.push_back(outcome.error().code());
  }
  return all;
}

template <class T>
auto ids(const std::vector<T>& entities) {
  std::vector<decltype(T::id)> all;
  all.reserve(entities.size());
  for (const T& entity : entities) {
    all.push_back(entity.id);
  }
  return all;
}

/// Runs `work(0)` to `work(count - 1)`, each on a thread, and passes on what they throw.
inline void at_once(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> running;
  running.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    running.push_back(std::async(std::launch::async, work, i));
  }
  for (auto& one : running) {
    one.get();
  }
}

/// Names each round trip by its first operation, as in `get T_NOTE`.
class WatchedStore : public StoreWrapper {
 public:
  explicit WatchedStore(const TestDatabase& raw)
      : StoreWrapper(raw.store()), prefix_size_(raw.prefix().size()) {}

  Task<> execute(Call& call, std::span<RowOp* const> ops) override {
    if (!ops.empty()) {
      const auto* mutation = std::get_if<Mutation>(&ops[0]->request);
      note(std::holds_alternative<Get>(ops[0]->request) ? "get"
           : mutation == nullptr                        ? "increment"
           : mutation->guard                            ? "commit"
           : mutation->deletes() == mutation->size()    ? "delete"
                                                        : "put",
           ops[0]->table);
    }
    return StoreWrapper::execute(call, ops);
  }

  Task<Result<ScanBatch>> scan(Call& call, const Scan& scan) override {
    note("scan", scan.table);
    return StoreWrapper::scan(call, scan);
  }

  /// Those since the last call, but for the catalog's, whose lease may end at any time.
  Strings trips() {
    const std::lock_guard lock(mutex_);
    return std::exchange(trips_, {});
  }

 private:
  void note(const std::string& kind, std::string_view table) {
    const std::lock_guard lock(mutex_);
    if (!table.ends_with("HBDAO_CATALOG")) {
      trips_.push_back(kind + " " + std::string(table.substr(prefix_size_)));
    }
  }

  std::size_t prefix_size_;
  std::mutex mutex_;
  Strings trips_;
};

/// Creating a table on HBase is slow, so a process's tests share one database for each store.
class SharedDatabases : public testing::Environment {
 public:
  const TestDatabase& get(Backend backend) {
    return databases_.try_emplace(backend, backend).first->second;
  }

  /// A file store that is still open at exit is never freed, which a leak check reports.
  void TearDown() override { databases_.clear(); }

 private:
  std::map<Backend, TestDatabase> databases_;
};

inline auto* const shared_databases =
    static_cast<SharedDatabases*>(testing::AddGlobalTestEnvironment(new SharedDatabases));

class SharedDatabaseTest : public testing::TestWithParam<Backend> {
 protected:
  /// Ensures the entities side by side, and empties their tables.
  template <class... Entities>
  void use(const Strings& tables = {}) const {
    const std::vector<Result<void> (Database::*)() const> calls{&Database::ensure<Entities>...};
    at_once(calls.size(), [&](std::size_t i) { (db.*calls[i])().value(); });
    for (const std::string& table : tables) {
      wipe(table);
    }
  }

  void wipe(const std::string& table) const {
    const std::string name = raw.prefix() + table;
    const Table rows = raw.dump(table);
    std::vector<RowOp> ops;
    std::vector<RowOp*> pointers;
    ops.reserve(rows.size());
    for (const auto& [key, cells] : rows) {
      Mutation removal;
      for (const auto& [column, value] : cells) {
        const std::string_view text = column;
        removal.remove(text.substr(0, text.find(':')), text.substr(text.find(':') + 1), store_time);
      }
      pointers.push_back(&ops.emplace_back(RowOp{name, key, std::move(removal)}));
    }
    raw.run(&Store::execute, pointers);
    // A delete hides the puts of its own millisecond.
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  /// Each test has days of its own, and so its own serial counters.
  [[nodiscard]] Options options() const {
    return {.clock = [this] { return now; }};
  }

  /// Today's id with this four-digit count.
  [[nodiscard]] std::string id(int count, const std::string& prefix = "X") const {
    const auto date = Codec<std::chrono::sys_days>::encode(floor<std::chrono::days>(now));
    std::string text(std::string_view{date});
    std::erase(text, '-');
    return prefix + text + std::to_string(10'000 + count).substr(1);
  }

  const TestDatabase& raw = shared_databases->get(GetParam());
  std::chrono::system_clock::time_point now = unused_day();
  Database db = raw.open(options());

 private:
  static std::chrono::sys_days unused_day() {
    static std::chrono::sys_days last = std::chrono::year{2020} / 1 / 1;
    return last += std::chrono::days(10);
  }
};

}  // namespace hbdao::test

#define HBDAO_ON_EVERY_STORE(Suite)                                       \
  INSTANTIATE_TEST_SUITE_P(Stores, Suite, ::hbdao::test::every_backend(), \
                           ::hbdao::test::backend_name)
