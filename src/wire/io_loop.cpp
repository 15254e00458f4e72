#include "wire/io_loop.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <algorithm>
#include <chrono>
#include <utility>

namespace hbdao::wire {
namespace {

/// A caller that has just left is likely to be back within this time.
constexpr auto patience = std::chrono::milliseconds(1);

}  // namespace

IoLoop::IoLoop() : io_(std::make_shared<boost::asio::io_context>(1)) {
  io_->get_executor().on_work_started();  // It waits, rather than stop, when it has no work.
  standby_ = std::thread([this] { stand_by(); });
}

void IoLoop::stop() {
  if (!standby_.joinable()) {
    return;
  }
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  io_->stop();
  standby_wanted_.notify_one();
  standby_.join();
}

bool IoLoop::enter(Waiter& waiter) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(taken_, true)) {
    in_line_.push_back(&waiter);
    return false;
  }
  ++takings_;
  return true;
}

void IoLoop::leave(Waiter& waiter) {
  const std::lock_guard lock(mutex_);
  // Whoever was not in line had the loop.
  taken_ = std::erase(in_line_, &waiter) != 0 && taken_;
  if (!taken_) {
    pass_on();
  }
}

/// The last in line will probably wait longest. If it leaves instead, it passes the loop on too.
void IoLoop::pass_on() {
  if (!in_line_.empty()) {
    in_line_.back()->nudge();
  } else if (std::exchange(standby_is_asleep_, false)) {
    standby_wanted_.notify_one();
  }
}

void IoLoop::turn(Instant due) noexcept {
  due == Instant::max() ? io_->run_one() : io_->run_one_until(due);
}

void IoLoop::interrupt() {
  if (!io_->get_executor().running_in_this_thread()) {
    boost::asio::post(*io_, [] {});
  }
}

void IoLoop::stand_by() {
  std::unique_lock lock(mutex_);
  for (std::uint64_t seen = 0; !stopped_;) {
    if (std::exchange(seen, takings_) != takings_) {
      standby_wanted_.wait_for(lock, patience);
    } else if (taken_) {
      standby_is_asleep_ = true;
      standby_wanted_.wait(lock);
      seen = takings_ - 1;
    } else {
      taken_ = true;
      do {
        lock.unlock();
        io_->run_one();
        lock.lock();
      } while (in_line_.empty() && !stopped_);
      taken_ = false;
      ++takings_;
      pass_on();
    }
  }
}

}  // namespace hbdao::wire
