#pragma once

#include <cstddef>

namespace hbdao::command_line {

/// Whether a region's share of the load makes it a hot spot: it lies 40% of the way from its fair
/// share to everything, or is ten times its fair share.
inline bool is_hot(double share, std::size_t regions) {
  const double fair = 1 / static_cast<double>(regions);
  return regions > 1 && (share >= fair + 0.4 * (1 - fair) || share >= 10 * fair);
}

}  // namespace hbdao::command_line
