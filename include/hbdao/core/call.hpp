#pragma once

#include <hbdao/core/cancellation.hpp>
#include <hbdao/core/function_ref.hpp>
#include <hbdao/core/mailbox.hpp>
#include <hbdao/core/time_range.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace hbdao {

/// What a call has cost so far. `CallEvent` explains each figure.
struct Tally {
  std::size_t rows_scanned = 0;
  std::size_t rows_returned = 0;
  std::size_t rows_written = 0;
  std::size_t round_trips = 0;
  std::size_t retries = 0;
};

/// What every coroutine of one user call shares.
class Call {
 public:
  /// No renewal takes the deadline past `limit`.
  Call(Mailbox& home, Duration timeout, const Cancellation* cancellation = nullptr,
       Instant limit = Instant::max())
      : home_(home), timeout_(timeout), cancellation_(cancellation), limit_(limit) {
    renew();
  }

  Tally tally;
  TimeRange time;         ///< The part of the past that its reads see.
  bool migrates = false;  ///< Whether it is the one that fills a table which is closed to others.

  [[nodiscard]] Mailbox& home() const { return home_; }
  [[nodiscard]] Instant now() const { return home_.now(); }
  [[nodiscard]] Instant deadline() const { return deadline_; }

  [[nodiscard]] bool cancelled() const {
    return cancellation_ != nullptr && cancellation_->requested();
  }
  /// Whether the current step should give up.
  [[nodiscard]] bool expired() const { return cancelled() || now() >= deadline_; }
  /// Whether it has expired for good.
  [[nodiscard]] bool over() const {
    return cancelled() || (limit_ != Instant::max() && now() >= limit_);
  }

  /// Starts the timeout again. Calls over any number of rows do so whenever they make progress.
  void renew() { deadline_ = std::min(now() + timeout_, limit_); }

  /// For a step that may take no more than `longest` of this call's time.
  [[nodiscard]] Call shortened(Duration longest) const {
    return {home_, longest, cancellation_, deadline_};
  }

  /// An awaitable pause that ends early once the call is over.
  [[nodiscard]] auto pause_until(Instant when) const {
    return home_.sleep_until(std::min(when, limit_), cancellation_);
  }

  /// An awaitable wait for `signal`, which `withdraw` hastens after a cancellation or at `due`.
  [[nodiscard]] Watch watch(Signal& signal, FunctionRef<void()> withdraw,
                            Instant due = Instant::max()) const {
    return {home_, signal, withdraw, cancellation_, due};
  }

  /// An awaitable pause before retry number `attempt` (from 0): `first` doubled each time up to a
  /// second, with jitter. Ends at the deadline at the latest.
  [[nodiscard]] auto back_off(int attempt, Duration first) const {
    return pause_until(retry_time(attempt, first));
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
  const Cancellation* cancellation_;
  Instant limit_;
  Instant deadline_;
};

}  // namespace hbdao
