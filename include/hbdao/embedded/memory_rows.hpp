#pragma once

#include <hbdao/embedded/row_editor.hpp>
#include <hbdao/embedded/stored_row.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::embedded {

/// One table of the memory store. Safe to share between threads.
/// Readers hold the lock only to copy pointers: a write replaces a row's bytes, never alters them.
class MemoryRows {
 public:
  void set_families(std::vector<FamilySpec> families) {
    const std::lock_guard lock(mutex_);
    families_ = std::move(families);
    by_expiry_.clear();
    for (const auto& [key, row] : by_key_) {
      watch_expiry(key, row);
    }
  }

  [[nodiscard]] std::optional<StoredRow> read(std::string_view key) const {
    const std::shared_lock lock(mutex_);
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? std::nullopt : std::optional(found->second);
  }

  void scan(const Scan& scan, StoredBatch& batch) const {
    const auto collect = [&batch](auto at, const auto& end) {
      for (; at != end && batch.admits(at->first.size() + at->second.packed.size()); ++at) {
        batch.add(at->second);
      }
    };
    const std::shared_lock lock(mutex_);
    const auto begin = by_key_.lower_bound(scan.range.begin);
    const auto end = scan.range.end.empty() ? by_key_.end() : by_key_.lower_bound(scan.range.end);
    if (scan.direction == Direction::forward) {
      collect(begin, end);
    } else {
      collect(std::make_reverse_iterator(end), std::make_reverse_iterator(begin));
    }
  }

  void write(RowOp& op, RowEditor& editor, const Clock& clock) {
    const std::lock_guard lock(mutex_);
    auto at = by_key_.lower_bound(op.row);
    const bool exists = at != by_key_.end() && at->first == op.row;
    const auto before = exists ? std::optional(at->second.packed) : std::nullopt;
    if (editor.edit(op, before, families_, clock())) {
      replace(exists ? at : by_key_.try_emplace(at, std::string(op.row)), editor.after());
    }
  }

  /// Frees the expired cells of up to `max_rows` rows.
  void sweep(std::int64_t now, std::size_t max_rows) {
    const std::lock_guard lock(mutex_);
    RowPacker packer;
    for (; max_rows > 0 && !by_expiry_.empty() && by_expiry_.begin()->first < now; --max_rows) {
      const auto at = by_key_.find(by_expiry_.begin()->second);
      RowReader row(at->second.packed, {families_, now});
      replace(at, packer.repack(row));
    }
  }

 private:
  using ByKey = std::map<std::string, StoredRow, std::less<>>;

  /// The last moment at which nothing in the row has expired; none if nothing ever will.
  [[nodiscard]] std::optional<std::int64_t> whole_until(std::string_view packed) const {
    if (packed.empty() || !has_ttl(families_)) {
      return std::nullopt;
    }
    std::optional<std::int64_t> until;
    const Retention at_zero{families_, 0};
    RowReader row(packed);
    while (const PackedColumn* column = row.next()) {
      if (const auto oldest = at_zero.oldest_alive(column->family);
          oldest != Retention::any_timestamp) {
        std::int64_t written = column->tombstone;
        column->for_each_version([&](const Version& version) { written = version.timestamp; });
        const std::int64_t last = std::min(written, max_put_timestamp) - oldest;
        until = std::min(until.value_or(last), last);
      }
    }
    return until;
  }

  void replace(ByKey::iterator at, std::optional<std::string_view> packed) {
    auto& [key, row] = *at;
    if (const auto until = whole_until(row.packed)) {
      by_expiry_.erase({*until, key});
    }
    if (!packed) {
      by_key_.erase(at);
      return;
    }
    row = RowCopier().copy(key, *packed);
    watch_expiry(key, row);
  }

  void watch_expiry(std::string_view key, const StoredRow& row) {
    if (const auto until = whole_until(row.packed)) {
      by_expiry_.emplace(*until, key);
    }
  }

  mutable std::shared_mutex mutex_;
  std::vector<FamilySpec> families_;
  ByKey by_key_;
  std::set<std::pair<std::int64_t, std::string_view>> by_expiry_;  // Views `by_key_`'s keys.
};

}  // namespace hbdao::embedded
