#pragma once

#include <hbdao/store/row_op.hpp>
#include <hbdao/store/scan.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Rows whose keys share a prefix, and after it are in the order that a query wants.
/// Lanes merge by rank, then by the key after the prefix, then by the prefix.
struct Lane {
  std::string prefix{};
  bool rank = false;  ///< Puts big-endian negatives before the rest.
  /// When the prefix ends in a `raw` string, tells its rows from those of a longer string.
  std::optional<std::size_t> key_size{};
  std::vector<KeyRange> ranges{};  ///< Sorted and disjoint.
};

inline bool is_single_row(const KeyRange& range) {
  return range.end.size() == range.begin.size() + 1 && range.end.back() == '\0' &&
         range.end.starts_with(range.begin) && !range.begin.empty();
}

/// No row key is longer than the limit, so a bound need not be either.
inline void shorten_bound(std::string& bound) {
  if (bound.size() > max_row_key_bytes) {
    bound = bound.substr(0, max_row_key_bytes) + '\0';
  }
}

inline KeyRange overlap(const KeyRange& a, const KeyRange& b) {
  return {std::max(a.begin, b.begin),
          a.end.empty() || b.end.empty() ? a.end + b.end : std::min(a.end, b.end)};
}

/// Adds what lies within `window` of `ranges`, which are sorted and disjoint.
inline void append_overlaps(std::span<const KeyRange> ranges, const KeyRange& window,
                            std::vector<KeyRange>& out) {
  auto range = std::ranges::partition_point(ranges, [&window](const KeyRange& earlier) {
    return KeyRange{window.begin, earlier.end}.empty();
  });
  for (; range != ranges.end() && !KeyRange{range->begin, window.end}.empty(); ++range) {
    out.push_back(overlap(*range, window));
  }
}

/// A key about as far beyond `last` as that is from `first`, whether they rise or fall; or none.
inline std::optional<std::string> extrapolate(std::string_view first, std::string_view last) {
  const auto is_digit = [](int byte) { return byte >= '0' && byte <= '9'; };
  std::string key(last.substr(0, first.size()));
  int carry = 0;
  // Long addition, in which digits count in tens and other bytes that never change stand aside.
  for (std::size_t i = key.size(); i-- > 0;) {
    const int from = static_cast<unsigned char>(first[i]);
    const int to = static_cast<unsigned char>(last[i]);
    const bool decimal = is_digit(from) && is_digit(to);
    if (decimal || from != to) {
      const int zero = decimal ? '0' : 0;
      const int radix = decimal ? 10 : 256;
      const int sum = (to - zero) + (to - from) + carry + radix;
      key[i] = static_cast<char>(zero + sum % radix);
      carry = sum / radix - 1;
    }
  }
  return carry == 0 ? std::optional(std::move(key)) : std::nullopt;
}

/// The same keys, as sorted and disjoint ranges.
inline std::vector<KeyRange> merge_ranges(std::vector<KeyRange> ranges) {
  std::ranges::sort(ranges, {}, &KeyRange::begin);
  std::vector<KeyRange> merged;
  for (KeyRange& range : ranges) {
    if (merged.empty() || (!merged.back().end.empty() && merged.back().end < range.begin)) {
      merged.push_back(std::move(range));
    } else if (std::string& end = merged.back().end; !end.empty()) {
      end = range.end.empty() ? "" : std::max(end, range.end);
    }
  }
  return merged;
}

}  // namespace hbdao::engine
