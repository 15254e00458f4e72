#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/engine/context.hpp>
#include <hbdao/engine/query/lane.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// How many rows to ask a store for.
struct Appetite {
  std::size_t first;
  std::size_t most;
  bool read_ahead;   ///< Whether to fetch the next batch while the caller works on this one.
  bool in_parallel;  ///< Whether to fetch two batches of a range at once, and keep several.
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
        fetch_next_ranges();
      }
      for (auto& fetch : fetches_) {
        fetch->start();
      }
      auto batch = co_await *fetches_.front();
      if (batch) {
        call_.renew();
        accept(std::move(*batch));
      }
      fetches_.pop_front();
      if (!batch) {
        co_return batch.error();
      }
    }
    co_return Result<void>();
  }

  /// Waits for the requests that are under way.
  Task<> close() {
    appetite_.in_parallel = false;
    for (auto& fetch : fetches_) {
      if (fetch->started()) {
        [[maybe_unused]] const auto unwanted = co_await *fetch;
      }
    }
    fetches_.clear();
  }

 private:
  /// In the order of their rows. Each is set as soon as it has its place.
  using Fetches = std::list<std::optional<Task<Result<ScanBatch>>>>;

  static constexpr std::size_t widest_window = 8;
  static constexpr std::size_t most_batches_ahead = 6;
  static constexpr std::size_t most_gets = 1'000;

  void accept(ScanBatch batch) {
    if (batch.rest) {
      go_on_after(fetches_.begin(), batch);
    } else {
      grow_appetite();
      window_ = std::min(window_ * 2, widest_window);
    }
    rows_ = std::move(batch.rows);
    position_ = 0;
    if (lane_.key_size) {
      std::erase_if(rows_, [this](const Row& row) { return row.key.size() != *lane_.key_size; });
    }
  }

  void grow_appetite() { appetite_.first = std::min(appetite_.first * 4, appetite_.most); }

  [[nodiscard]] bool has_room_ahead() const {
    return appetite_.in_parallel && fetches_.size() < most_batches_ahead;
  }

  /// Batches that fit a processor's cache cost server and client less, and the server need not cut
  /// a row to end one.
  static std::size_t rows_per_parallel_batch(std::span<const Row> rows) {
    constexpr std::size_t batch_bytes = std::size_t{512} << 10U;
    constexpr std::size_t cell_overhead = 24;
    std::size_t bytes = 1;
    for (const Row* row : {&rows.front(), &rows[rows.size() / 2], &rows.back()}) {
      for (const Cell& cell : row->cells) {
        bytes += cell_overhead + row->key.size() + cell.family.size() + cell.qualifier.size() +
                 cell.value.size();
      }
    }
    return std::max<std::size_t>(3 * batch_bytes / bytes, 2);
  }

  /// Takes the batch's rest. One scanner keeps only one of a server's threads busy, so a second
  /// starts where the first is likely to end. A wrong guess costs a request, and no row.
  void go_on_after(Fetches::iterator place, ScanBatch& batch) {
    grow_appetite();
    if (appetite_.in_parallel && !batch.rows.empty()) {
      appetite_.first = std::min(appetite_.first, rows_per_parallel_batch(batch.rows));
    }
    KeyRange near = *std::exchange(batch.rest, std::nullopt);
    const auto cut = has_room_ahead() && !batch.rows.empty()
                         ? extrapolate(batch.rows.front().key, batch.rows.back().key)
                         : std::nullopt;
    const auto next = std::next(place);
    if (!cut || *cut <= near.begin || KeyRange{*cut, near.end}.empty()) {
      scan_before(next, std::move(near), appetite_.first, appetite_.read_ahead);
      return;
    }
    KeyRange far = near;
    const bool forward = pattern_.direction == Direction::forward;
    (forward ? near.end : near.begin) = (forward ? far.begin : far.end) = *cut;
    // With room to spare, a guess that is too far needs no further request.
    scan_before(next, std::move(near), std::min(appetite_.first * 2, appetite_.most), true);
    scan_before(next, std::move(far), appetite_.first, true);
  }

  void fetch_next_ranges() {
    const auto ahead = std::span(lane_.ranges).subspan(next_range_);
    const auto limited = ahead.first(std::min({ahead.size(), appetite_.first, most_gets}));
    const auto singles = static_cast<std::size_t>(std::ranges::find_if_not(limited, is_single_row) -
                                                  limited.begin());
    next_range_ += std::max<std::size_t>(singles, 1);
    if (singles > 0) {
      fetches_.emplace_back(get(ahead.first(singles)));
    } else {
      scan_before(fetches_.end(), ahead.front(), appetite_.first, false);
    }
  }

  void scan_before(Fetches::iterator next, KeyRange range, std::size_t rows, bool at_once) {
    const auto place = fetches_.emplace(next);
    auto& task = place->emplace(scan(place, std::move(range), rows));
    if (at_once) {
      task.start();
    }
  }

  Task<Result<ScanBatch>> scan(Fetches::iterator place, KeyRange range, std::size_t rows) {
    Scan request = pattern_;
    request.range = std::move(range);
    request.max_rows = rows;
    HBDAO_CO_LET(batch, store_.scan(call_, request));
    if (batch && batch->rest && has_room_ahead()) {
      call_.renew();
      go_on_after(place, *batch);
    }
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
  Fetches fetches_;
  std::vector<Row> rows_;
  std::size_t position_ = 0;
};

}  // namespace hbdao::engine
