#pragma once

#include <hbdao/engine/row_codec.hpp>
#include <hbdao/engine/schema/schema.hpp>
#include <hbdao/store/mutation.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

/// What a write does to the cells of maps and histories.
namespace hbdao::engine {

/// The puts of maps and histories among the changes that `encode_cells` gave.
class CollectionCells {
 public:
  /// `cells` may be null.
  CollectionCells(const Schema& schema, const Mutation* cells) {
    for (auto i = schema.single_cells.size(); cells != nullptr && i < cells->size(); ++i) {
      all.push_back((*cells)[i]);
    }
    std::ranges::sort(all, {}, place_of);
  }

  std::vector<Change> all;

  [[nodiscard]] const Change* find(const Change& other) const {
    const auto found = std::ranges::lower_bound(all, place_of(other), {}, place_of);
    return found != all.end() && place_of(*found) == place_of(other) ? &*found : nullptr;
  }

 private:
  static std::tuple<std::string_view, std::string_view, std::int64_t> place_of(const Change& put) {
    return {put.family, put.qualifier, put.timestamp};
  }
};

/// A tombstone takes every version up to its time, so only the oldest ones can be dropped.
inline Result<void> drop_versions(const Schema& schema, std::string_view row, const Field& field,
                                  const CollectionCells& before, const CollectionCells& after,
                                  Mutation& changes) {
  const auto is_own = [&field](const Change& put) { return field.owns(put.family, put.qualifier); };
  std::int64_t newest_dropped = -1;
  for (const Change& version : before.all) {
    if (is_own(version) && after.find(version) == nullptr) {
      newest_dropped = version.timestamp;
    }
  }
  if (newest_dropped < 0) {
    return {};
  }
  if (const auto oldest = std::ranges::find_if(after.all, is_own);
      oldest != after.all.end() && oldest->timestamp <= newest_dropped) {
    return cell_error(schema, row, field, Errc::invalid_argument,
                      "update drops a version, but keeps or adds an older one")
        .with_hint("HBase deletes a cell's versions from the oldest on");
  }
  changes.remove(field.name.family, field.name.qualifier, newest_dropped);
  return {};
}

/// What a write starts from, and what it wants.
struct CollectionEdit {
  const Row& stored;
  const void* entity;
  const Mutation& cells;  ///< The entity's.
  /// For an update, those of the entity as it was read. A put replaces maps, and adds to histories.
  const Mutation* unchanged = nullptr;
  const ColumnName* set_entry = nullptr;  ///< Is written even if it is the same, for its TTL.
};

/// The result views the edit's row and cells.
inline Result<Mutation> collection_changes(const Schema& schema, std::string_view row,
                                           const CollectionEdit& edit) {
  const auto& [stored, entity, cells, unchanged, set_entry] = edit;
  Mutation changes;
  if (schema.maps.empty() && schema.histories.empty()) {
    return changes;
  }
  const CollectionCells before(schema, unchanged);
  const CollectionCells after(schema, &cells);
  for (const Change& put : after.all) {
    const Change* old = before.find(put);
    // Under a TTL every entry is written anew. A version keeps its time, and expires by that.
    const bool is_set = set_entry != nullptr && set_entry->family == put.family &&
                        set_entry->qualifier == put.qualifier;
    if (old == nullptr || old->value != put.value || is_set ||
        (schema.expires() && put.timestamp == store_time)) {
      changes.put(put.family, put.qualifier, *put.value, put.timestamp);
    }
  }
  for (const Cell& cell : stored.cells) {
    const Field* field = schema.field_of(cell);
    const Change entry{cell.family, cell.qualifier, std::nullopt};
    if (field != nullptr && field->is_map() && after.find(entry) == nullptr &&
        (unchanged == nullptr || before.find(entry) != nullptr)) {
      changes.remove(cell.family, cell.qualifier, cell.timestamp);
    }
  }
  for (const Field* field : schema.histories) {
    if (auto dropped = drop_versions(schema, row, *field, before, after, changes); !dropped) {
      return dropped.error();
    }
    // A version would keep a null struct engaged.
    const Cell* newest = stored.find(field->name.family, field->name.qualifier);
    if (unchanged == nullptr && newest != nullptr && field->container != nullptr &&
        field->container->access->read(entity) == nullptr) {
      changes.remove(newest->family, newest->qualifier, newest->timestamp);
    }
  }
  return changes;
}

/// Leaves older versions only to the members that are made of them.
inline void drop_unwanted_versions(const Schema& schema, Row& row) {
  const auto is_older = [&schema](const Cell& newer, const Cell& cell) {
    if (newer.qualifier != cell.qualifier || newer.family != cell.family) {
      return false;
    }
    const Field* field = schema.field_of(cell);
    return field == nullptr || field->storage != Storage::history;
  };
  if (!schema.histories.empty()) {
    row.cells.erase(std::unique(row.cells.begin(), row.cells.end(), is_older), row.cells.end());
  }
}

/// The columns of `others`, and last that of the one entry that `entity` has in `map`.
inline Result<std::vector<ColumnName>> columns_with_entry(const Schema& schema,
                                                          std::string_view row, const Field& map,
                                                          const void* entity,
                                                          const CellList& others) {
  std::vector<ColumnName> columns = columns_of(schema, others);
  const auto add = [&](const void* key, const void* /*value*/) {
    auto qualifier = entry_qualifier(map, key);
    return qualifier && (columns.push_back({map.name.family, std::move(*qualifier)}), true);
  };
  if (!map.access->map->for_each(map.access->read(entity), add)) {
    return refused_value(schema, row, map);
  }
  return columns;
}

}  // namespace hbdao::engine
