#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/core/time_range.hpp>
#include <hbdao/store/filter.hpp>
#include <hbdao/store/row.hpp>
#include <hbdao/store/row_op.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao {

/// Row keys from `begin` up to, but not including, `end`. An empty `end` is unbounded.
/// Bounds may be one byte longer than the longest row key.
struct KeyRange {
  std::string begin{};
  std::string end{};

  [[nodiscard]] bool empty() const { return !end.empty() && begin >= end; }
  bool operator==(const KeyRange&) const = default;
};

enum class Direction { forward, backward };

/// A request for the first rows of a range, or for its last rows going backward.
/// It leaves no state in the store: to go on, narrow `range` and ask again.
struct Scan {
  std::string_view table;
  KeyRange range{};
  Direction direction = Direction::forward;
  std::span<const std::string> families{};  ///< None means all.
  std::size_t max_rows = 10'000;            ///< At least 1.

  /// When set, a row needs to bring only these cells, and one cell at least: a row that has none
  /// of them is still returned. A store may return more cells.
  std::optional<std::span<const ColumnName>> columns{};

  /// Drops rows that fail it, if the store is `remote`. Its columns must lie in `families`.
  const Filter* filter = nullptr;
  std::int32_t versions = 1;  ///< Of each column. A filter tests only the newest in `time`.
  /// Only versions with these timestamps are seen, and a row without any is left out. A server
  /// may also see some that are beyond its family's number, until it flushes them.
  TimeRange time{};
};

/// Every store calls it before it starts a scan or a count.
inline Result<void> check_limits(const Scan& scan) {
  if (scan.max_rows == 0) {
    return Error(Errc::invalid_argument, "scan asks for no rows").with("table", scan.table);
  }
  if (scan.versions < 1) {
    return Error(Errc::invalid_argument, "scan asks for no versions").with("table", scan.table);
  }
  if (scan.time.begin < 0 || scan.time.end < scan.time.begin) {
    return Error(Errc::invalid_argument, "time range is negative, or ends before it begins")
        .with("table", scan.table)
        .with("begin", scan.time.begin)
        .with("end", scan.time.end);
  }
  const std::size_t bytes = std::max(scan.range.begin.size(), scan.range.end.size());
  if (bytes > max_row_key_bytes + 1) {
    return Error(Errc::invalid_argument, "scan bound is too long")
        .with("table", scan.table)
        .with("bytes", bytes)
        .with("limit", max_row_key_bytes + 1);
  }
  return {};
}

struct ScanBatch {
  /// Whole rows, in the scan's direction. May be fewer than `max_rows`: about 2 MiB at most,
  /// unless one row is larger.
  std::vector<Row> rows;
  /// The part of the range that is still unread; none when the scan has reached its end.
  /// Always narrower than the range asked for, even when `rows` is empty.
  std::optional<KeyRange> rest;
};

}  // namespace hbdao
