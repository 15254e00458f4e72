#pragma once

#include <hbdao/core/mailbox.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace sim {

/// A row's members, apart from its counter. Every write gives a new stamp.
struct Members {
  int stamp = 0;
  std::string tag{};
  std::optional<std::string> name{};
  std::optional<int> note{};

  auto operator<=>(const Members&) const = default;
};

/// What one key holds, in the model.
struct State {
  std::optional<Members> row{};
  std::int64_t hits = 0;

  auto operator<=>(const State&) const = default;
};

/// When something happened: in the order of all events, and on the clock.
struct Moment {
  std::size_t order = std::numeric_limits<std::size_t>::max();
  hbdao::Instant time = hbdao::Instant::max() - std::chrono::days(1);
};

/// One call on one key that did, or may have, taken effect.
struct Event {
  std::string description;
  /// Applies the call to the state; false if its result could not have come from that state.
  std::function<bool(State&)> apply;
  Moment start{};
  Moment end{};  ///< Never, if its outcome is unknown.

  [[nodiscard]] bool unknown() const { return end.order == Moment().order; }
};

/// Searches for an order of one key's events that respects real time and explains each result.
/// There is none if a write was lost, torn or applied twice, or an erased row came back.
class Linearizer {
 public:
  Linearizer(const std::vector<Event>& events, std::optional<hbdao::Duration> ttl)
      : events_(events), ttl_(ttl) {}

  bool explains_all() { return search(0, State(), nullptr); }

 private:
  bool search(std::uint64_t done, const State& state, const Event* last_write) {
    if (!tried_.emplace(done, state, last_write).second) {
      return false;
    }
    std::size_t first_end = Moment().order;
    for (std::size_t i = 0; i < events_.size(); ++i) {
      first_end = (done >> i & 1U) == 0 ? std::min(first_end, events_[i].end.order) : first_end;
    }
    if (first_end == Moment().order) {
      return true;
    }
    for (std::size_t i = 0; i < events_.size(); ++i) {
      const Event& event = events_[i];
      if ((done >> i & 1U) != 0 || event.start.order > first_end) {
        continue;
      }
      const bool ages = ttl_ && state.row;
      const auto tick = std::chrono::milliseconds(2);
      const bool may_live = !ages || event.start.time <= last_write->end.time + *ttl_ + tick;
      const bool may_be_gone = ages && event.end.time + tick >= last_write->start.time + *ttl_;
      if ((may_live && follow(done, i, state, last_write)) ||
          (may_be_gone && follow(done, i, State(), nullptr))) {
        return true;
      }
    }
    return false;
  }

  bool follow(std::uint64_t done, std::size_t i, const State& before, const Event* last_write) {
    State after = before;
    return events_[i].apply(after) && search(done | std::uint64_t{1} << i, after,
                                             after.row == before.row ? last_write : &events_[i]);
  }

  const std::vector<Event>& events_;
  std::optional<hbdao::Duration> ttl_;
  std::set<std::tuple<std::uint64_t, State, const Event*>> tried_;
};

}  // namespace sim
