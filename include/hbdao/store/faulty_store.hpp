#pragma once

#include <hbdao/store/store_wrapper.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao {

/// What to do to one request.
struct Fault {
  enum class Kind {
    none,
    refuse,        ///< Not applied: `Errc::unavailable`.
    drop_reply,    ///< Applied, but a write gets `Errc::outcome_unknown`, and a read `unavailable`.
    drop_request,  ///< Not applied, with the same errors as `drop_reply`.
    stop,          ///< Refuses this request and all later ones, as if the process had died.
  };

  Kind kind = Kind::none;
  Duration delay{};  ///< Before the request is passed on. It may outlast the deadline.
};

/// A get, mutation, increment, scan or count on its way to the store.
struct Request {
  std::size_t step;  ///< From 0.
  std::string_view table;
  const RowOp* op;  ///< Null for a scan or count.

  [[nodiscard]] bool writes() const {
    return op != nullptr && !std::holds_alternative<Get>(op->request);
  }
};

/// For tests: a store that fails where a plan says. Open a database on it with `hbdao::open`.
/// Calls on tables are passed on, unless it has stopped.
/// Threads: safe to share. The plan runs under a lock, and must not call this store.
class FaultyStore : public StoreWrapper {
 public:
  using Plan = std::function<Fault(const Request&)>;

  explicit FaultyStore(std::shared_ptr<Store> inner) : StoreWrapper(std::move(inner)) {}

  /// Counts steps from 0 again, and lifts a stop. An empty plan has no faults.
  void follow(Plan plan) {
    const std::lock_guard lock(mutex_);
    plan_ = std::move(plan);
    steps_ = 0;
    stopped_ = false;
  }

  /// Follows a plan that has one fault.
  void fail_at(std::size_t step, Fault fault) {
    follow([=](const Request& request) { return request.step == step ? fault : Fault(); });
  }

  /// Requests since the last plan was given.
  [[nodiscard]] std::size_t steps() const {
    const std::lock_guard lock(mutex_);
    return steps_;
  }

  Task<> execute(Call& call, std::span<RowOp* const> ops) override {
    std::vector<Fault> faults;
    std::vector<RowOp*> passed;
    Duration delay{};
    for (RowOp* op : ops) {
      const Fault& fault = faults.emplace_back(decide(op->table, op));
      delay = std::max(delay, fault.delay);
      if (reaches_store(fault)) {
        passed.push_back(op);
      }
    }
    HBDAO_CO_AWAIT(pause(call, delay));
    HBDAO_CO_AWAIT(StoreWrapper::execute(call, passed));
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (faults[i].kind != Fault::Kind::none) {
        RowOp& op = *ops[i];
        op.clear_outcome();
        op.error = error_for(faults[i], {0, op.table, &op});
      }
    }
  }

  Task<Result<ScanBatch>> scan(Call& call, const Scan& scan) override {
    return read(call, scan.table, StoreWrapper::scan(call, scan));
  }
  Task<Result<std::uint64_t>> count(Call& call, const Scan& scan) override {
    return read(call, scan.table, StoreWrapper::count(call, scan));
  }
  Task<Result<void>> create_table(Call& call, const TableSpec& table) override {
    return unless_stopped(table.name, StoreWrapper::create_table(call, table));
  }
  Task<Result<void>> add_family(Call& call, std::string_view table,
                                const FamilySpec& family) override {
    return unless_stopped(table, StoreWrapper::add_family(call, table, family));
  }
  Task<Result<void>> alter_family(Call& call, std::string_view table,
                                  const FamilySpec& family) override {
    return unless_stopped(table, StoreWrapper::alter_family(call, table, family));
  }
  Task<Result<void>> alter_table(Call& call, std::string_view table,
                                 const Attributes& attributes) override {
    return unless_stopped(table, StoreWrapper::alter_table(call, table, attributes));
  }
  Task<Result<void>> drop_table(Call& call, std::string_view table) override {
    return unless_stopped(table, StoreWrapper::drop_table(call, table));
  }

 private:
  static bool reaches_store(const Fault& fault) {
    return fault.kind == Fault::Kind::none || fault.kind == Fault::Kind::drop_reply;
  }

  static Error error_for(const Fault& fault, const Request& request) {
    const bool lost =
        fault.kind == Fault::Kind::drop_reply || fault.kind == Fault::Kind::drop_request;
    return Error(lost && request.writes() ? Errc::outcome_unknown : Errc::unavailable,
                 lost ? "injected fault: no reply" : "injected fault: refused")
        .with("table", request.table);
  }

  static Task<> pause(Call& call, Duration delay) {
    if (delay > Duration::zero()) {
      HBDAO_CO_AWAIT(call.home().sleep_until(call.now() + delay));
    }
  }

  Fault decide(std::string_view table, const RowOp* op) {
    const std::lock_guard lock(mutex_);
    const Request request{steps_++, table, op};
    const Fault fault = stopped_ ? Fault{Fault::Kind::stop} : plan_ ? plan_(request) : Fault();
    stopped_ = fault.kind == Fault::Kind::stop;
    return fault;
  }

  template <class T>
  Task<Result<T>> read(Call& call, std::string_view table, Task<Result<T>> inner) {
    const Fault fault = decide(table, nullptr);
    HBDAO_CO_AWAIT(pause(call, fault.delay));
    if (fault.kind != Fault::Kind::none) {
      co_return error_for(fault, {0, table, nullptr});
    }
    auto result = co_await inner;
    co_return result;
  }

  [[nodiscard]] bool stopped() const {
    const std::lock_guard lock(mutex_);
    return stopped_;
  }

  Task<Result<void>> unless_stopped(std::string_view table, Task<Result<void>> inner) const {
    if (stopped()) {
      co_return error_for({Fault::Kind::stop}, {0, table, nullptr});
    }
    auto result = co_await inner;
    co_return result;
  }

  mutable std::mutex mutex_;
  Plan plan_;
  std::size_t steps_ = 0;
  bool stopped_ = false;
};

}  // namespace hbdao
