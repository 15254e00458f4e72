#pragma once

#include <hbdao/core/mailbox.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace hbdao {

/// What every coroutine of one user call shares.
class Call {
 public:
  Call(Mailbox& home, Duration timeout) : home_(home), timeout_(timeout) { renew(); }

  [[nodiscard]] Mailbox& home() const { return home_; }
  [[nodiscard]] Instant now() const { return home_.now(); }
  [[nodiscard]] Instant deadline() const { return deadline_; }
  [[nodiscard]] bool expired() const { return now() >= deadline_; }

  /// Starts the timeout again. Calls over any number of rows do so whenever they make progress.
  void renew() { deadline_ = now() + timeout_; }

  /// An awaitable pause before retry number `attempt` (from 0): `first` doubled each time up to a
  /// second, with jitter. Ends at the deadline at the latest.
  [[nodiscard]] auto back_off(int attempt, Duration first) const {
    return home_.sleep_until(retry_time(attempt, first));
  }

  [[nodiscard]] Instant retry_time(int attempt, Duration first) const {
    const Duration longest =
        std::min<Duration>(first * (1 << std::min(attempt, 16)), std::chrono::seconds(1));
    const Instant start = now();
    // The clock's low bits differ between rivals, which is all that jitter needs.
    const auto noise = static_cast<std::uint64_t>(start.time_since_epoch().count());
    const auto share = static_cast<Duration::rep>((noise * 0x9E3779B97F4A7C15U) >> 56U);
    return std::min(deadline_, start + longest / 2 + longest * share / 512);
  }

 private:
  Mailbox& home_;
  Duration timeout_;
  Instant deadline_;
};

}  // namespace hbdao
