#pragma once

#include <hbdao/embedded/row_editor.hpp>
#include <hbdao/store/store.hpp>

#include "file/layout.hpp"

#include <rocksdb/compaction_filter.h>

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace hbdao::file {

/// Leaves expired cells out of the files that RocksDB writes. Safe to share between threads.
class ExpiryFilters final : public rocksdb::CompactionFilterFactory {
 public:
  using Tables = std::map<TableId, std::vector<FamilySpec>>;

  explicit ExpiryFilters(embedded::Clock clock) : clock_(std::move(clock)) {}

  /// Give no families for a table that was dropped.
  void set_families(TableId table, const std::vector<FamilySpec>& families);

  /// Zero if no family has a TTL.
  [[nodiscard]] std::chrono::seconds shortest_ttl() const;

  [[nodiscard]] const char* Name() const override { return "hbdao.expiry"; }
  [[nodiscard]] bool ShouldFilterTableFileCreation(
      rocksdb::TableFileCreationReason reason) const override;
  std::unique_ptr<rocksdb::CompactionFilter> CreateCompactionFilter(
      const rocksdb::CompactionFilter::Context& context) override;

 private:
  embedded::Clock clock_;
  mutable std::mutex mutex_;
  Tables expiring_;
};

}  // namespace hbdao::file
