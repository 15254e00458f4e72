#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/query/lane.hpp>

#include <algorithm>
#include <cstddef>
#include <list>
#include <span>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// How many rows to ask a store for.
struct Appetite {
  std::size_t first;
  std::size_t most;
  bool read_ahead;  ///< Whether to fetch the next batch while the caller works on this one.
};

/// Reads one lane's ranges in turn, with several requests under way.
class LaneReader {
 public:
  /// `pattern` gives all of a scan but its range and size.
  LaneReader(Store& store, Call& call, const Scan& pattern, Lane lane, Appetite appetite)
      : store_(store), call_(call), pattern_(pattern), lane_(std::move(lane)), appetite_(appetite) {
    if (pattern.direction == Direction::backward) {
      std::ranges::reverse(lane_.ranges);
    }
  }

  [[nodiscard]] const Lane& lane() const { return lane_; }
  [[nodiscard]] bool has_row() const { return position_ < rows_.size(); }
  [[nodiscard]] bool finished() const {
    return !has_row() && fetches_.empty() && next_range_ == lane_.ranges.size();
  }
  [[nodiscard]] const Row& row() const { return rows_[position_]; }
  Row take_row() { return std::move(rows_[position_++]); }

  /// Reads on until there is a row or the lane is finished.
  Task<Result<void>> refill() {
    while (!has_row() && !finished()) {
      while (fetches_.size() < window_ && next_range_ < lane_.ranges.size()) {
        fetches_.push_back(fetch_next_ranges());
      }
      for (auto& fetch : fetches_) {
        fetch.start();
      }
      auto current = std::move(fetches_.front());
      fetches_.pop_front();
      auto batch = co_await current;
      if (!batch) {
        co_return batch.error();
      }
      call_.renew();
      accept(std::move(*batch));
    }
    co_return Result<void>();
  }

  /// Waits for the requests that are under way.
  Task<> close() {
    for (auto& fetch : fetches_) {
      if (fetch.started()) {
        [[maybe_unused]] const auto unwanted = co_await fetch;
      }
    }
    fetches_.clear();
  }

 private:
  static constexpr std::size_t widest_window = 8;
  static constexpr std::size_t most_gets = 1'000;

  void accept(ScanBatch batch) {
    rows_ = std::move(batch.rows);
    position_ = 0;
    if (lane_.key_size) {
      std::erase_if(rows_, [this](const Row& row) { return row.key.size() != *lane_.key_size; });
    }
    appetite_.first = std::min(appetite_.first * 4, appetite_.most);
    if (!batch.rest) {
      window_ = std::min(window_ * 2, widest_window);
      return;
    }
    fetches_.push_front(scan(std::move(*batch.rest)));
    if (appetite_.read_ahead) {
      fetches_.front().start();
    }
  }

  Task<Result<ScanBatch>> fetch_next_ranges() {
    const auto ahead = std::span(lane_.ranges).subspan(next_range_);
    const auto limited = ahead.first(std::min({ahead.size(), appetite_.first, most_gets}));
    const auto singles = static_cast<std::size_t>(std::ranges::find_if_not(limited, is_single_row) -
                                                  limited.begin());
    next_range_ += std::max<std::size_t>(singles, 1);
    return singles > 0 ? get(ahead.first(singles)) : scan(ahead.front());
  }

  Task<Result<ScanBatch>> scan(KeyRange range) {
    Scan request = pattern_;
    request.range = std::move(range);
    request.max_rows = appetite_.first;
    HBDAO_CO_LET(batch, store_.scan(call_, request));
    co_return batch;
  }

  Task<Result<ScanBatch>> get(std::span<const KeyRange> singles) {
    std::vector<RowOp> ops;
    for (const KeyRange& single : singles) {
      ops.push_back({pattern_.table, single.begin, Get{pattern_.families, pattern_.versions}});
    }
    HBDAO_CO_AWAIT(execute_all(store_, call_, ops));
    ScanBatch batch;
    for (RowOp& op : ops) {
      if (op.error) {
        co_return *op.error;
      }
      if (!op.found.cells.empty()) {
        batch.rows.push_back(std::move(op.found));
      }
    }
    co_return batch;
  }

  Store& store_;
  Call& call_;
  const Scan& pattern_;
  Lane lane_;
  Appetite appetite_;

  std::size_t next_range_ = 0;
  std::size_t window_ = 1;
  std::list<Task<Result<ScanBatch>>> fetches_;
  std::vector<Row> rows_;
  std::size_t position_ = 0;
};

}  // namespace hbdao::engine
