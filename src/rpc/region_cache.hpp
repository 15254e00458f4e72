#pragma once

#include <hbdao/store/scan.hpp>

#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <string_view>

namespace hbdao::rpc {

class Channel;

/// A region's name fixes its range for good: a split or a merge makes new regions. So a server
/// that accepts the name holds exactly that range.
struct Region {
  std::string table;
  std::string name;
  KeyRange range;
  Channel* server = nullptr;
};

using RegionPtr = std::shared_ptr<const Region>;

/// A place in a table: at `key` going forward, or just before it going backward.
/// An empty key is the table's start going forward, and its end going backward.
struct Position {
  std::string_view key;
  Direction direction = Direction::forward;

  [[nodiscard]] bool lies_in(const KeyRange& range) const;
};

/// Where regions were last seen. Safe to use from several threads.
class RegionCache {
 public:
  /// Null if it is not known.
  [[nodiscard]] RegionPtr find(std::string_view table, Position position) const;

  /// Replaces the regions that overlap it.
  void insert(RegionPtr region);

  /// Does nothing, and returns false, if a newer entry has replaced it.
  bool forget(const Region& region);

  void forget_server(const Channel* server);
  void forget_table(std::string_view table);

 private:
  using ByStart = std::map<std::string, RegionPtr, std::less<>>;

  mutable std::shared_mutex mutex_;
  std::map<std::string, ByStart, std::less<>> tables_;
};

}  // namespace hbdao::rpc
