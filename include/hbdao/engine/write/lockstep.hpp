#pragma once

#include <hbdao/core/call.hpp>
#include <hbdao/core/task.hpp>
#include <hbdao/engine/catalog/catalog_cache.hpp>
#include <hbdao/engine/context.hpp>

#include <algorithm>
#include <coroutine>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace hbdao::engine {

inline Error stalled_write(const Schema& schema) {
  return Error(Errc::deadline_exceeded, "write stalled for too long to be sent safely")
      .with("table", schema.table);
}

inline Error overtaken_write(const Schema& schema) {
  return Error(Errc::conflict, "an index, counter or column changed during the write")
      .with("table", schema.table);
}

/// Lets a protocol be written for one row, yet run for many in shared requests: each round
/// sends what all the rows' coroutines are waiting for.
class Lockstep {
 public:
  /// Resumes once `ops` have their outcomes. They are sent between the two times, or fail.
  struct Step : std::suspend_always {
    Lockstep& owner;
    std::span<RowOp> ops;
    Instant not_before;
    Instant not_after;
    std::coroutine_handle<> waiter{};

    [[nodiscard]] bool await_ready() const { return ops.empty() && not_before == Instant{}; }
    void await_suspend(std::coroutine_handle<> row) {
      waiter = row;
      owner.waiting_.push_back(*this);
    }
  };

  Lockstep(const Context& context, Call& call, Access access = Access::write)
      : context_(context), call_(call), access_(access) {}

  [[nodiscard]] Call& call() const { return call_; }
  /// What the catalog said when the rows started.
  [[nodiscard]] const Permit& permit() const { return *permit_; }

  /// Whether writes were refused with `Errc::conflict` because that has changed since.
  [[nodiscard]] bool overtaken() const { return overtaken_; }

  Step send(std::span<RowOp> ops, Instant not_before = {}) {
    return {{}, *this, ops, not_before, Instant::max()};
  }
  Step send(RowOp& op, Instant not_before = {}, Instant not_after = Instant::max()) {
    return {{}, *this, std::span(&op, 1), not_before, not_after};
  }
  Step wait_until(Instant when) { return send(std::span<RowOp>(), when); }

  /// `rows` may wait for nothing but steps. All finish before the first exception is passed on.
  /// An error means that none has started.
  Task<Result<void>> run(std::span<Task<>> rows) {
    HBDAO_CO_TRY(permit, context_.catalog.permit(call_, access_));
    permit_ = std::move(permit);
    Instant lease_end = permit_->expires;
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
      std::optional<Error> refusal;
      if (call_.now() >= lease_end) {
        HBDAO_CO_LET(renewed, renew_lease());
        lease_end = renewed ? *renewed : lease_end;
        refusal = renewed ? std::nullopt : std::optional(renewed.error());
      }
      take_due(due, ops, refusal);
      if (!ops.empty()) {
        HBDAO_CO_AWAIT(context_.store.execute(call_, ops));
        outlast_slow_rows(rows.size(), ops);
      }
      for (const Step& step : due) {
        step.waiter.resume();
      }
    }
    for (Task<>& row : rows) {
      row.take();
    }
    co_return Result<void>();
  }

 private:
  /// A new index or counter counts on no write being sent under an old view of the catalog.
  Task<Result<Instant>> renew_lease() {
    HBDAO_CO_TRY(fresh, context_.catalog.permit(call_, access_));
    if (fresh->asks_more_than(*permit_)) {
      overtaken_ = true;
      co_return overtaken_write(context_.schema);
    }
    co_return fresh->expires;
  }

  /// Rows whose server has answered must not fail because they waited for those of another.
  void outlast_slow_rows(std::size_t rows, std::span<RowOp* const> ops) {
    const auto failed = [](const RowOp* op) { return op->error.has_value(); };
    if (rows > 1 && std::ranges::any_of(ops, failed) && !std::ranges::all_of(ops, failed)) {
      call_.renew();
    }
  }

  /// `refusal` fails the writes among them.
  void take_due(std::vector<Step>& due, std::vector<RowOp*>& ops,
                const std::optional<Error>& refusal) {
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
        if (now > step.not_after) {
          op.error = stalled_write(context_.schema);
        } else if (refusal && !std::holds_alternative<Get>(op.request)) {
          op.error = refusal;
        } else {
          ops.push_back(&op);
        }
      }
    }
  }

  const Context& context_;
  Call& call_;
  Access access_;
  std::shared_ptr<const Permit> permit_;
  bool overtaken_ = false;
  std::vector<Step> waiting_;
};

}  // namespace hbdao::engine
