#pragma once

#include <hbdao/core/call.hpp>
#include <hbdao/engine/run/dispatch.hpp>
#include <hbdao/engine/run/session.hpp>
#include <hbdao/model/call_event.hpp>
#include <hbdao/model/engine.hpp>

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace hbdao::engine {

inline constexpr std::chrono::hours longest_deadline{24 * 365};

/// Where a DAO's calls go, and under which limits.
struct Target {
  std::shared_ptr<Session> session;
  const Binding& binding;
  model::Limits limits{};
};

/// One call from its start to its event, on whichever thread is its home.
class Operation {
 public:
  Operation(const Target& target, Mailbox& home)
      : target_(target),
        cancellation_{&target.limits.stop, &target.session->closing()},
        call_(begin(home)) {}

  [[nodiscard]] Call& call() { return call_; }
  void cancel() { cancellation_.asked = true; }

  /// Whether the call can begin. `tasks` is null if the binding has none, or no longer.
  Result<void> check(const TableTasks* tasks) const {
    if (target_.binding.schema_error) {
      return *target_.binding.schema_error;
    }
    if (tasks == nullptr || call_.over()) {
      return call_over().with("table", target_.binding.table);
    }
    return {};
  }

  /// Null once the call is over, so that late calls cannot keep a closing database open.
  [[nodiscard]] std::shared_ptr<TableTasks> hold(std::weak_ptr<TableTasks> Binding::* way) const {
    return call_.over() ? nullptr : (target_.binding.*way).lock();
  }

  /// Runs `task` on this thread, which must be the call's home.
  template <class T>
  T block_on(Task<T> task) {
    const Session::InCall inside;
    task.start();
    if (task.done()) {
      return task.take();
    }
    const Mailbox::Waker wake(call_.home());
    const std::stop_callback on_stop(*cancellation_.user, wake);
    const std::stop_callback on_close(*cancellation_.closing, wake);
    return call_.home().run(task);
  }

  /// Gives the request its errors as the user is to see them, and reports the event.
  void conclude(model::Request& request, const Result<void>& outcome) {
    if (!outcome) {
      request.error = explained(outcome.error());
    }
    const Error* first_error = request.error ? &*request.error : nullptr;
    if (const model::RowsRequest* rows = as_rows(request)) {
      for (model::Slot& slot : rows->slots) {
        if (request.error || slot.error) {
          slot.error = request.error ? *request.error : explained(*slot.error);
          first_error = first_error != nullptr ? first_error : &*slot.error;
        } else if (slot.hit && request.verb == Verb::get) {
          ++call_.tally.rows_returned;
        }
      }
    }
    if (listener()) {
      report(operation_name(request), first_error);
    }
  }

  /// For a call that a user's callback has ended by throwing.
  void conclude_thrown(model::Request& request) {
    conclude(request, Error(Errc::cancelled, "a callback threw an exception"));
  }

  [[nodiscard]] Error explained(Error error) const {
    const Errc code = error.code();
    // The row keys of an index are made of cell values.
    if (const std::string_view table = error.context("table");
        table != target_.binding.table &&
        (table.find(index_infix) != table.npos || table.find(unique_infix) != table.npos)) {
      error = error.without("row");
    }
    if (call_.cancelled() && (code == Errc::deadline_exceeded || code == Errc::unavailable)) {
      return error.as(Errc::cancelled,
                      cancellation_.closed() ? "database is closed" : "call was cancelled");
    }
    if ((code == Errc::table_missing || code == Errc::family_missing) && error.hint().empty()) {
      return error.with_hint("check the prefix and namespace, or call db.ensure<" +
                             std::string(target_.binding.type->name) + ">() to create it");
    }
    return error;
  }

  void report(std::string_view operation, const Error* error) const noexcept {
    if (!listener()) {
      return;
    }
    const Tally& tally = call_.tally;
    const Session::InCall inside;
    try {
      listener()({operation, target_.binding.table, call_.now() - started_, tally.rows_scanned,
                  tally.rows_returned, tally.rows_written, tally.round_trips, tally.retries,
                  error != nullptr ? error->code() : Errc::none,
                  error != nullptr ? std::string_view(error->summary()) : ""});
    } catch (...) {
      // The call has taken effect, and its caller must still learn how.
    }
  }

 private:
  [[nodiscard]] const std::function<void(const CallEvent&)>& listener() const {
    return target_.session->options().on_event;
  }

  Call begin(Mailbox& home) {
    const auto& [timeout, until, stop, time] = target_.limits;
    if (timeout || listener()) {
      started_ = home.now();
    }
    Instant limit = until.value_or(Instant::max());
    if (timeout) {
      limit = std::min(limit, started_ + std::clamp<Duration>(*timeout, {}, longest_deadline));
    }
    Call call(home, target_.session->options().deadline, &cancellation_, limit);
    call.time = time;
    return call;
  }

  const Target& target_;
  Cancellation cancellation_;
  Instant started_{};
  Call call_;
};

}  // namespace hbdao::engine
