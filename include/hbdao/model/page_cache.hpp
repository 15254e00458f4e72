#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace hbdao {

/// Remembers where numbered pages begin, so that a page beside a known one costs one page.
/// It serves any number of queries, and keeps the `capacity` boundaries that were noted last.
/// While rows come and go, a remembered page keeps its place among the rows, not its offset. So
/// the rows are counted again once the count that it rests on is `max_age` old, or ten times as old
/// as it took, if that is longer.
/// Threads: safe to share.
class PageCache {
 public:
  using Clock = std::chrono::steady_clock;

  /// Where reading can start.
  struct Known {
    std::size_t offset;  ///< The rows before it.
    std::string token;
    Clock::time_point expires;
  };

  explicit PageCache(std::size_t capacity = 1'000,
                     Clock::duration max_age = std::chrono::minutes(1))
      : capacity_(capacity), max_age_(max_age) {}

  [[nodiscard]] std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return boundaries_.size();
  }

  /// The last known boundary of `query` that has at most `offset` rows before it, or its start.
  [[nodiscard]] Known nearest(std::uint64_t query, std::size_t offset,
                              Clock::time_point now) const {
    const std::lock_guard lock(mutex_);
    for (auto at = std::make_reverse_iterator(boundaries_.upper_bound({query, offset}));
         at != boundaries_.rend() && at->first.first == query; ++at) {
      if (now < at->second.known.expires) {
        return at->second.known;
      }
    }
    return {};
  }

  /// For a boundary that a count from the first row has just reached.
  [[nodiscard]] Clock::time_point expiry(Clock::time_point began, Clock::time_point now) const {
    const Clock::duration worth = 10 * (now - began);
    const Clock::duration age = worth > max_age_ ? worth : max_age_;
    return age < Clock::time_point::max() - now ? now + age : Clock::time_point::max();
  }

  void note(std::uint64_t query, Known known) {
    const std::lock_guard lock(mutex_);
    const Place place{query, known.offset};
    Boundary& boundary = boundaries_[place];
    by_age_.erase(boundary.age);
    boundary = {std::move(known), ++clock_};
    by_age_[clock_] = place;
    if (boundaries_.size() > capacity_) {
      boundaries_.erase(by_age_.begin()->second);
      by_age_.erase(by_age_.begin());
    }
  }

 private:
  using Place = std::pair<std::uint64_t, std::size_t>;
  struct Boundary {
    Known known{};
    std::uint64_t age = 0;
  };

  std::size_t capacity_;
  Clock::duration max_age_;
  mutable std::mutex mutex_;
  std::map<Place, Boundary> boundaries_;
  std::map<std::uint64_t, Place> by_age_;
  std::uint64_t clock_ = 0;
};

}  // namespace hbdao
