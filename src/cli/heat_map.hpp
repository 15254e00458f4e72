#pragma once

#include <hbdao/store/store.hpp>

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao::command_line {

/// A region's traffic between two looks at it, in rows per second.
struct RegionRate {
  RegionLoad load;
  double reads = 0;
  double writes = 0;
};

struct Interval {
  std::chrono::sys_seconds end;
  std::vector<RegionRate> regions;  ///< In the order of their keys.
};

/// A page that needs no script and no other file. Regions may split or merge between intervals.
std::string heat_map(std::string_view table, std::span<const Interval> intervals,
                     std::string_view verdict);

}  // namespace hbdao::command_line
