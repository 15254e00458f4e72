#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace hbdao {

/// Remembers where numbered pages begin, so that a page beside a known one costs one page.
/// It serves any number of queries, and keeps the `capacity` boundaries that were noted last.
/// While rows come and go, a remembered page keeps its place among the rows, not its offset.
/// Threads: safe to share.
class PageCache {
 public:
  explicit PageCache(std::size_t capacity = 1'000) : capacity_(capacity) {}

  [[nodiscard]] std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return boundaries_.size();
  }

  /// The last known boundary of `query` that has at most `offset` rows before it: that number of
  /// rows, and its token.
  [[nodiscard]] std::pair<std::size_t, std::string> nearest(std::uint64_t query,
                                                            std::size_t offset) const {
    const std::lock_guard lock(mutex_);
    auto after = boundaries_.upper_bound({query, offset});
    if (after == boundaries_.begin() || (--after)->first.first != query) {
      return {0, ""};
    }
    return {after->first.second, after->second.token};
  }

  void note(std::uint64_t query, std::size_t offset, std::string token) {
    const std::lock_guard lock(mutex_);
    Boundary& boundary = boundaries_[{query, offset}];
    by_age_.erase(boundary.age);
    boundary = {std::move(token), ++clock_};
    by_age_[clock_] = {query, offset};
    if (boundaries_.size() > capacity_) {
      boundaries_.erase(by_age_.begin()->second);
      by_age_.erase(by_age_.begin());
    }
  }

 private:
  using Place = std::pair<std::uint64_t, std::size_t>;
  struct Boundary {
    std::string token;
    std::uint64_t age = 0;
  };

  std::size_t capacity_;
  mutable std::mutex mutex_;
  std::map<Place, Boundary> boundaries_;
  std::map<std::uint64_t, Place> by_age_;
  std::uint64_t clock_ = 0;
};

}  // namespace hbdao
