#pragma once

#include <hbdao/engine/run/worker.hpp>

#include <atomic>
#include <chrono>
#include <thread>

namespace hbdao::engine {

/// Makes exiting wait for a call and its callback. Nothing else waits for a write that was handed
/// to `then`. And a callback may tell `main` to return, and only then drop the last DAO: closing
/// the store must not race with the destruction of its libraries' globals.
class ExitGuard {
 public:
  ExitGuard() { ++guards(); }
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard() { --guards(); }

  /// After the store has been opened, since globals are destroyed in reverse order.
  static void install() { static const Waiter waiter; }

 private:
  struct Waiter {
    ~Waiter() {
      // A callback may itself be exiting, or never return.
      const auto give_up = std::chrono::steady_clock::now() + std::chrono::seconds(5);
      while (guards() > 0 && Worker::current() == nullptr &&
             std::chrono::steady_clock::now() < give_up) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    }
  };

  static std::atomic<int>& guards() {
    static std::atomic<int> count = 0;
    return count;
  }
};

}  // namespace hbdao::engine
