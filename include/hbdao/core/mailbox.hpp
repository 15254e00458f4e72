#pragma once

#include <hbdao/core/task.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <coroutine>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace hbdao {

using Instant = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

class Signal;

/// The home of a call's coroutines. Other threads post to it; only its own thread resumes them.
class Mailbox {
 public:
  Mailbox() = default;

  /// For simulations on one thread: time stands still, except that it jumps to end a wait.
  explicit Mailbox(Instant simulated_start) : simulated_now_(simulated_start) {}

  /// The time for waits, deadlines and leases.
  [[nodiscard]] Instant now() const {
    return simulated_now_ ? *simulated_now_ : std::chrono::steady_clock::now();
  }

  /// Runs `task` to its end on this thread.
  template <class T>
  T run(Task<T>& task) {
    task.start();
    while (!task.done()) {
      deliver();
    }
    return task.take();
  }

  template <class T>
  T run(Task<T>&& task) {
    return run(task);
  }

  /// An awaitable that resumes at `when`.
  [[nodiscard]] auto sleep_until(Instant when) {
    struct Sleep : std::suspend_always {
      Mailbox& home;
      Instant when;
      void await_suspend(std::coroutine_handle<> sleeper) const {
        home.timers_.push_back({when, sleeper});
        std::push_heap(home.timers_.begin(), home.timers_.end(), std::greater<>());
      }
    };
    return Sleep{{}, *this, when};
  }

 private:
  friend class Signal;

  struct Timer {
    Instant when;
    std::coroutine_handle<> sleeper;
    bool operator>(const Timer& other) const { return when > other.when; }
  };

  // Shared, so that a poster can wake us after it unlocks, although we may be gone by then.
  struct Inbox {
    std::mutex mutex;
    std::condition_variable arrived;
    Signal* first = nullptr;
    Signal* last = nullptr;
  };

  const std::shared_ptr<Inbox>& inbox() {
    if (!inbox_) {
      inbox_ = std::make_shared<Inbox>();
    }
    return inbox_;
  }

  void deliver();

  std::shared_ptr<Inbox> inbox_;
  std::vector<Timer> timers_;
  std::optional<Instant> simulated_now_;
};

/// A one-shot event: made and awaited at home, fired from any thread.
/// Once another thread can fire it, it must be awaited before it is destroyed.
class Signal {
 public:
  explicit Signal(Mailbox& home) : inbox_(home.inbox()) {}
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  /// Publishes this thread's writes to the waiter, which may destroy the signal at once.
  void fire() {
    const auto inbox = std::move(inbox_);
    {
      const std::lock_guard lock(inbox->mutex);
      (inbox->first != nullptr ? inbox->last->next_ : inbox->first) = this;
      inbox->last = this;
    }
    inbox->arrived.notify_one();
  }

  auto operator co_await() & {
    struct Awaiter {
      Signal& signal;
      [[nodiscard]] bool await_ready() const { return signal.delivered_; }
      void await_suspend(std::coroutine_handle<> waiter) const { signal.waiter_ = waiter; }
      void await_resume() const {}
    };
    return Awaiter{*this};
  }

 private:
  friend class Mailbox;

  std::shared_ptr<Mailbox::Inbox> inbox_;
  Signal* next_ = nullptr;
  std::coroutine_handle<> waiter_;
  bool delivered_ = false;
};

inline void Mailbox::deliver() {
  Inbox& box = *inbox();
  std::unique_lock lock(box.mutex);
  const auto has_mail = [&box] { return box.first != nullptr; };
  if (timers_.empty()) {
    box.arrived.wait(lock, has_mail);
  } else if (simulated_now_) {
    simulated_now_ = std::max(*simulated_now_, has_mail() ? Instant{} : timers_.front().when);
  } else if (timers_.front().when > now()) {
    box.arrived.wait_until(lock, timers_.front().when, has_mail);
  }
  Signal* next = std::exchange(box.first, nullptr);
  lock.unlock();

  while (next != nullptr) {
    Signal& signal = *std::exchange(next, next->next_);
    signal.delivered_ = true;
    if (signal.waiter_) {
      signal.waiter_.resume();
    }
  }
  while (!timers_.empty() && timers_.front().when <= now()) {
    std::pop_heap(timers_.begin(), timers_.end(), std::greater<>());
    const auto sleeper = timers_.back().sleeper;
    timers_.pop_back();
    sleeper.resume();
  }
}

}  // namespace hbdao
