#pragma once

#include <hbdao/embedded/packed_row.hpp>
#include <hbdao/embedded/stored_row.hpp>
#include <hbdao/store/row_op.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hbdao {

/// How an embedded store gives timestamps.
enum class Stamping {
  /// The clock's milliseconds, raised above the row's last write. A put is never hidden, and a
  /// delete leaves nothing behind.
  increasing,
  /// For tests: as HBase does. Tombstones stay for ever, and hide puts that are not newer.
  like_hbase,
};

namespace embedded {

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
  [[nodiscard]] bool edit(RowOp& op, std::optional<std::string_view> before, std::int64_t now) {
    RowReader row(before);
    if (!like_hbase_ && !row.damaged()) {
      now = std::max(now, row.stamp() + 1);
    }
    if (const auto* mutation = std::get_if<Mutation>(&op.request)) {
      op.applied = mutate(op, *mutation, row, now);
      return op.applied;
    }
    return increment(op, std::get<Increment>(op.request), row, now);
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

  bool mutate(RowOp& op, const Mutation& mutation, RowReader& row, std::int64_t now) {
    std::int64_t put_time = now;
    if (mutation.guard) {
      const Guard& guard = *mutation.guard;
      const auto tested = find(op, row, guard);
      if (!tested || tested->value.value_or("") != guard.value) {
        return false;
      }
      if (like_hbase_ && tested->value) {
        put_time = std::max(now, tested->timestamp);
      }
    }
    return merge(op, mutation, row, {.put = put_time, .remove = now});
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
    packer_.start(std::max(times.put, row.stamp()));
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
      const bool hidden =
          times.put <= column.tombstone || (column.value && times.put < column.timestamp);
      if (!hidden) {
        column.value = change.value;
        column.timestamp = times.put;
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
