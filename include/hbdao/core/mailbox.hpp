#pragma once

#include <hbdao/core/cancellation.hpp>
#include <hbdao/core/event_loop.hpp>
#include <hbdao/core/function_ref.hpp>
#include <hbdao/core/task.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <coroutine>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace hbdao {

class Signal;
class Watch;

/// The home of a call's coroutines. Other threads post to it; only its own thread resumes them.
class Mailbox {
  struct Inbox;

 public:
  /// Has the mailbox look for waits that have been cancelled. Any thread may call it, at any time.
  class Waker {
   public:
    explicit Waker(Mailbox& home) : inbox_(home.inbox()) {}
    void operator()() const {
      inbox_->post([this] { inbox_->woken = true; });
    }

   private:
    std::shared_ptr<Inbox> inbox_;
  };

  /// While one lives, the mailbox's thread helps with `loop` whenever it waits.
  class Helping {
   public:
    Helping(Mailbox& home, EventLoop& loop)
        : home_(home.helpers_ == 0 || home.loop_ == &loop ? &home : nullptr) {
      if (home_ != nullptr) {
        ++home.helpers_;
        home.loop_ = &loop;
      }
    }
    Helping(const Helping&) = delete;
    Helping& operator=(const Helping&) = delete;
    ~Helping() {
      if (home_ != nullptr) {
        --home_->helpers_;
      }
    }

   private:
    Mailbox* home_;
  };

  /// For the home of many calls, whose requests are worth holding back until it waits.
  struct Shared {};

  Mailbox() = default;
  explicit Mailbox(Shared /*tag*/) : is_shared_(true) {}

  /// For simulations on one thread: time stands still, except that it jumps to end a wait.
  explicit Mailbox(Instant simulated_start) : simulated_now_(simulated_start) {}

  [[nodiscard]] bool is_shared() const { return is_shared_; }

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

  /// Waits for something to happen, and resumes whom it concerns. They may call this in turn.
  void deliver();

  /// An awaitable that resumes at `when`, or once `cancellation` is requested.
  [[nodiscard]] auto sleep_until(Instant when, const Cancellation* cancellation = nullptr) {
    struct Sleep : std::suspend_always {
      Mailbox& home;
      Timer timer;
      void await_suspend(std::coroutine_handle<> sleeper) {
        timer.sleeper = sleeper;
        timer.end_if_cancelled();
        home.timers_.push_back(timer);
        std::push_heap(home.timers_.begin(), home.timers_.end(), std::greater<>());
      }
    };
    return Sleep{{}, *this, {when, cancellation, {}}};
  }

 private:
  friend class Signal;
  friend class Watch;

  struct Timer {
    Instant when;
    const Cancellation* cancellation;
    std::coroutine_handle<> sleeper;

    bool operator>(const Timer& other) const { return when > other.when; }
    void end_if_cancelled() {
      when = cancellation != nullptr && cancellation->requested() ? Instant{} : when;
    }
  };

  // Shared, so that a poster can wake us after it unlocks, although we may be gone by then.
  struct Inbox final : EventLoop::Waiter {
    std::mutex mutex;
    std::condition_variable arrived;
    Signal* first = nullptr;
    Signal* last = nullptr;
    bool woken = false;
    bool nudged = false;
    EventLoop* turning = nullptr;  ///< Set while the thread waits there, rather than on `arrived`.

    void post(auto change) {
      {
        const std::lock_guard lock(mutex);
        change();
        if (turning != nullptr) {
          std::exchange(turning, nullptr)->interrupt();
        }
      }
      arrived.notify_one();
    }

    void nudge() override {
      post([this] { nudged = true; });
    }

    [[nodiscard]] bool has_mail() const { return first != nullptr || woken; }
  };

  const std::shared_ptr<Inbox>& inbox() {
    if (!inbox_) {
      inbox_ = std::make_shared<Inbox>();
    }
    return inbox_;
  }

  void sleep(std::unique_lock<std::mutex>& lock, Instant due);
  void help(std::unique_lock<std::mutex>& lock, Instant due);
  void collect();
  void sweep();

  std::shared_ptr<Inbox> inbox_;
  Signal* collected_ = nullptr;
  std::vector<Timer> timers_;
  Watch* watches_ = nullptr;
  EventLoop* loop_ = nullptr;
  std::size_t helpers_ = 0;
  bool is_shared_ = false;
  Instant next_sweep_ = Instant::max();
  std::optional<Instant> simulated_now_;
};

/// A one-shot event: awaited at home, fired from any thread.
/// Once another thread can fire it, it must be awaited before it is destroyed.
class Signal {
 public:
  /// Only at home, unless the mailbox has had a `Waker`.
  explicit Signal(Mailbox& home) : inbox_(home.inbox()) {}
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  /// Publishes this thread's writes to the waiter, which may destroy the signal at once.
  void fire() {
    const auto inbox = std::move(inbox_);
    inbox->post([&] {
      (inbox->first != nullptr ? inbox->last->next_ : inbox->first) = this;
      inbox->last = this;
    });
  }

  [[nodiscard]] bool delivered() const { return delivered_; }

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
  friend class Watch;

  std::shared_ptr<Mailbox::Inbox> inbox_;
  Signal* next_ = nullptr;
  std::coroutine_handle<> waiter_;
  bool delivered_ = false;
};

/// Awaits a signal. If the wait is cancelled or reaches `due`, it calls `withdraw` once, at home,
/// which must see that the signal fires soon. It may have fired already.
class Watch {
 public:
  Watch(Mailbox& home, Signal& signal, FunctionRef<void()> withdraw,
        const Cancellation* cancellation, Instant due)
      : home_(home), signal_(signal), withdraw_(withdraw), cancellation_(cancellation), due_(due) {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  auto operator co_await() & {
    struct Awaiter {
      Watch& watch;
      [[nodiscard]] bool await_ready() const { return watch.signal_.delivered_; }
      void await_suspend(std::coroutine_handle<> waiter) const { watch.begin(waiter); }
      void await_resume() const { watch.unlink(); }
    };
    return Awaiter{*this};
  }

 private:
  friend class Mailbox;

  [[nodiscard]] bool cancelled() const {
    return cancellation_ != nullptr && cancellation_->requested();
  }

  void begin(std::coroutine_handle<> waiter) {
    signal_.waiter_ = waiter;
    if (cancelled()) {
      withdraw_();
      return;
    }
    link_ = &home_.watches_;
    next_ = std::exchange(*link_, this);
    if (next_ != nullptr) {
      next_->link_ = &next_;
    }
    home_.next_sweep_ = std::min(home_.next_sweep_, due_);
  }

  void unlink() {
    if (link_ != nullptr) {
      *link_ = next_;
      if (next_ != nullptr) {
        next_->link_ = link_;
      }
      link_ = nullptr;
    }
  }

  Mailbox& home_;
  Signal& signal_;
  FunctionRef<void()> withdraw_;
  const Cancellation* cancellation_;
  Instant due_;
  Watch** link_ = nullptr;  ///< What points to this watch in its mailbox's list.
  Watch* next_ = nullptr;
};

inline void Mailbox::sleep(std::unique_lock<std::mutex>& lock, Instant due) {
  const auto roused = [&box = *inbox_] {
    return std::exchange(box.nudged, false) || box.has_mail();
  };
  if (due == Instant::max()) {
    inbox_->arrived.wait(lock, roused);
  } else {
    inbox_->arrived.wait_until(lock, due, roused);
  }
}

inline void Mailbox::help(std::unique_lock<std::mutex>& lock, Instant due) {
  Inbox& box = *inbox_;
  lock.unlock();
  const bool turns = loop_->enter(box);
  lock.lock();
  if (!turns) {
    sleep(lock, due);
  }
  while (turns && !box.has_mail() && (due == Instant::max() || due > now())) {
    box.turning = loop_;
    lock.unlock();
    loop_->turn(due);
    lock.lock();
    box.turning = nullptr;
  }
  lock.unlock();
  loop_->leave(box);
  lock.lock();
}

inline void Mailbox::collect() {
  Inbox& box = *inbox();
  const Instant due = std::min(next_sweep_, timers_.empty() ? Instant::max() : timers_[0].when);
  std::unique_lock lock(box.mutex);
  if (simulated_now_ && due != Instant::max()) {
    simulated_now_ = std::max(*simulated_now_, box.has_mail() ? Instant{} : due);
  }
  while (!box.has_mail() && (due == Instant::max() || due > now())) {
    helpers_ > 0 ? help(lock, due) : sleep(lock, due);
  }
  collected_ = std::exchange(box.first, nullptr);
  const bool woken = std::exchange(box.woken, false);
  lock.unlock();

  if (woken) {
    std::ranges::for_each(timers_, &Timer::end_if_cancelled);
    std::make_heap(timers_.begin(), timers_.end(), std::greater<>());
  }
  if (woken || (next_sweep_ != Instant::max() && next_sweep_ <= now())) {
    sweep();
  }
}

inline void Mailbox::sweep() {
  const Instant start = now();
  Instant earliest = Instant::max();
  for (Watch* next = watches_; next != nullptr;) {
    Watch& watch = *std::exchange(next, next->next_);
    if (watch.due_ <= start || watch.cancelled()) {
      watch.unlink();
      watch.withdraw_();
    } else {
      earliest = std::min(earliest, watch.due_);
    }
  }
  // A sweep visits every watch, so sweeps keep their distance.
  next_sweep_ = std::max(earliest, start + std::chrono::milliseconds(1));
}

inline void Mailbox::deliver() {
  if (collected_ == nullptr) {
    collect();
  }
  while (collected_ != nullptr) {
    Signal& signal = *std::exchange(collected_, collected_->next_);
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
