#pragma once

#include <hbdao/core/mailbox.hpp>

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace boost::asio {
class io_context;
}

namespace hbdao::wire {

/// Has one thread at a time, "the I/O thread", run an `io_context`. That is a waiting caller if
/// there is one, and otherwise a thread of its own, which steps in within two milliseconds.
class IoLoop final : public EventLoop {
 public:
  IoLoop();
  IoLoop(const IoLoop&) = delete;
  IoLoop& operator=(const IoLoop&) = delete;
  ~IoLoop() { stop(); }

  /// No handler runs after this. No caller may be waiting.
  void stop();

  [[nodiscard]] const std::shared_ptr<boost::asio::io_context>& io() const { return io_; }

 private:
  bool enter(Waiter& waiter) override;
  void leave(Waiter& waiter) override;
  void turn(Instant due) noexcept override;
  void interrupt() override;

  void pass_on();
  void stand_by();

  const std::shared_ptr<boost::asio::io_context> io_;

  std::mutex mutex_;  // Guards all below.
  bool taken_ = false;
  std::uint64_t takings_ = 0;
  std::vector<Waiter*> in_line_;
  bool standby_is_asleep_ = false;
  bool stopped_ = false;
  std::condition_variable standby_wanted_;
  std::thread standby_;
};

}  // namespace hbdao::wire
