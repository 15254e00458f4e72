#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>

namespace bench {

/// What a contestant is told, and the rows that follow from it. The peers that are written in
/// other languages make the same rows.
struct Setup {
  static constexpr std::size_t columns = 10;
  static constexpr std::size_t keys_per_region = 100'000'000;

  std::string url;
  std::string prefix;
  std::size_t rows;       ///< In each table that is only read.
  std::size_t regions;    ///< In each table of records.
  std::size_t row_bytes;  ///< In a record's ten values. With 0 they are as long as they come.
  std::function<void(const std::string&)> on_filled{};  ///< Told of each table filled for reading.

  static std::string digits(std::size_t number, std::size_t width) {
    const std::string text = std::to_string(number);
    return std::string(width - text.size(), '0') + text;
  }

  static std::string key(std::size_t number) { return "R" + digits(number, 10); }

  /// The number in the key of the `count`th record written. Writes visit the regions in turn.
  [[nodiscard]] std::size_t scattered(std::size_t count) const {
    return count % regions * keys_per_region + count;
  }

  [[nodiscard]] std::string text(std::size_t column, std::size_t number) const {
    const std::string value = "value-" + std::to_string(column) + "-" + std::to_string(number);
    const std::size_t width = row_bytes / columns;
    return width == 0 ? value : (std::string(width, '.') + value).substr(value.size());
  }

  /// `usual` rows, or fewer if they are large.
  [[nodiscard]] std::size_t batch(std::size_t usual) const {
    return std::clamp<std::size_t>(16'000'000 / std::max<std::size_t>(row_bytes, 1), 1, usual);
  }
};

}  // namespace bench
