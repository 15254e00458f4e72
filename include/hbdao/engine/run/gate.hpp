#pragma once

#include <hbdao/engine/run/worker.hpp>
#include <hbdao/store/store_wrapper.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

inline Error call_over() { return {Errc::deadline_exceeded, "deadline passed"}; }

/// Keeps a call that is over from reaching the store, so that every loop of the engine ends.
/// It is also where a long call on an embedded store lets its worker serve others.
class Gate final : public StoreWrapper {
 public:
  explicit Gate(std::shared_ptr<Store> inner) : StoreWrapper(std::move(inner)) {}

  Task<> execute(Call& call, std::span<RowOp* const> ops) override {
    return call.over() ? refuse_each(ops) : fairly(call, StoreWrapper::execute(call, ops));
  }
  Task<Result<ScanBatch>> scan(Call& call, const Scan& scan) override {
    return pass(call, scan.table, fairly(call, StoreWrapper::scan(call, scan)));
  }
  Task<Result<std::uint64_t>> count(Call& call, const Scan& scan) override {
    return pass(call, scan.table, StoreWrapper::count(call, scan));
  }
  Task<Result<std::vector<std::string>>> split_points(Call& call, std::string_view table) override {
    return pass(call, table, StoreWrapper::split_points(call, table));
  }
  Task<Result<TableSpec>> describe(Call& call, std::string_view table) override {
    return pass(call, table, StoreWrapper::describe(call, table));
  }
  Task<Result<void>> create_table(Call& call, const TableSpec& table) override {
    return pass(call, table.name, StoreWrapper::create_table(call, table));
  }
  Task<Result<void>> add_family(Call& call, std::string_view table,
                                const FamilySpec& family) override {
    return pass(call, table, StoreWrapper::add_family(call, table, family));
  }
  Task<Result<void>> alter_family(Call& call, std::string_view table,
                                  const FamilySpec& family) override {
    return pass(call, table, StoreWrapper::alter_family(call, table, family));
  }
  Task<Result<void>> alter_table(Call& call, std::string_view table,
                                 const Attributes& attributes) override {
    return pass(call, table, StoreWrapper::alter_table(call, table, attributes));
  }
  Task<Result<void>> drop_table(Call& call, std::string_view table) override {
    return pass(call, table, StoreWrapper::drop_table(call, table));
  }

 private:
  template <class T>
  Task<T> fairly(Call& call, Task<T> unstarted) const {
    const bool yields = !remote_ && Worker::yield_is_due(call.home());
    return yields ? before_others(call, std::move(unstarted)) : std::move(unstarted);
  }

  /// The store comes first: the write protocol has just checked that it may send now.
  template <class T>
  static Task<T> before_others(Call& call, Task<T> task) {
    task.start();
    Signal turn(call.home());
    turn.fire();
    co_await turn;
    co_return co_await task;
  }

  static Task<> refuse_each(std::span<RowOp* const> ops) {
    for (RowOp* op : ops) {
      op->clear_outcome();
      op->error = call_over().with("table", op->table);
    }
    co_return;
  }

  template <class T>
  static Task<Result<T>> refuse(std::string_view table) {
    co_return call_over().with("table", table);
  }

  template <class T>
  static Task<Result<T>> pass(const Call& call, std::string_view table, Task<Result<T>> unstarted) {
    return call.over() ? refuse<T>(table) : std::move(unstarted);
  }

  const bool remote_ = traits().remote;
};

}  // namespace hbdao::engine
