#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hbdao {

/// The newest visible version of one column. The views live as long as the cell's `Row`.
struct Cell {
  std::string_view family;
  std::string_view qualifier;
  std::string_view value;
  std::int64_t timestamp = 0;  ///< Milliseconds since 1970, by the store's clock.
};

/// A row as read. A missing row has no cells, and perhaps no key.
struct Row {
  std::string_view key;
  std::vector<Cell> cells;              ///< Sorted bytewise by family, then qualifier.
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

struct ColumnName {
  std::string family;
  std::string qualifier;

  auto operator<=>(const ColumnName&) const = default;
};

}  // namespace hbdao
