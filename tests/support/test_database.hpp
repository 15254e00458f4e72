#pragma once

#include <hbdao/embedded/memory_store.hpp>
#include <hbdao/open.hpp>
#include <hbdao/store/store.hpp>

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/environment.hpp"

namespace hbdao::test {

enum class Backend { memory, coarse, file, hbase, thrift };

inline bool is_remote(Backend backend) { return backend >= Backend::hbase; }

/// Names each instance of a parameterized test, so that `--gtest_filter=*/hbase` picks a store.
/// `coarse` is the memory store, stamping as HBase does.
inline std::string backend_name(const testing::TestParamInfo<Backend>& info) {
  constexpr std::array names{"memory", "coarse", "file", "hbase", "thrift"};
  return names.at(static_cast<std::size_t>(info.param));
}

inline auto every_backend() {
  return testing::Values(Backend::memory, Backend::coarse, Backend::file, Backend::hbase,
                         Backend::thrift);
}

/// `family:qualifier` and value.
using Cells = std::map<std::string, std::string>;

/// A store under a prefix that nobody else uses, and its raw cells as another program sees them.
class TestDatabase {
 public:
  explicit TestDatabase(Backend backend) {
    if (backend == Backend::memory || backend == Backend::coarse) {
      store_ = std::make_shared<MemoryStore>(MemoryStore::Settings{
          .stamping = backend == Backend::coarse ? Stamping::like_hbase : Stamping::increasing});
    } else {
      const std::string url = backend == Backend::file
                                  ? "file://" + folder_.path().string() + "?sync=false"
                              : backend == Backend::hbase ? hbase_url()
                                                          : thrift_url();
      store_ = open_store(url).value();
    }
  }

  [[nodiscard]] const std::shared_ptr<Store>& store() const { return store_; }
  [[nodiscard]] const std::string& prefix() const { return prefix_; }

  /// A new engine, as another process would have, perhaps on a wrapper around `store()`.
  [[nodiscard]] Database open(Options options = {},
                              const std::shared_ptr<Store>& through = {}) const {
    options.prefix = prefix_;
    return hbdao::open(through ? through : store_, std::move(options)).value();
  }

  /// Runs a call of the store to its end: `run(&Store::drop_table, name)`.
  template <class Method, class... Arguments>
  auto run(Method method, const Arguments&... arguments) const {
    Mailbox home;
    Call call(home, std::chrono::minutes(1));
    return home.run(((*store_).*method)(call, arguments...));
  }

  // These take table names without the prefix.

  void write(std::string_view table, std::string_view row, const Cells& cells) const {
    Mutation mutation;
    for (const auto& [name, value] : cells) {
      const std::string_view column = name;
      mutation.put(column.substr(0, column.find(':')), column.substr(column.find(':') + 1), value);
    }
    execute(table, row, std::move(mutation));
  }

  [[nodiscard]] Cells read(std::string_view table, std::string_view row) const {
    return cells_of(execute(table, row, Get{}));
  }

  [[nodiscard]] std::map<std::string, Cells> dump(std::string_view table) const {
    const std::string name = prefix_ + std::string(table);
    std::map<std::string, Cells> rows;
    for (std::optional<KeyRange> rest = KeyRange(); rest;) {
      ScanBatch batch = run(&Store::scan, Scan{name, *rest}).value();
      for (const Row& row : batch.rows) {
        rows[std::string(row.key)] = cells_of(row);
      }
      rest = std::move(batch.rest);
    }
    return rows;
  }

  void drop(std::string_view table) const {
    run(&Store::drop_table, prefix_ + std::string(table)).value();
  }

  /// Throws the operation's error.
  Row execute(std::string_view table, std::string_view row,
              decltype(RowOp::request) request) const {
    const std::string name = prefix_ + std::string(table);
    RowOp op{name, row, std::move(request)};
    run(&Store::execute, std::array{&op});
    if (op.error) {
      throw Exception(*op.error);
    }
    return std::move(op.found);
  }

 private:
  static Cells cells_of(const Row& row) {
    Cells cells;
    for (const Cell& cell : row.cells) {
      cells[std::string(cell.family).append(":").append(cell.qualifier)] = cell.value;
    }
    return cells;
  }

  TempFolder folder_;
  std::string prefix_ = unique_prefix();
  std::shared_ptr<Store> store_;
};

}  // namespace hbdao::test
