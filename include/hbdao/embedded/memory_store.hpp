#pragma once

#include <hbdao/embedded/embedded_store.hpp>
#include <hbdao/embedded/row_editor.hpp>
#include <hbdao/embedded/stored_row.hpp>

#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <utility>

namespace hbdao {
namespace embedded {

/// Readers hold the lock only to copy pointers: a write replaces a row's bytes, never alters them.
struct MemoryRows {
  std::shared_mutex mutex;
  std::map<std::string, StoredRow, std::less<>> by_key;
};

}  // namespace embedded

/// A store that lives and dies with this object. Header-only, and safe to share between threads.
class MemoryStore final : public embedded::EmbeddedStore<embedded::MemoryRows> {
 public:
  struct Settings {
    Stamping stamping = Stamping::increasing;
    /// Milliseconds since 1970, not negative. Called by any thread that writes, once a row.
    std::function<std::int64_t()> clock = embedded::wall_clock;
  };

  MemoryStore() = default;
  explicit MemoryStore(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] StoreTraits traits() const override {
    return {.coarse_timestamps = settings_.stamping == Stamping::like_hbase};
  }

 private:
  using Rows = embedded::MemoryRows;

  Result<std::optional<embedded::StoredRow>> read_row(Rows& rows, const RowOp& op) override {
    const std::shared_lock lock(rows.mutex);
    const auto found = rows.by_key.find(op.row);
    return found == rows.by_key.end() ? std::nullopt : std::optional(found->second);
  }

  void write_rows(std::span<const Write> writes) override {
    embedded::RowEditor editor(settings_.stamping);
    for (const auto& [op, rows] : writes) {
      const std::lock_guard lock(rows->mutex);
      const auto at = rows->by_key.lower_bound(op->row);
      const bool exists = at != rows->by_key.end() && at->first == op->row;
      const auto before = exists ? std::optional(at->second.packed) : std::nullopt;
      if (!editor.edit(*op, before, settings_.clock())) {
        continue;
      }
      if (const auto after = editor.after()) {
        auto row = embedded::RowCopier().copy(op->row, *after);
        if (exists) {
          at->second = std::move(row);
        } else {
          rows->by_key.emplace_hint(at, op->row, std::move(row));
        }
      } else if (exists) {
        rows->by_key.erase(at);
      }
    }
  }

  Result<void> scan_rows(Rows& rows, const Scan& scan, embedded::StoredBatch& batch) override {
    const auto collect = [&batch](auto at, auto end) {
      for (; at != end && batch.admits(at->first.size() + at->second.packed.size()); ++at) {
        batch.add(at->second);
      }
    };
    const std::shared_lock lock(rows.mutex);
    const auto begin = rows.by_key.lower_bound(scan.range.begin);
    const auto end =
        scan.range.end.empty() ? rows.by_key.end() : rows.by_key.lower_bound(scan.range.end);
    if (scan.direction == Direction::forward) {
      collect(begin, end);
    } else {
      collect(std::make_reverse_iterator(end), std::make_reverse_iterator(begin));
    }
    return {};
  }

  Result<std::shared_ptr<Rows>> create_rows(const TableSpec& /*spec*/) override {
    return std::make_shared<Rows>();
  }
  Result<void> alter_rows(Rows& /*rows*/, const TableSpec& /*spec*/) override { return {}; }
  Result<void> drop_rows(Rows& /*rows*/, const TableSpec& /*spec*/) override { return {}; }

  Settings settings_;
};

}  // namespace hbdao
