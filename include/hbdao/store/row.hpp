#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao {

/// One visible version of one column. The views live as long as the cell's `Row`.
struct Cell {
  std::string_view family;
  std::string_view qualifier;
  std::string_view value;
  std::int64_t timestamp = 0;  ///< Milliseconds since 1970, by the store's clock.
};

/// A row as read. A missing row has no cells, and perhaps no key.
struct Row {
  std::string_view key;
  std::vector<Cell> cells;              ///< Bytewise by family and qualifier, then newest first.
  std::shared_ptr<const void> storage;  ///< Owns the viewed bytes; rows may share it.

  [[nodiscard]] const Cell* find(std::string_view family, std::string_view qualifier) const {
    for (const Cell& cell : cells) {
      if (cell.qualifier == qualifier && cell.family == family) {
        return &cell;
      }
    }
    return nullptr;
  }
};

/// As many versions as each family keeps.
inline constexpr std::int32_t all_versions = std::numeric_limits<std::int32_t>::max();

struct ColumnName {
  std::string family;
  std::string qualifier;

  auto operator<=>(const ColumnName&) const = default;
};

}  // namespace hbdao
