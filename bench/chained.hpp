#pragma once

#include "forms.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <deque>
#include <future>
#include <utility>
#include <vector>

namespace bench {

/// Keeps `Calls` calls under way: each one's callback starts the next. `Kind` is a `Caller` whose
/// `start` and `accept` are the two halves of its call.
template <class Kind, std::size_t Calls>
class Chained : public Caller {
 public:
  explicit Chained(auto& data) {
    for (std::size_t i = 0; i < Calls; ++i) {
      links_.emplace_back(data);
    }
  }

  std::size_t call() override {
    left_ = Calls * calls_per_link;
    std::vector<std::future<void>> ends;
    for (Link& link : links_) {
      ends.push_back((link.end = {}).get_future());
      go_on(link);
    }
    std::ranges::for_each(ends, &std::future<void>::wait);
    std::ranges::for_each(ends, &std::future<void>::get);
    return rows_.exchange(0);
  }

  void check() const override { links_.front().kind.check(); }

 private:
  static constexpr std::size_t calls_per_link = 50;

  struct Link {
    explicit Link(auto& data) : kind(data) {}
    Kind kind;
    std::promise<void> end;
  };

  void go_on(Link& link) {
    if (left_-- <= 0) {
      std::exchange(link.end, {}).set_value();
      return;
    }
    link.kind.start().then([this, &link](auto call) {
      try {
        rows_ += link.kind.accept(call.get());
        go_on(link);
      } catch (...) {
        std::exchange(link.end, {}).set_exception(std::current_exception());
      }
    });
  }

  std::deque<Link> links_;
  std::atomic<std::ptrdiff_t> left_ = 0;
  std::atomic<std::size_t> rows_ = 0;
};

}  // namespace bench
