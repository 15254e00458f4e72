#pragma once

#include <hbdao/embedded/packed_row.hpp>
#include <hbdao/embedded/stored_row.hpp>
#include <hbdao/store/row_op.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hbdao {

/// How an embedded store gives timestamps.
enum class Stamping {
  /// The clock's milliseconds, raised above every timestamp that was written to the row, so a
  /// `store_time` put is never hidden. A delete leaves nothing behind. A row that is written more
  /// than once a millisecond runs ahead of the clock, and its cells expire that much later.
  increasing,
  /// For tests: as HBase does. Tombstones stay for ever, and hide puts that are not newer.
  like_hbase,
};

namespace embedded {

/// Gives milliseconds since 1970, not negative, to any thread.
using Clock = std::function<std::int64_t()>;

inline std::int64_t wall_clock() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

/// A write rewrites its whole row. HBase will not return a larger row either.
inline constexpr std::size_t max_row_bytes = std::size_t{1} << 30U;

/// HBase's rules for writing to one row. Reuses its buffers from row to row.
class RowEditor {
 public:
  explicit RowEditor(Stamping stamping) : like_hbase_(stamping == Stamping::like_hbase) {}

  /// Applies a mutation or increment to the packed row `before`, and gives `op` its outcome.
  /// True if `after()` is to replace the row. `before` must not view an earlier `after()`.
  [[nodiscard]] bool edit(RowOp& op, std::optional<std::string_view> before,
                          std::span<const FamilySpec> families, std::int64_t now) {
    RowReader row(before, {families, now});
    if (!like_hbase_ && row.stamp() >= now && has_expired(row)) {
      row = RowReader(std::nullopt);  // The same, whether or not it has been freed yet.
    }
    if (!like_hbase_ && !row.damaged()) {
      now = std::max(now, row.stamp() + 1);
    }
    Times times{.put = now, .remove = now};
    if (const Guard* guard = guard_of(op)) {
      const auto tested = find(op, row, *guard);
      if (!tested || !passes(*guard, tested->value.value_or(""))) {
        return false;
      }
      if (like_hbase_ && tested->value) {
        times.put = std::max(now, tested->timestamp);
      }
    }
    const auto* mutation = std::get_if<Mutation>(&op.request);
    op.applied = mutation != nullptr ? merge(op, *mutation, row, times)
                                     : increment(op, std::get<Increment>(op.request), row, now);
    return op.applied;
  }

  /// The packed row, or none if nothing is left of it. Valid until the next `edit`.
  [[nodiscard]] std::optional<std::string_view> after() const { return after_; }

 private:
  [[gnu::always_inline]] static int compare(const auto& a, const auto& b) {
    const int by_family = compare_names(a.family, b.family);
    return by_family != 0 ? by_family : compare_names(a.qualifier, b.qualifier);
  }

  /// An empty column if there is none; nothing, with an error in `op`, if the row is damaged.
  static std::optional<PackedColumn> find(RowOp& op, RowReader row, const auto& name) {
    while (const PackedColumn* column = row.next()) {
      if (column->qualifier == name.qualifier && column->family == name.family) {
        return *column;
      }
    }
    if (row.damaged()) {
      op.error = damaged_row(op.table, op.row);
      return std::nullopt;
    }
    return PackedColumn{};
  }

  static bool has_expired(RowReader row) {
    const PackedColumn* column = row.next();
    while (column != nullptr && !column->value) {
      column = row.next();
    }
    return column == nullptr && !row.damaged();
  }

  static bool passes(const Guard& guard, std::string_view cell) {
    return guard.test == Guard::Test::equal ? cell == guard.value : cell >= guard.value;
  }

  bool increment(RowOp& op, const Increment& request, RowReader& row, std::int64_t now) {
    const auto counter = find(op, row, request);
    if (!counter) {
      return false;
    }
    auto total = static_cast<std::uint64_t>(request.amount);
    if (counter->value) {
      if (counter->value->size() != sizeof(total)) {
        op.error =
            Error(Errc::bad_cell, "cell is not an 8-byte counter")
                .with("table", op.table)
                .with("row", op.row)
                .with("column", std::string(request.family).append(":").append(request.qualifier))
                .with("bytes", counter->value->size());
        return false;
      }
      total += read_big_endian<std::uint64_t>(counter->value->data());
      now = like_hbase_ ? std::max(now, counter->timestamp + 1) : now;
    }
    std::string value;
    append_big_endian(value, total);
    Mutation put;
    put.put(request.family, request.qualifier, value);
    op.total = static_cast<std::int64_t>(total);
    return merge(op, put, row, {.put = now, .remove = now});
  }

  /// What `store_time` stands for.
  struct Times {
    std::int64_t put;
    std::int64_t remove;
  };

  bool merge(RowOp& op, const Mutation& mutation, RowReader& row, Times times) {
    sort(mutation);
    std::int64_t stamp = std::max(times.put, row.stamp());
    for (std::size_t i = 0; i < mutation.size(); ++i) {
      if (const Change change = mutation[i]; change.timestamp != store_time && change.value) {
        stamp = std::max(stamp, change.timestamp);
      }
    }
    packer_.start(stamp);
    const PackedColumn* old = nullptr;
    const auto advance = [&] { old = row.next(); };
    advance();
    for (auto next = order_.begin(); next != order_.end();) {
      const Change first = mutation[*next];
      for (; old != nullptr && compare(*old, first) < 0; advance()) {
        packer_.add(*old);
      }
      PackedColumn column{first.family, first.qualifier};
      if (old != nullptr && compare(*old, first) == 0) {
        column = *old;
        advance();
      }
      do {
        apply(mutation[*next++], times, column);
      } while (repeats_column_ && next != order_.end() && compare(mutation[*next], first) == 0);
      packer_.add(column);
    }
    for (; old != nullptr; advance()) {
      packer_.add(*old);
    }
    after_ = packer_.finish();
    if (row.damaged()) {
      op.error = damaged_row(op.table, op.row);
    } else if (after_ && after_->size() > max_row_bytes) {
      op.error = Error(Errc::invalid_argument, "row would grow too large")
                     .with("table", op.table)
                     .with("row", op.row)
                     .with("limit", max_row_bytes);
    }
    return !op.error;
  }

  [[gnu::always_inline]] void apply(const Change& change, Times times, PackedColumn& column) const {
    if (change.value) {
      const std::int64_t at = change.timestamp == store_time ? times.put : change.timestamp;
      const bool hidden = at <= column.tombstone || (column.value && at < column.timestamp);
      if (!hidden) {
        column.value = change.value;
        column.timestamp = at;
      }
      return;
    }
    const std::int64_t up_to = change.timestamp == store_time ? times.remove : change.timestamp;
    if (column.timestamp <= up_to) {
      column.value.reset();
    }
    if (like_hbase_) {
      column.tombstone = std::max(up_to, column.tombstone);
    }
  }

  /// Makes `order_` list the changes by column.
  void sort(const Mutation& mutation) {
    const auto strictly_sorted = [&] {
      return std::adjacent_find(order_.begin(), order_.end(), [&](auto a, auto b) {
               return compare(mutation[a], mutation[b]) >= 0;
             }) == order_.end();
    };
    // The rows of a batch usually have the same columns, so the last order still holds.
    repeats_column_ = false;
    if (order_.size() != mutation.size() || !strictly_sorted()) {
      order_.resize(mutation.size());
      std::iota(order_.begin(), order_.end(), 0U);
      std::sort(order_.begin(), order_.end(), [&](auto a, auto b) {
        const int order = compare(mutation[a], mutation[b]);
        return order != 0 ? order < 0 : a < b;
      });
      repeats_column_ = !strictly_sorted();
    }
  }

  bool like_hbase_;
  std::vector<std::uint32_t> order_;
  bool repeats_column_ = false;
  RowPacker packer_;
  std::optional<std::string_view> after_;
};

}  // namespace embedded
}  // namespace hbdao
