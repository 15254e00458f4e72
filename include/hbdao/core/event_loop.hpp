#pragma once

#include <chrono>

namespace hbdao {

using Instant = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

/// A store's I/O, which one of the threads that wait for it can do itself. That spares a reply the
/// hand-over between threads.
class EventLoop {
 public:
  class Waiter {
   public:
    /// Ends its sleep, so that it enters again.
    virtual void nudge() = 0;

   protected:
    ~Waiter() = default;
  };

  /// True if the waiter is to turn the loop. Otherwise another thread does, and it may sleep.
  virtual bool enter(Waiter& waiter) = 0;
  /// Follows every `enter`, before any of the user's code runs.
  virtual void leave(Waiter& waiter) = 0;

  /// Handles one event, unless `due` or an interruption comes first.
  virtual void turn(Instant due) noexcept = 0;
  /// Ends the current or the next turn. Any thread may call it.
  virtual void interrupt() = 0;

 protected:
  ~EventLoop() = default;
};

}  // namespace hbdao
