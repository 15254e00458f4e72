#pragma once

#include <hbdao/core/call.hpp>
#include <hbdao/core/task.hpp>
#include <hbdao/store/store.hpp>

#include <algorithm>
#include <coroutine>
#include <span>
#include <vector>

namespace hbdao::engine {

/// Lets a protocol be written for one row, yet run for many in shared requests: each round
/// sends what all the rows' coroutines are waiting for.
class Lockstep {
 public:
  /// Resumes once `ops` have their outcomes. They are not sent before `not_before`.
  struct Step : std::suspend_always {
    Lockstep& owner;
    std::span<RowOp> ops;
    Instant not_before;
    std::coroutine_handle<> waiter{};

    [[nodiscard]] bool await_ready() const { return ops.empty() && not_before == Instant{}; }
    void await_suspend(std::coroutine_handle<> row) {
      waiter = row;
      owner.waiting_.push_back(*this);
    }
  };

  Lockstep(Store& store, Call& call) : store_(store), call_(call) {}

  [[nodiscard]] Call& call() const { return call_; }

  Step send(std::span<RowOp> ops, Instant not_before = {}) { return {{}, *this, ops, not_before}; }
  Step send(RowOp& op, Instant not_before = {}) { return send(std::span(&op, 1), not_before); }
  Step wait_until(Instant when) { return send(std::span<RowOp>(), when); }

  /// `rows` may wait for nothing but steps. All finish before the first exception is passed on.
  Task<> run(std::span<Task<>> rows) {
    for (Task<>& row : rows) {
      row.start();
    }
    std::vector<Step> due;
    std::vector<RowOp*> ops;
    while (!waiting_.empty()) {
      const Instant earliest =
          std::ranges::min_element(waiting_, {}, &Step::not_before)->not_before;
      if (earliest > call_.now()) {
        HBDAO_CO_AWAIT(call_.home().sleep_until(earliest));
      }
      take_due(due, ops);
      if (!ops.empty()) {
        HBDAO_CO_AWAIT(store_.execute(call_, ops));
      }
      for (const Step& step : due) {
        step.waiter.resume();
      }
    }
    for (Task<>& row : rows) {
      row.take();
    }
  }

 private:
  void take_due(std::vector<Step>& due, std::vector<RowOp*>& ops) {
    const Instant now = call_.now();
    std::vector<Step> later;
    due.clear();
    ops.clear();
    for (const Step& step : waiting_) {
      (step.not_before <= now ? due : later).push_back(step);
    }
    waiting_.swap(later);
    for (const Step& step : due) {
      for (RowOp& op : step.ops) {
        ops.push_back(&op);
      }
    }
  }

  Store& store_;
  Call& call_;
  std::vector<Step> waiting_;
};

}  // namespace hbdao::engine
