#include "rpc/region_cache.hpp"

#include <iterator>
#include <mutex>
#include <utility>

namespace hbdao::rpc {

bool Position::lies_in(const KeyRange& range) const {
  if (direction == Direction::forward) {
    return key >= range.begin && (range.end.empty() || key < range.end);
  }
  if (key.empty()) {
    return range.end.empty();
  }
  return key > range.begin && (range.end.empty() || key <= range.end);
}

RegionPtr RegionCache::find(std::string_view table, Position position) const {
  const std::shared_lock lock(mutex_);
  const auto known = tables_.find(table);
  if (known == tables_.end()) {
    return nullptr;
  }
  const ByStart& regions = known->second;
  auto after = regions.end();
  if (position.direction == Direction::forward) {
    after = regions.upper_bound(position.key);
  } else if (!position.key.empty()) {
    after = regions.lower_bound(position.key);
  }
  if (after == regions.begin()) {
    return nullptr;
  }
  const RegionPtr& region = std::prev(after)->second;
  return position.lies_in(region->range) ? region : nullptr;
}

void RegionCache::insert(RegionPtr region) {
  const std::unique_lock lock(mutex_);
  ByStart& regions = tables_[region->table];
  const KeyRange& range = region->range;
  auto first = regions.upper_bound(range.begin);
  if (first != regions.begin() && Position{range.begin}.lies_in(std::prev(first)->second->range)) {
    --first;
  }
  regions.erase(first, range.end.empty() ? regions.end() : regions.lower_bound(range.end));
  regions.emplace(range.begin, std::move(region));
}

bool RegionCache::forget(const Region& region) {
  const std::unique_lock lock(mutex_);
  const auto known = tables_.find(region.table);
  if (known == tables_.end()) {
    return false;
  }
  const auto entry = known->second.find(region.range.begin);
  if (entry == known->second.end() || entry->second.get() != &region) {
    return false;
  }
  known->second.erase(entry);
  return true;
}

void RegionCache::forget_server(const Channel* server) {
  const std::unique_lock lock(mutex_);
  for (auto& [table, regions] : tables_) {
    std::erase_if(regions, [server](const auto& entry) { return entry.second->server == server; });
  }
}

void RegionCache::forget_table(std::string_view table) {
  const std::unique_lock lock(mutex_);
  if (const auto known = tables_.find(table); known != tables_.end()) {
    tables_.erase(known);
  }
}

}  // namespace hbdao::rpc
