#include "file/expiry_filter.hpp"

#include <cstdint>
#include <string>

namespace hbdao::file {
namespace {

/// Serves one flush or compaction, as of the moment when it began.
class ExpiryFilter final : public rocksdb::CompactionFilter {
 public:
  ExpiryFilter(ExpiryFilters::Tables tables, std::int64_t now)
      : tables_(std::move(tables)), now_(now) {}

  [[nodiscard]] const char* Name() const override { return "hbdao.expiry"; }

  bool Filter(int /*level*/, const rocksdb::Slice& key, const rocksdb::Slice& packed,
              std::string* new_value, bool* value_changed) const override {
    const auto table = tables_.find(embedded::ByteReader(key.ToStringView()).fixed<TableId>());
    if (table == tables_.end()) {
      return false;
    }
    embedded::RowReader row(packed.ToStringView(), {table->second, now_});
    const auto alive = packer_.repack(row);
    if (row.damaged()) {
      return false;  // Kept, so that its readers learn of the damage.
    }
    if (alive && alive->size() != packed.size()) {
      new_value->assign(*alive);
      *value_changed = true;
    }
    return !alive;
  }

 private:
  ExpiryFilters::Tables tables_;
  std::int64_t now_;
  mutable embedded::RowPacker packer_;
};

}  // namespace

void ExpiryFilters::set_families(TableId table, const std::vector<FamilySpec>& families) {
  const std::lock_guard lock(mutex_);
  if (embedded::has_ttl(families)) {
    expiring_[table] = families;
  } else {
    expiring_.erase(table);
  }
}

std::chrono::seconds ExpiryFilters::shortest_ttl() const {
  const std::lock_guard lock(mutex_);
  std::chrono::seconds shortest{};
  for (const auto& [table, families] : expiring_) {
    for (const FamilySpec& family : families) {
      if (family.ttl.count() != 0 && (shortest.count() == 0 || family.ttl < shortest)) {
        shortest = family.ttl;
      }
    }
  }
  return shortest;
}

bool ExpiryFilters::ShouldFilterTableFileCreation(rocksdb::TableFileCreationReason reason) const {
  return reason == rocksdb::TableFileCreationReason::kFlush ||
         reason == rocksdb::TableFileCreationReason::kCompaction;
}

std::unique_ptr<rocksdb::CompactionFilter> ExpiryFilters::CreateCompactionFilter(
    const rocksdb::CompactionFilter::Context& /*context*/) {
  const std::lock_guard lock(mutex_);
  return expiring_.empty() ? nullptr : std::make_unique<ExpiryFilter>(expiring_, clock_());
}

}  // namespace hbdao::file
