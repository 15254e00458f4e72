#pragma once

#include <hbdao/embedded/embedded_store.hpp>
#include <hbdao/embedded/memory_rows.hpp>
#include <hbdao/embedded/row_editor.hpp>
#include <hbdao/embedded/stored_row.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace hbdao {

/// A store that lives and dies with this object. Header-only, and safe to share between threads.
/// Writes to any table free the expired cells of all tables, a few rows at a time.
class MemoryStore final : public embedded::EmbeddedStore<embedded::MemoryRows> {
 public:
  struct Settings {
    Stamping stamping = Stamping::increasing;
    embedded::Clock clock = embedded::wall_clock;
  };

  MemoryStore() = default;
  explicit MemoryStore(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] StoreTraits traits() const override {
    return {.coarse_timestamps = settings_.stamping == Stamping::like_hbase};
  }

 private:
  using Rows = embedded::MemoryRows;

  static constexpr std::size_t writes_per_sweep = 64;

  [[nodiscard]] std::int64_t now() const override { return settings_.clock(); }

  Result<std::optional<embedded::StoredRow>> read_row(Rows& rows, const RowOp& op) override {
    return rows.read(op.row);
  }

  void write_rows(std::span<const Write> writes) override {
    embedded::RowEditor editor(settings_.stamping);
    for (const Write& write : writes) {
      write.rows->write(*write.op, editor, settings_.clock);
    }
    if (unswept_writes_.fetch_add(writes.size()) + writes.size() >= writes_per_sweep) {
      sweep(unswept_writes_.exchange(0));
    }
  }

  /// Visits more rows than were written, so that it catches up with any backlog.
  void sweep(std::size_t writes) {
    const std::lock_guard lock(expiring_mutex_);
    for (Rows* rows : expiring_) {
      rows->sweep(now(), 4 * writes);
    }
  }

  Result<void> scan_rows(Rows& rows, const Scan& scan, embedded::StoredBatch& batch) override {
    rows.scan(scan, batch);
    return {};
  }

  Result<std::shared_ptr<Rows>> create_rows(const TableSpec& spec) override {
    auto rows = std::make_shared<Rows>();
    set_families(*rows, spec);
    return rows;
  }

  Result<void> alter_rows(Rows& rows, const TableSpec& spec) override {
    set_families(rows, spec);
    return {};
  }

  Result<void> drop_rows(Rows& rows, const TableSpec& /*spec*/) override {
    const std::lock_guard lock(expiring_mutex_);
    expiring_.erase(&rows);
    return {};
  }

  void set_families(Rows& rows, const TableSpec& spec) {
    rows.set_families(spec.families);
    if (embedded::has_ttl(spec.families)) {
      const std::lock_guard lock(expiring_mutex_);
      expiring_.insert(&rows);
    }
  }

  Settings settings_;
  std::atomic<std::size_t> unswept_writes_ = 0;
  std::mutex expiring_mutex_;
  std::set<Rows*> expiring_;  // The tables that have a TTL.
};

}  // namespace hbdao
