#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace hbdao {

struct Options {
  /// Goes before the name of every table, hbdao's own included. Also `?prefix=` in a URL.
  std::string prefix{};
  /// The HBase namespace of every table; `ensure` creates it. Also `?namespace=` in a URL.
  std::string namespace_name{};
  /// How long a call may take, retries included. Batches, loads and queries get it anew each
  /// time that they make progress.
  std::chrono::milliseconds deadline = std::chrono::seconds(30);
  /// Gives the date of serial keys, and nothing else. The default is the system clock.
  /// It runs on the thread that calls `add` or `load`.
  std::function<std::chrono::system_clock::time_point()> clock{};
};

}  // namespace hbdao
