#pragma once

#include "contest.hpp"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <future>
#include <utility>
#include <vector>

namespace bench {

/// Keeps `Calls` calls under way: each one's callback starts the next. `Kind` is a `Caller` whose
/// `start` and `accept` are the two halves of its call.
template <class Kind, std::size_t Calls>
class Chained : public Runner {
 public:
  explicit Chained(auto& data) {
    for (std::size_t i = 0; i < Calls; ++i) {
      links_.emplace_back(data);
    }
  }

  Meter run(Clock::time_point deadline) override {
    std::vector<std::future<void>> ends;
    for (Link& link : links_) {
      ends.push_back(link.end.get_future());
      link.deadline = deadline;
      link.started = Clock::now();
      link.go_on(link.kind.start());
    }
    std::ranges::for_each(ends, &std::future<void>::wait);
    std::ranges::for_each(ends, &std::future<void>::get);
    Meter all;
    for (const Link& link : links_) {
      all.add(link.meter);
    }
    return all;
  }

  void check() const override { links_.front().kind.check(); }

 private:
  using Call = decltype(std::declval<Kind>().start());

  struct Link {
    explicit Link(auto& data) : kind(data) {}

    void go_on(Call call) {
      try {
        // A loop, since callbacks of calls that end at once would nest without bound.
        for (; call.ready(); call = kind.start()) {
          started = meter.count(kind.accept(call.get()), started);
          if (started >= deadline || kind.finished()) {
            std::exchange(end, {}).set_value();
            return;
          }
        }
        std::move(call).then([this](Call ended) { go_on(std::move(ended)); });
      } catch (...) {
        std::exchange(end, {}).set_exception(std::current_exception());
      }
    }

    Kind kind;
    Meter meter;
    Clock::time_point started;
    Clock::time_point deadline;
    std::promise<void> end;
  };

  std::deque<Link> links_;
};

}  // namespace bench
