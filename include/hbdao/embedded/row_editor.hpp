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
  /// `store_time` put is never hidden. A delete leaves nothing behind. In a table that has a TTL
  /// and one version, writes may share a timestamp, so that a hot row expires on time.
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
    retention_ = {families, now};
    RowReader row(before, retention_);
    if (!like_hbase_ && row.stamp() >= now && has_expired(row)) {
      row = RowReader(std::nullopt);  // The same, whether or not it has been freed yet.
    }
    if (!like_hbase_ && !row.damaged()) {
      now = std::max(now, row.stamp() + (shares_timestamps(families) ? 0 : 1));
    }
    Times times{.put = now, .remove = now};
    if (const Guard* guard = guard_of(op)) {
      const auto tested = find(op, row, *guard);
      if (!tested || !guard->accepts(tested->value.value_or("")) ||
          !passes_further(op, row, *guard)) {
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

  static bool shares_timestamps(std::span<const FamilySpec> families) {
    const auto expires = [](const FamilySpec& family) { return family.ttl.count() != 0; };
    return std::ranges::any_of(families, expires) && !keeps_history(families);
  }

  static bool has_expired(RowReader row) {
    const PackedColumn* column = row.next();
    while (column != nullptr && !column->value) {
      column = row.next();
    }
    return column == nullptr && !row.damaged();
  }

  static bool passes_further(RowOp& op, const RowReader& row, const Guard& guard) {
    return guard.also.empty() ||
           (!has_expired(row) && std::ranges::all_of(guard.also, [&](const Guard& further) {
             const auto tested = find(op, row, further);
             return tested && further.accepts(tested->value.value_or(""));
           }));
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

    [[nodiscard]] std::int64_t of(const Change& change) const {
      return change.timestamp != store_time ? change.timestamp : change.value ? put : remove;
    }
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
    const bool one_by_one = !repeats_column_ && !keeps_history(retention_.families);
    const PackedColumn* old = nullptr;
    const auto advance = [&] { old = row.next(); };
    advance();
    for (auto next = order_.begin(); next != order_.end();) {
      const Change first = mutation[*next];
      for (; old != nullptr && compare_columns(*old, first) < 0; advance()) {
        packer_.add(*old);
      }
      PackedColumn column{first.family, first.qualifier};
      if (old != nullptr && compare_columns(*old, first) == 0) {
        column = *old;
        advance();
      }
      const auto begin = next++;
      if (one_by_one) {
        apply_one(first, times.of(first), column);
      } else {
        next = std::find_if(next, order_.end(),
                            [&](auto i) { return compare_columns(mutation[i], first) != 0; });
        apply_all(mutation, {begin, next}, times, column);
      }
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

  /// The usual case, in which a column has one change and one version.
  [[gnu::always_inline]] void apply_one(const Change& change, std::int64_t at,
                                        PackedColumn& column) const {
    if (!change.value) {
      column.value = column.timestamp <= at ? std::nullopt : column.value;
      leave_tombstone(at, column);
    } else if (at > column.tombstone && (!column.value || at >= column.timestamp)) {
      column.value = change.value;
      column.timestamp = at;
    }
  }

  /// Leaves the column's older versions in `older_`.
  [[gnu::noinline]] void apply_all(const Mutation& mutation, std::span<const std::uint32_t> changes,
                                   Times times, PackedColumn& column) {
    versions_.clear();
    column.for_each_version([this](const Version& version) { versions_.push_back(version); });
    for (const std::uint32_t index : changes) {
      const Change change = mutation[index];
      const std::int64_t at = times.of(change);
      if (!change.value) {
        std::erase_if(versions_, [at](const Version& version) { return version.timestamp <= at; });
        leave_tombstone(at, column);
      } else if (at > column.tombstone) {
        versions_.push_back({at, *change.value});
      }
    }
    // Of two with one timestamp, the later written wins.
    std::ranges::reverse(versions_);
    std::ranges::stable_sort(versions_, std::greater<>(), &Version::timestamp);
    versions_.erase(std::ranges::unique(versions_, {}, &Version::timestamp).begin(),
                    versions_.end());
    const auto kept = std::min<std::size_t>(
        versions_.size(), static_cast<std::size_t>(retention_.versions(column.family)));
    older_.clear();
    for (std::size_t i = 1; i < kept; ++i) {
      append_version(older_, versions_[i]);
    }
    column.older = older_;
    column.value.reset();
    if (kept != 0) {
      column.value = versions_.front().value;
      column.timestamp = versions_.front().timestamp;
    }
  }

  void leave_tombstone(std::int64_t up_to, PackedColumn& column) const {
    if (like_hbase_) {
      column.tombstone = std::max(up_to, column.tombstone);
    }
  }

  /// Makes `order_` list the changes by column.
  void sort(const Mutation& mutation) {
    const auto strictly_sorted = [&] {
      return std::adjacent_find(order_.begin(), order_.end(), [&](auto a, auto b) {
               return compare_columns(mutation[a], mutation[b]) >= 0;
             }) == order_.end();
    };
    // The rows of a batch usually have the same columns, so the last order still holds.
    repeats_column_ = false;
    if (order_.size() != mutation.size() || !strictly_sorted()) {
      order_.resize(mutation.size());
      std::iota(order_.begin(), order_.end(), 0U);
      std::sort(order_.begin(), order_.end(), [&](auto a, auto b) {
        const int order = compare_columns(mutation[a], mutation[b]);
        return order != 0 ? order < 0 : a < b;
      });
      repeats_column_ = !strictly_sorted();
    }
  }

  bool like_hbase_;
  Retention retention_;
  std::vector<Version> versions_;
  std::string older_;
  std::vector<std::uint32_t> order_;
  bool repeats_column_ = false;
  RowPacker packer_;
  std::optional<std::string_view> after_;
};

}  // namespace embedded
}  // namespace hbdao
