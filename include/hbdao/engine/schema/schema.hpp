#pragma once

#include <hbdao/engine/schema/field.hpp>
#include <hbdao/engine/schema/key_layout.hpp>
#include <hbdao/engine/schema/table_shape.hpp>
#include <hbdao/model/entity.hpp>
#include <hbdao/store/row_op.hpp>

#include <algorithm>
#include <chrono>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hbdao::engine {

/// Fields that have cells, in the order of a row's cells.
using CellList = std::vector<const Field*>;

inline CellList cell_list(std::vector<const Field*> fields) {
  std::erase_if(fields, [](const Field* field) { return !field->has_cell; });
  std::ranges::sort(fields, {}, &Field::name);
  fields.erase(std::unique(fields.begin(), fields.end()), fields.end());
  return fields;
}

/// These join the names of a table and of its index.
inline constexpr std::string_view index_infix = ".index.";
inline constexpr std::string_view unique_infix = ".unique.";

/// No write takes this long, so an older entry that no marker lists never will be listed.
inline constexpr std::chrono::seconds entry_grace = std::chrono::hours(1);

/// A secondary index; or a unique constraint, whose entries are claims.
struct Index {
  std::string name;
  std::string table;
  TableShape shape;
  KeyLayout layout;
  CellList cells;  ///< Those that its entries are made from.
  bool unique = false;

  /// A row that has null in a unique member has no claim.
  [[nodiscard]] bool lists(const void* entity) const {
    return !unique || std::ranges::all_of(layout.fields(), [entity](const Field* field) {
      return field->access->read(entity) != nullptr;
    });
  }
};

/// An entity type, checked and bound to one database's tables. Immutable once built.
struct Schema {
  Schema() = default;
  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;

  const model::EntityType* type = nullptr;

  std::string name;  ///< The table's, without the database's prefix and namespace.
  bool named_by_user = false;
  std::string table;
  std::string catalog_table;
  std::string serial_table;
  TableShape shape;
  std::vector<std::string> families;  ///< Sorted.
  bool foreign = false;
  const Field* guard = nullptr;  ///< What a foreign table's owner tests.
  ColumnName marker;             ///< A foreign table has no such cell.

  std::deque<Field> fields;
  CellList cells;
  // `cells` again, by how they are stored.
  CellList single_cells;
  CellList maps;
  CellList histories;
  std::vector<const Field*> renamed;
  CellList key_cells;  ///< Of the key's members that the row key does not restore.

  CellList indexed_cells;  ///< Of the members that entries and claims are made from.

  KeyLayout key;
  const Part* serial = nullptr;
  /// Whether some member is in the key only as a hash, so that two keys can share a row key.
  bool hashed_only = false;
  std::vector<Index> indexes;

  const Field* version = nullptr;
  std::chrono::seconds
      ttl{};  ///< Zero for none, and for a foreign table, whose rows are its owner's.
  bool states_ttl = false;

  [[nodiscard]] bool expires() const { return ttl.count() != 0; }

  /// How many versions of each cell an entity is made from.
  [[nodiscard]] std::int32_t versions_to_read() const {
    return histories.empty() ? 1 : all_versions;
  }

  [[nodiscard]] Get whole_entity() const { return {families, versions_to_read()}; }

  /// Null for a cell that this build does not map.
  [[nodiscard]] const Field* field_of(const Cell& cell) const {
    const auto column_of = [](const Field* field) {
      return std::pair<std::string_view, std::string_view>(field->name.family,
                                                           field->name.qualifier);
    };
    const auto owns = [&cell](const Field* field) {
      return field->owns(cell.family, cell.qualifier);
    };
    // No other column lies between a map's prefix and its entries.
    const auto after =
        std::ranges::upper_bound(cells, std::pair(cell.family, cell.qualifier), {}, column_of);
    if (after != cells.begin() && owns(after[-1])) {
      return after[-1];
    }
    const auto moved = std::ranges::find_if(renamed, owns);
    return moved != renamed.end() && (*moved)->has_cell ? *moved : nullptr;
  }

  [[nodiscard]] const Field* field(std::string_view path) const {
    const auto found = std::ranges::find(fields, path, &Field::path);
    return found == fields.end() ? nullptr : &*found;
  }

  /// The cells that decide the values of `wanted`. Any cell of an optional struct engages it.
  [[nodiscard]] CellList cells_for(std::vector<const Field*> wanted) const {
    for (std::size_t i = wanted.size(); i-- > 0;) {
      const Field& outermost = wanted[i]->outermost();
      if (outermost.marks_presence()) {
        std::ranges::copy_if(cells, std::back_inserter(wanted),
                             [&](const Field* other) { return &other->outermost() == &outermost; });
      }
    }
    return cell_list(std::move(wanted));
  }
};

}  // namespace hbdao::engine
