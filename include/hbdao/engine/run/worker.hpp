#pragma once

#include <hbdao/core/mailbox.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <iterator>
#include <memory>

namespace hbdao::engine {

/// One thread on which `_async` calls are at home. Others may only post to it, wake and retire it.
struct Worker {
  /// A call that this thread has started, and will begin once its callback has returned.
  class Chore {
   public:
    virtual void begin() = 0;

   protected:
    ~Chore() = default;
  };

  Mailbox home{Mailbox::Shared{}};
  Mailbox::Waker wake{home};
  std::atomic<bool> retired = false;
  std::deque<Chore*> chores;
  /// Makes closing wait for the callback that is running.
  std::shared_ptr<void> held;
  Instant last_yield;

  /// Null unless this thread is some database's worker.
  static Worker*& current() {
    thread_local Worker* worker = nullptr;
    return worker;
  }

  /// Does what is due, after waiting for it if need be.
  void serve() {
    if (chores.empty()) {
      home.deliver();
      return;
    }
    // Calls that end at once, and start others, must not keep the mail waiting.
    Signal turn(home);
    turn.fire();
    for (auto left = chores.size(); left > 0 && !chores.empty(); --left) {
      Chore* chore = chores.front();
      chores.pop_front();
      chore->begin();
    }
    while (!turn.delivered()) {
      home.deliver();
    }
  }

  /// False if it has begun.
  bool withdraw(Chore& chore) {
    const auto found = std::find(chores.rbegin(), chores.rend(), &chore);
    if (found == chores.rend()) {
      return false;
    }
    chores.erase(std::next(found).base());
    return true;
  }

  /// Whether a call at home in `mailbox`, which never has to wait, should let others have a turn.
  static bool yield_is_due(const Mailbox& mailbox) {
    Worker* worker = current();
    if (worker == nullptr || &worker->home != &mailbox ||
        mailbox.now() - worker->last_yield < std::chrono::milliseconds(1)) {
      return false;
    }
    worker->last_yield = mailbox.now();
    return true;
  }
};

}  // namespace hbdao::engine
