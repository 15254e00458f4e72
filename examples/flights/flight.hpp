#pragma once

#include <hbdao/entity.hpp>

/// A flight that was scheduled to leave New York. Clock times are local, as hhmm; delays are in
/// minutes. A cancelled or diverted flight lacks some of them.
struct Flight {
  std::string id{};  ///< F20130101000001 is the first flight listed for 1 January 2013.
  int year = 0;
  int month = 0;
  int day = 0;
  std::optional<int> dep_time{};
  int sched_dep_time = 0;
  std::optional<int> dep_delay{};
  std::optional<int> arr_time{};
  int sched_arr_time = 0;
  std::optional<int> arr_delay{};
  std::string carrier{};
  int flight = 0;
  std::optional<std::string> tailnum{};
  std::string origin{};
  std::string dest{};
  std::optional<int> air_time{};
  int distance = 0;
  int hour = 0;
  int minute = 0;
  std::chrono::sys_seconds time_hour{};

  bool operator==(const Flight&) const = default;

  HBDAO_ENTITY(key(serial(c.id, "F", 6)),                        //
               splits({"F20130401", "F20130701", "F20131001"}),  // A region for each quarter.
               index("newest", desc(c.id)));
};
