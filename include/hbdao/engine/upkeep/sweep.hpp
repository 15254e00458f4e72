#pragma once

#include <hbdao/core/function_ref.hpp>
#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/write/lockstep.hpp>
#include <hbdao/engine/write/row_steps.hpp>
#include <hbdao/model/upkeep.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Runs a protocol on every row of a table, several key ranges at a time.
class Sweep {
 public:
  using Protocol = FunctionRef<Task<Result<void>>(Lockstep&, Reading)>;

  /// `pattern` gives all of a scan but its range and size.
  template <class Report>
  Sweep(const Context& context, Call& call, Access access, Scan pattern,
        const SweepOptions<Report>& options)
      : context_(context),
        call_(call),
        access_(access),
        pattern_(std::move(pattern)),
        parallel_(options.parallel),
        rows_per_second_(options.rows_per_second) {
    // Ten steps a second keep a throttled load even.
    pattern_.max_rows =
        rows_per_second_ == 0
            ? rows_per_batch
            : std::clamp<std::size_t>(rows_per_second_ / 10 / parallel_, 1, rows_per_batch);
  }

  /// What is left to do.
  std::vector<KeyRange> ranges;

  /// Divides the whole table along its regions.
  Task<Result<void>> cover_table() {
    HBDAO_CO_TRY(splits, context_.store.split_points(call_, pattern_.table));
    ranges = {KeyRange()};
    const std::size_t stride = splits.size() / most_ranges + 1;
    for (std::size_t i = stride - 1; i < splits.size(); i += stride) {
      ranges.back().end = splits[i];
      ranges.push_back({splits[i], ""});
    }
    co_return Result<void>();
  }

  /// Does one batch of each of the first `parallel` ranges.
  Task<Result<void>> advance(Protocol protocol) {
    if (rows_per_second_ != 0) {
      const std::chrono::duration<double> earned(static_cast<double>(std::exchange(rows_, 0)) /
                                                 static_cast<double>(rows_per_second_));
      HBDAO_CO_AWAIT(call_.pause_until(last_step_ + std::chrono::ceil<Duration>(earned)));
      last_step_ = call_.now();
    }
    call_.renew();
    std::vector<std::optional<KeyRange>> rests(std::min(parallel_, ranges.size()));
    std::vector<Task<Result<void>>> batches;
    batches.reserve(rests.size());
    for (std::size_t i = 0; i < rests.size(); ++i) {
      batches.push_back(do_batch(ranges[i], rests[i], protocol));
    }
    HBDAO_CO_CHECK(run_together(batches));
    for (std::size_t i = rests.size(); i-- > 0;) {
      if (rests[i]) {
        ranges[i] = std::move(*rests[i]);
      } else {
        ranges.erase(ranges.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
    co_return Result<void>();
  }

 private:
  static constexpr std::size_t most_ranges = 256;
  static constexpr std::size_t rows_per_batch = 500;

  static Task<> keep_failure(Task<Result<void>> work, Result<void>& outcome) {
    const Result<void> result = co_await work;
    outcome = outcome ? result : outcome;
  }

  Task<Result<void>> do_batch(const KeyRange& range, std::optional<KeyRange>& rest,
                              Protocol protocol) {
    Scan scan = pattern_;
    scan.range = range;
    HBDAO_CO_TRY(batch, context_.store.scan(call_, scan));
    rest = std::move(batch.rest);
    rows_ += batch.rows.size();
    Lockstep steps(context_, call_, access_);
    Result<void> outcome;
    std::vector<Task<>> rows;
    rows.reserve(batch.rows.size());
    for (Row& row : batch.rows) {
      rows.push_back(keep_failure(protocol(steps, {std::move(row), call_.now()}), outcome));
    }
    HBDAO_CO_CHECK(steps.run(rows));
    co_return outcome;
  }

  const Context& context_;
  Call& call_;
  Access access_;
  Scan pattern_;
  std::size_t parallel_;
  std::size_t rows_per_second_;
  std::size_t rows_ = 0;  ///< Since the last step began.
  Instant last_step_{};
};

}  // namespace hbdao::engine
