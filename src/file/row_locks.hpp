#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

namespace hbdao::file {

/// Locks whole sets of rows at once, first come first served, so batches cannot deadlock or
/// starve. Sets that share no row never wait for each other, as they would on striped mutexes.
class RowLocks {
 public:
  /// Holds the rows with these hashes; with none, every row.
  class Hold {
   public:
    Hold(RowLocks& locks, std::vector<std::size_t> hashes)
        : locks_(locks), hashes_(std::move(hashes)) {
      std::sort(hashes_.begin(), hashes_.end());
      std::unique_lock lock(locks_.mutex_);
      blockers_ = std::count_if(locks_.queue_.begin(), locks_.queue_.end(),
                                [this](const Hold* earlier) { return overlaps(*earlier); });
      locks_.queue_.push_back(this);
      unblocked_.wait(lock, [this] { return blockers_ == 0; });
    }

    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;

    ~Hold() {
      const std::lock_guard lock(locks_.mutex_);
      auto& queue = locks_.queue_;
      const auto next = queue.erase(std::find(queue.begin(), queue.end(), this));
      std::for_each(next, queue.end(), [this](Hold* later) {
        if (later->blockers_ > 0 && overlaps(*later) && --later->blockers_ == 0) {
          later->unblocked_.notify_one();
        }
      });
    }

   private:
    [[nodiscard]] bool overlaps(const Hold& other) const {
      if (hashes_.size() > other.hashes_.size()) {
        return other.overlaps(*this);
      }
      return hashes_.empty() || std::any_of(hashes_.begin(), hashes_.end(), [&other](auto hash) {
               return std::binary_search(other.hashes_.begin(), other.hashes_.end(), hash);
             });
    }

    RowLocks& locks_;
    std::vector<std::size_t> hashes_;
    std::ptrdiff_t blockers_ = 0;
    std::condition_variable unblocked_;
  };

 private:
  std::mutex mutex_;
  std::vector<Hold*> queue_;
};

}  // namespace hbdao::file
