#pragma once

#include <cstdint>
#include <limits>

namespace hbdao {

/// Cell timestamps from `begin` up to, but not including, `end`. Neither is negative.
struct TimeRange {
  std::int64_t begin = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool contains(std::int64_t time) const { return time >= begin && time < end; }
  [[nodiscard]] bool is_all() const { return *this == TimeRange(); }
  bool operator==(const TimeRange&) const = default;
};

}  // namespace hbdao
