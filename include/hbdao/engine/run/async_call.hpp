#pragma once

#include <hbdao/engine/run/operation.hpp>
#include <hbdao/engine/run/workers.hpp>
#include <hbdao/model/engine.hpp>

#include <atomic>
#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <thread>
#include <utility>

namespace hbdao::engine {

/// A request that a worker answers. Even one that is refused goes there, so that a chain of
/// callbacks never grows the stack.
class AsyncCall final : public model::Pending, Worker::Chore {
 public:
  AsyncCall(const Target& target, model::Request& request)
      : target_(target),
        request_(request),
        workers_(target.session->workers()),
        worker_(workers_.choose()),
        operation_(std::in_place, target, worker_.home),
        on_stop_(target.limits.stop, std::cref(worker_.wake)),
        admitted_(workers_.admit(operation_->call(), target.limits.stop)) {
    const bool at_home = Worker::current() == &worker_;
    // Closing waits for the calls that callbacks start, and so for their callbacks in turn.
    if (at_home || !target.session->closing().stop_requested()) {
      held_ = target.binding.for_calls.lock();
    }
    if (at_home) {
      worker_.chores.push_back(this);
    } else {
      begin_on_arrival(arrived_.emplace(worker_.home));
      arrived_->fire();
    }
  }

  [[nodiscard]] bool ready() const override { return state_ == State::ended; }

  void wait() override {
    // A coroutine that was awaiting this call is being destroyed.
    State awaited = State::awaited;
    state_.compare_exchange_strong(awaited, State::running);
    if (ready()) {
      return;
    }
    const bool at_home = Worker::current() == &worker_;
    Mailbox own;
    // A callback's own call runs as a blocking one would, with no other callback on its stack.
    if (at_home && worker_.withdraw(*this)) {
      const bool cancelled = operation_->call().cancelled();
      operation_.emplace(target_, own);
      if (cancelled) {
        operation_->cancel();
      }
      operation_->block_on(run());
      end();
      return;
    }
    Signal ended(at_home ? worker_.home : own);
    const auto fire = [](void* signal) { static_cast<Signal*>(signal)->fire(); };
    for (const bool waits = when_ready({fire, &ended}); waits && !ended.delivered();) {
      at_home ? worker_.serve() : own.deliver();
    }
  }

  void cancel() override {
    operation_->cancel();
    worker_.wake();
  }

  bool when_ready(model::Continuation next) override {
    State running = State::running;
    if (state_ == running) {
      next_ = next;
      if (state_.compare_exchange_strong(running, State::awaited)) {
        return true;
      }
    }
    while (!ready()) {
      std::this_thread::yield();
    }
    return false;
  }

  void rethrow() const override {
    if (thrown_) {
      std::rethrow_exception(thrown_);
    }
  }

 private:
  enum class State { running, awaited, ending, ended };

  /// A coroutine that starts at once and frees itself.
  struct Detached {
    struct promise_type {
      static Detached get_return_object() { return {}; }
      static std::suspend_never initial_suspend() noexcept { return {}; }
      static std::suspend_never final_suspend() noexcept { return {}; }
      static void return_void() {}
      static void unhandled_exception() { std::terminate(); }
    };
  };

  void begin() override { run_and_end(); }

  Detached begin_on_arrival(Signal& arrived) {
    co_await arrived;
    begin();
  }

  Detached run_and_end() {
    HBDAO_CO_AWAIT(run());
    end();
  }

  Task<> run() {
    Result<void> outcome = admitted_ ? operation_->check(held_.get()) : admitted_;
    try {
      if (outcome) {
        HBDAO_CO_LET(answered, answer(*held_, operation_->call(), request_));
        outcome = answered;
      }
      operation_->conclude(request_, outcome);
    } catch (...) {
      thrown_ = std::current_exception();
      operation_->conclude_thrown(request_);
    }
  }

  /// The owner may destroy this object, and the database, as soon as it sees the end.
  void end() {
    const ExitGuard guard;
    under_way_.reset();
    if (admitted_) {
      workers_.release();
    }
    Worker& worker = worker_;
    std::shared_ptr<void> outer = std::exchange(worker.held, std::move(held_));
    const bool awaited = state_.exchange(State::ending) == State::awaited;
    const model::Continuation next = awaited ? next_ : model::Continuation();
    state_ = State::ended;
    if (awaited) {
      next.function(next.context);
    }
    worker.held = std::move(outer);
  }

  std::optional<ExitGuard> under_way_{std::in_place};
  const Target& target_;
  model::Request& request_;
  Workers& workers_;
  Worker& worker_;
  std::optional<Operation> operation_;
  std::stop_callback<std::reference_wrapper<const Mailbox::Waker>> on_stop_;
  const Result<void> admitted_;
  std::shared_ptr<TableTasks> held_;
  std::optional<Signal> arrived_;

  std::atomic<State> state_ = State::running;
  model::Continuation next_;
  std::exception_ptr thrown_;
};

}  // namespace hbdao::engine
