#pragma once

#include <hbdao/core/result.hpp>
#include <hbdao/core/time_range.hpp>
#include <hbdao/embedded/packed_row.hpp>
#include <hbdao/store/row.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::embedded {

/// A row's key and packed columns, in memory that never changes.
struct StoredRow {
  std::string_view key;
  std::string_view packed;
  std::shared_ptr<const void> storage;
};

/// Copies rows into blocks that they share.
class RowCopier {
 public:
  /// A new block has room for `rows_to_come` more rows like this one, within reason.
  StoredRow copy(std::string_view key, std::string_view packed, std::size_t rows_to_come = 0) {
    const std::size_t size = key.size() + packed.size();
    if (size > room_) {
      room_ = size + size * std::min(rows_to_come, block_bytes / size);
      auto block = std::make_shared_for_overwrite<char[]>(room_);
      free_ = block.get();
      block_ = std::move(block);
    }
    char* const key_at = free_;
    char* const packed_at = std::copy(key.begin(), key.end(), key_at);
    free_ = std::copy(packed.begin(), packed.end(), packed_at);
    room_ -= size;
    return {{key_at, key.size()}, {packed_at, packed.size()}, block_};
  }

 private:
  static constexpr std::size_t block_bytes = std::size_t{64} << 10U;

  std::shared_ptr<const void> block_;
  char* free_ = nullptr;
  std::size_t room_ = 0;
};

/// The first rows of a scan, up to a number and a size.
class StoredBatch {
 public:
  explicit StoredBatch(std::size_t max_rows) : max_rows_(max_rows) {
    rows_.reserve(std::min<std::size_t>(max_rows, 64));
  }

  /// Whether the next row, of this size, belongs to this batch. If not, the scan must stop.
  bool admits(std::size_t bytes) {
    bytes_ += bytes;
    cut_short_ = rows_.size() == max_rows_ || (bytes_ > max_bytes && !rows_.empty());
    return !cut_short_;
  }

  void add(StoredRow row) { rows_.push_back(std::move(row)); }

  [[nodiscard]] std::size_t room() const { return max_rows_ - rows_.size(); }
  [[nodiscard]] bool cut_short() const { return cut_short_; }
  [[nodiscard]] std::vector<StoredRow>& rows() { return rows_; }

 private:
  static constexpr std::size_t max_bytes = std::size_t{2} << 20U;

  std::vector<StoredRow> rows_;
  std::size_t max_rows_;
  std::size_t bytes_ = 0;
  bool cut_short_ = false;
};

inline Error damaged_row(std::string_view table, std::string_view row) {
  return Error(Errc::corrupt, "stored row is damaged").with("table", table).with("row", row);
}

/// The cells that a get or a scan asks for.
struct Wanted {
  std::span<const std::string> families{};  ///< None means all.
  std::int32_t versions = 1;
  TimeRange time{};
  std::span<const ColumnName> columns{};  ///< None means all.

  [[nodiscard]] bool has_family(std::string_view family) const {
    return families.empty() ||
           std::find(families.begin(), families.end(), family) != families.end();
  }

  void add_versions(const PackedColumn& column, std::vector<Cell>& cells) const {
    std::int32_t room = versions;
    column.for_each_version([&](const Version& version) {
      if (room > 0 && time.contains(version.timestamp)) {
        cells.push_back({column.family, column.qualifier, version.value, version.timestamp});
        --room;
      }
    });
  }
};

inline void unpack_newest(RowReader& reader, const Wanted& wanted, std::vector<Cell>& cells) {
  cells.resize(reader.columns_left());
  auto cell = cells.begin();
  while (const PackedColumn* column = reader.next()) {
    if (column->value && wanted.has_family(column->family)) {
      *cell++ = {column->family, column->qualifier, *column->value, column->timestamp};
    }
  }
  cells.erase(cell, cells.end());
}

inline void unpack_versions(RowReader& reader, const Wanted& wanted, std::vector<Cell>& cells) {
  cells.reserve(reader.columns_left());
  while (const PackedColumn* column = reader.next()) {
    if (wanted.has_family(column->family)) {
      wanted.add_versions(*column, cells);
    }
  }
}

/// Reads no further than the last of the columns.
inline void unpack_columns(RowReader& reader, const Wanted& wanted, std::vector<Cell>& cells) {
  std::vector<const ColumnName*> names;
  names.reserve(wanted.columns.size());
  for (const ColumnName& name : wanted.columns) {
    names.push_back(&name);
  }
  std::ranges::sort(names, [](auto* a, auto* b) { return compare_columns(*a, *b) < 0; });
  const PackedColumn* column = reader.next();
  for (auto name = names.begin(); name != names.end() && column != nullptr;) {
    const int order = compare_columns(*column, **name);
    if (order == 0) {
      wanted.add_versions(*column, cells);
    }
    name += order >= 0 ? 1 : 0;
    column = order <= 0 ? reader.next() : column;
  }
}

/// Views the row's live cells that are wanted, and takes over its storage. False if it is damaged.
[[nodiscard]] inline bool unpack(StoredRow& stored, const Wanted& wanted,
                                 const Retention& retention, Row& row) {
  RowReader reader(stored.packed, retention);
  row.cells.clear();
  if (!wanted.columns.empty()) {
    unpack_columns(reader, wanted, row.cells);
  } else if (wanted.versions == 1 && wanted.time.is_all()) {
    unpack_newest(reader, wanted, row.cells);
  } else {
    unpack_versions(reader, wanted, row.cells);
  }
  row.key = stored.key;
  row.storage = std::move(stored.storage);
  return !reader.damaged();
}

}  // namespace hbdao::embedded
